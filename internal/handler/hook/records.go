package hook

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxHandEdits is how many are looked for, since each costs a search.
const maxHandEdits = 5

// guardRecords refuses staged records that were edited by hand. We commit
// records without hooks, so a version that no commit holds is someone else's.
// One that a commit holds has come by a merge, a squash, a reset or a checkout.
func guardRecords(ctx context.Context, p *load.Project, staged record.Change) error {
	written, deleted, err := stagedRecords(p, staged)
	if err != nil {
		return err
	}
	if len(written)+len(deleted) == 0 {
		return nil
	}
	recent, err := p.Repo.RecentCommits(ctx)
	if err != nil {
		return err
	}
	sources, err := p.Repo.MergeHeads()
	if err != nil {
		return err
	}
	var edited []string
	for _, f := range slices.Concat(written, deleted) {
		source, err := commitWith(p, sources, f)
		// Most commits lack any one file, so only a known source explains a deletion.
		if err == nil && source == "" && f.New != "" {
			if source, err = commitWith(p, recent, f); source != "" {
				sources = append(sources, source)
			}
		}
		if err != nil {
			return err
		}
		if source == "" {
			if edited = append(edited, f.Path); len(edited) == maxHandEdits {
				break
			}
		}
	}
	if len(edited) == 0 {
		return nil
	}
	words := make([]string, len(edited))
	for i, file := range edited {
		words[i] = phrase.ShellWord(":/" + file)
	}
	return fault.Heldf(
		"only %s writes a loop's records (but for %s), and this commit edits them\n"+
			"Discard the edit: git restore --staged --worktree -- %s",
		load.Program,
		record.FileBriefText,
		strings.Join(words, " "),
	)
}

// commitWith returns the first of commits that has a file as it is staged, or "".
func commitWith(p *load.Project, commits []record.ObjectID, f record.FileChange) (record.ObjectID, error) {
	for _, id := range commits {
		c, err := p.Repo.Commit(id)
		if err != nil {
			return "", err
		}
		entry, err := p.Repo.Lookup(c.Tree, f.Path)
		if err != nil {
			return "", err
		}
		if entry.ID == f.New && entry.Mode == f.NewMode {
			return id, nil
		}
	}
	return "", nil
}

// stagedRecords picks out the records of the loops that the commit would hold.
// Removing a loop whole is no edit, and nor is a file in a directory that is no loop's.
func stagedRecords(p *load.Project, staged record.Change) (written, deleted record.Change, _ error) {
	kept := map[string]bool{}
	for _, f := range staged {
		if _, ok := record.LoopAt(p.Root(), f.Path); ok {
			kept[path.Dir(f.Path)] = f.New != ""
		}
	}
	for _, f := range staged {
		// The deepest record is iteration-v<N>/reviews/<role>.json.
		dir := f.Path
		for range 3 {
			dir = path.Dir(dir)
			if !strings.HasPrefix(dir, p.Root()+"/") {
				break
			}
			name := f.Path[len(dir)+1:]
			id, ok := record.LoopAt(p.Root(), dir+"/"+record.FileGraphState)
			if !ok || !record.IsRecordFile(name) || name == record.FileBriefText {
				continue
			}
			if _, known := kept[dir]; !known {
				has, err := p.Has(p.Head.Tip.Tree, id)
				if err != nil {
					return nil, nil, err
				}
				kept[dir] = has
			}
			if kept[dir] && f.New == "" {
				deleted = append(deleted, f)
			} else if kept[dir] {
				written = append(written, f)
			}
		}
	}
	return written, deleted, nil
}
