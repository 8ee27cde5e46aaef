package load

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

// Replayed returns the digests of the other changes that a loop's records and attested
// decisions name, and that give exactly the snapshot's Change when they are replayed on base.
// It reads nothing if they all name that very change.
func (p *Project) Replayed(ctx context.Context, s *verdict.Snapshot, base gitstate.Commit) ([]record.Digest, error) {
	var replayed, tried []record.Digest
	baseFor := p.replayBases(ctx, s.Brief, base)
	for digest, files := range s.Bundle.Changes(s.Attested) {
		if digest == s.Binding.Change || slices.Contains(tried, digest) || files.Digest() != digest {
			continue
		}
		onto, err := baseFor(files)
		if err != nil {
			return nil, err
		}
		gives, err := replay.Gives(files, s.Change, onto)
		if err != nil {
			return nil, fmt.Errorf("replay the change %s of %s: %w", digest.Short(), s.ID, err)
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

// replayBases returns a function that gives the base to replay one of a loop's earlier changes on.
func (p *Project) replayBases(
	ctx context.Context, brief *record.Brief, base gitstate.Commit,
) func(record.Change) (replay.Base, error) {
	lower := sync.OnceValues(func() (record.Change, error) { return lowerFiles(p, base.Tree, brief) })
	return func(earlier record.Change) (replay.Base, error) {
		plain := p.Repo.ReplayBase(ctx, base)
		if brief == nil || len(verdict.Prerequisites(brief)) == 0 {
			return plain, nil
		}
		files, err := lower()
		if err != nil {
			return nil, fmt.Errorf("read the loops below: %w", err)
		}
		versions := func(file string) ([]record.ObjectID, error) { return p.Repo.Versions(ctx, base.ID, file) }
		return replay.Stack{Lower: files, Versions: versions}.Under(earlier, plain), nil
	}
}

// lowerFiles lists the files of every change that a tree records for a brief's prerequisites, and for theirs.
func lowerFiles(p *Project, tree record.ObjectID, brief *record.Brief) (record.Change, error) {
	var all record.Change
	ids := slices.Clone(verdict.Prerequisites(brief))
	for i := 0; i < len(ids); i++ {
		records, err := p.Repo.Records(tree, ids[i].Dir(p.Root()))
		if err != nil {
			return nil, err
		}
		files, err := p.Repo.Read(records, func(name string) bool {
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
