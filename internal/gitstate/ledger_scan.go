package gitstate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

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

// Story is what the ledger knows of one loop.
type Story struct{ First, Standing *Report }

// Stories reads every loop's reports in batches, and returns the loops in the
// order of their first reports.
func (l *Ledger) Stories() ([]Story, error) {
	var (
		reports []*Report
		blobs   []record.ObjectID
		dirs    = map[string]record.ObjectID{}
	)
	for _, tip := range l.tips {
		top, err := l.repo.Lookup(tip.Tree, record.DirReports)
		if err == nil && top.IsTree() {
			// <aa>/<item>/<flat id>/<report>/report.json
			err = l.repo.WalkAll([]record.ObjectID{top.ID}, func(_ int, file string, e Entry) bool {
				dir, isReport := strings.CutSuffix(file, "/"+record.FileReport)
				switch depth := strings.Count(file, "/"); {
				case depth < 3:
					return true
				case depth == 3 && dirs[file] == "":
					dirs[file] = e.ID
					return true
				case depth == 4 && isReport:
					reports, blobs = append(reports, &Report{Tree: dirs[dir], name: dir[strings.LastIndex(dir, "/")+1:]}), append(blobs, e.ID)
				}
				return false
			})
		}
		if err != nil {
			return nil, err
		}
	}
	var unreadable error
	err := l.repo.Blobs(blobs, record.MaxSize, func(i int, data []byte) {
		if err := record.Decode(data, &reports[i].Report); err != nil {
			unreadable = fmt.Errorf("cannot read the report %s on %s: %w", reports[i].name, record.LedgerBranch, err)
		}
	})
	if err = cmp.Or(err, unreadable); err != nil {
		return nil, err
	}
	slices.SortFunc(reports, compareReports)
	stories := map[record.LoopID]Story{}
	for _, r := range reports {
		if story := stories[r.Loop]; story.First == nil || story.Standing.Event != record.EventMerged {
			stories[r.Loop] = Story{First: cmp.Or(story.First, r), Standing: r}
		}
	}
	return slices.SortedFunc(maps.Values(stories), func(a, b Story) int {
		return cmp.Or(a.First.At.Compare(b.First.At), cmp.Compare(a.First.Loop, b.First.Loop))
	}), nil
}

func compareReports(a, b *Report) int {
	return cmp.Or(record.ReportNumber(a.name)-record.ReportNumber(b.name), a.At.Compare(b.At), strings.Compare(a.name, b.name))
}

// ActLog returns the entries of the Act log, oldest first.
func (l *Ledger) ActLog() ([]*record.ActEntry, error) {
	entries, err := l.list(record.DirAct)
	if err != nil {
		return nil, err
	}
	listing := Listing{}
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
	return l.write(ctx, "pdca: act, "+string(entry.Kind), func(_ Commit, edit *Edit) error {
		earlier, err := l.list(record.DirAct)
		name := record.ReportName(len(earlier)+1, record.NewFields("act").Add(string(data)).Digest())
		edit.Put(record.DirAct, record.Files{name + ".json": data})
		return err
	})
}

// Bundles reads the bundles of reports in one batch, without their Markdown.
func (l *Ledger) Bundles(reports []*Report) ([]record.Files, error) {
	trees, listings := make([]record.ObjectID, len(reports)), make([]Listing, len(reports))
	for i, r := range reports {
		trees[i], listings[i] = r.Tree, Listing{}
	}
	err := l.repo.WalkAll(trees, func(i int, name string, e Entry) bool {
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
