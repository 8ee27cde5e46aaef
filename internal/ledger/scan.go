package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Shared returns the ledger as every clone has it: the remote's copy alone,
// or ours in a repository that has no remote. It is for reading.
func (l *Ledger) Shared() (*Ledger, error) {
	shared := *l
	if url, err := l.repo.Config("remote." + l.remote + ".url"); err != nil || url == "" {
		return &shared, err
	}
	shared.ours = l.theirs
	return &shared, shared.load()
}

// UnmergedLoop is what the ledger knows of a loop that was not merged.
type UnmergedLoop struct{ First, Last *Report }

// Unmerged reads, in batches, the PR loops that have reports and no merge
// among them. They come in the order of their first reports.
func (l *Ledger) Unmerged() ([]UnmergedLoop, error) {
	loops := map[string]map[string]filed{}
	for _, tip := range l.tips {
		top, err := l.repo.Lookup(tip.Tree, record.DirReports)
		if err == nil && top.IsTree() {
			// <aa>/<item>/<flat id>/<report>
			err = l.repo.WalkAll([]record.ObjectID{top.ID}, func(_ int, file string, e gitstate.Entry) bool {
				dir, name := path.Split(file)
				key, ok := record.ParseReportKey(name)
				if ok && strings.Count(dir, "/") == 3 && strings.Contains(dir, "+") {
					if loops[dir] == nil {
						loops[dir] = map[string]filed{}
					}
					loops[dir][name] = filed{key, e.ID}
				}
				return strings.Count(dir, "/") < 3
			})
		}
		if err != nil {
			return nil, err
		}
	}
	var ends []filed
	for _, byName := range loops {
		all := slices.SortedFunc(maps.Values(byName), func(a, b filed) int { return cmp.Or(a.Number-b.Number, cmp.Compare(a.String(), b.String())) })
		if !slices.ContainsFunc(all, func(f filed) bool { return f.Event == record.EventMerged }) {
			ends = append(ends, all[0], all[len(all)-1])
		}
	}
	reports, err := l.readAll(ends)
	if err != nil {
		return nil, err
	}
	var stories []UnmergedLoop
	for pair := range slices.Chunk(reports, 2) {
		stories = append(stories, UnmergedLoop{First: pair[0], Last: pair[1]})
	}
	slices.SortFunc(stories, func(a, b UnmergedLoop) int {
		return cmp.Or(a.First.At.Compare(b.First.At), cmp.Compare(a.First.Loop, b.First.Loop))
	})
	return stories, nil
}

func (l *Ledger) readAll(all []filed) ([]*Report, error) {
	reports, trees := make([]*Report, len(all)), make([]record.ObjectID, len(all))
	for i, f := range all {
		reports[i], trees[i] = &Report{Tree: f.tree}, f.tree
	}
	var unreadable error
	err := l.repo.ReadEach(trees, record.FileReport, record.MaxSize, func(i int, data []byte) {
		if err := record.Decode(data, &reports[i].Report); err != nil {
			unreadable = fmt.Errorf("cannot read the report %s on %s: %w", all[i], record.LedgerBranch, err)
		}
	})
	return reports, cmp.Or(err, unreadable)
}

// ActLog returns the entries of the Act log, oldest first.
func (l *Ledger) ActLog() ([]*record.ActEntry, error) {
	entries, err := l.list(record.DirAct)
	if err != nil {
		return nil, err
	}
	listing := gitstate.Listing{}
	for name, e := range entries {
		listing[name] = e.ID
	}
	files, err := l.repo.Read(listing, nil)
	if err != nil {
		return nil, err
	}
	var log []*record.ActEntry
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry := &record.ActEntry{}
		if err := record.Decode(files[name], entry); err != nil {
			return nil, fmt.Errorf("cannot read %s/%s on %s: %w", record.DirAct, name, record.LedgerBranch, err)
		}
		log = append(log, entry)
	}
	return log, nil
}

// AddToActLog adds an entry to our copy.
func (l *Ledger) AddToActLog(ctx context.Context, entry *record.ActEntry) error {
	data, err := record.Encode(entry)
	if err != nil {
		return err
	}
	return l.write(ctx, "pdca: act, "+string(entry.Kind), func(_ gitstate.Commit, edit *gitstate.Edit) error {
		earlier, err := l.list(record.DirAct)
		// The digest keeps apart the entries that two clones number alike.
		name := fmt.Sprintf("%06d-%s.json", len(earlier)+1, record.NewFields("act").Add(string(data)).Digest().Short())
		edit.Put(record.DirAct, record.Files{name: data})
		return err
	})
}

// Bundles reads the bundles of reports in one batch, without their Markdown.
func (l *Ledger) Bundles(reports []*Report) ([]record.Files, error) {
	trees, listings := make([]record.ObjectID, len(reports)), make([]gitstate.Listing, len(reports))
	for i, r := range reports {
		trees[i], listings[i] = r.Tree, gitstate.Listing{}
	}
	err := l.repo.WalkAll(trees, func(i int, name string, e gitstate.Entry) bool {
		if e.Mode == record.ModeFile && record.IsRecordFile(name) {
			listings[i][name] = e.ID
		}
		return record.IsRecordDir(name)
	})
	if err != nil {
		return nil, err
	}
	return l.repo.ReadAll(listings, func(_ int, name string) bool { return strings.HasSuffix(name, ".json") })
}

// Merged is the standing report of a merged loop, unread.
type Merged struct {
	Loop record.LoopID
	Tree record.ObjectID
}

// Merges lists the merged loops of this repository, by id.
func (l *Ledger) Merges() ([]Merged, error) {
	var roots []record.ObjectID
	for _, tip := range l.tips {
		if root, err := l.repo.Lookup(tip.Tree, record.DirMerged); err != nil {
			return nil, err
		} else if root.IsTree() {
			roots = append(roots, root.ID)
		}
	}
	first := map[record.LoopID]filed{}
	err := l.repo.WalkAll(slices.Compact(roots), func(_ int, file string, e gitstate.Entry) bool {
		_, entry, deep := strings.Cut(file, "/")
		flat, dir, _ := strings.Cut(entry, "@")
		if name, ok := record.ParseReportKey(dir); ok {
			id, err := record.ParseFlat(flat)
			if old, seen := first[id]; err == nil && (!seen || compareMerges(filed{ReportKey: name}, old) < 0) {
				first[id] = filed{ReportKey: name, tree: e.ID}
			}
		}
		return !deep && e.IsTree()
	})
	merges := make([]Merged, 0, len(first))
	for _, id := range slices.Sorted(maps.Keys(first)) {
		merges = append(merges, Merged{Loop: id, Tree: first[id].tree})
	}
	return merges, err
}
