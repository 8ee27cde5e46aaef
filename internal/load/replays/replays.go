// Package replays finds which of the changes that a loop's records judged are the change at hand, replayed.
package replays

import (
	"context"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// maxReplays bounds how many earlier changes of one loop are replayed. The newest are.
const maxReplays = 32

// Of returns a snapshot's Replayed: the digests of the other changes that its records and attested
// decisions list, and that give exactly the snapshot's Change when they are replayed on base.
// It reads nothing if they all name that very change.
func Of(ctx context.Context, repo *gitstate.Repo, s *verdict.Snapshot, base gitstate.Commit) ([]record.Digest, error) {
	var replayed, tried []record.Digest
	lower := sync.OnceValues(func() (record.Change, error) { return lowerFiles(repo, base.Tree, s) })
	versions := func(file string) ([]record.ObjectID, error) { return repo.Versions(ctx, base.ID, file) }
	for digest, files := range s.Bundle.Changes(s.Attested) {
		if digest == s.Binding.Change || slices.Contains(tried, digest) || files.Digest() != digest {
			continue
		}
		onto := repo.ReplayBase(ctx, base)
		if len(verdict.Prerequisites(s.Brief)) > 0 {
			below, err := lower()
			if err != nil {
				return nil, fmt.Errorf("read the loops below %s: %w", s.ID.Short(), err)
			}
			onto = replay.Stack{Lower: below, Versions: versions}.Under(files, onto)
		}
		gives, err := replay.Gives(files, s.Change, onto)
		if err != nil {
			return nil, fmt.Errorf("replay the change %s of %s: %w", digest.Short(), s.ID.Short(), err)
		}
		if gives {
			replayed = append(replayed, digest)
		}
		tried = append(tried, digest)
		if len(tried) == maxReplays {
			break
		}
	}
	return replayed, nil
}

// lowerFiles lists the files of every change that a tree records for a loop's prerequisites, and for theirs.
func lowerFiles(repo *gitstate.Repo, tree record.ObjectID, s *verdict.Snapshot) (record.Change, error) {
	var all record.Change
	ids := verdict.Prerequisites(s.Brief)
	for i := 0; i < len(ids); i++ {
		records, err := repo.Records(tree, ids[i].Dir(s.Config.Project.Root))
		if err != nil {
			return nil, err
		}
		files, err := repo.Read(records, func(name string) bool {
			return name == record.FileBrief || name == record.FileAttempt || path.Dir(name) == record.DirDecisions
		})
		if err != nil {
			return nil, err
		}
		bundle := record.ParseBundle(files)
		for _, change := range bundle.Changes(nil) {
			all = append(all, change...)
		}
		for _, id := range verdict.Prerequisites(bundle.Brief) {
			if !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return all, nil
}
