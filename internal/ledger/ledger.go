// Package ledger keeps what all clones of a repository share outside its branches of work: the reports of loops,
// the journals of plans and the Act log, on the ledger branch, and the leases that clones take on loops.
package ledger

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Ledger is a repository's ledger as this clone had it when it was opened or
// last written: the union of our copy and the remote's. Only Sync and Fetch use
// the network. Its readers are safe for concurrent use, but not beside a write
// through the same Ledger; separate Ledgers may write at once.
type Ledger struct {
	repo *gitstate.Repo
	// remote is a name or a URL, and ours and theirs are the refs of the two copies.
	remote, ours, theirs string
	tips                 []gitstate.Commit
}

// Open opens this repository's ledger.
func Open(r *gitstate.Repo) (*Ledger, error) {
	l := &Ledger{repo: r, remote: gitstate.OriginName, ours: gitstate.Heads + record.LedgerBranch, theirs: gitstate.Origin + record.LedgerBranch}
	return l, l.load()
}

// OpenAt opens the ledger of another repository, at a URL or a remote's name.
func OpenAt(r *gitstate.Repo, remote string) (*Ledger, error) {
	refs := "refs/pdca/ledgers/" + record.NewFields("remote").Add(remote).Digest().Short()
	l := &Ledger{repo: r, remote: remote, ours: refs + "/ours", theirs: refs + "/theirs"}
	return l, l.load()
}

func (l *Ledger) load() error {
	theirs, theirErr := l.tip(l.theirs)
	ours, ourErr := l.tip(l.ours)
	l.tips = slices.DeleteFunc([]gitstate.Commit{theirs, ours}, func(c gitstate.Commit) bool { return c.ID == "" })
	l.tips = slices.CompactFunc(l.tips, func(a, b gitstate.Commit) bool { return a.ID == b.ID })
	return errors.Join(theirErr, ourErr)
}

// tip returns the zero Commit for a copy that does not exist.
func (l *Ledger) tip(ref string) (gitstate.Commit, error) {
	c, err := l.repo.Resolve(ref)
	if errors.Is(err, gitstate.ErrNotFound) {
		return gitstate.Commit{}, nil
	}
	return c, err
}

// Commits lists the commits that are read: none if the clone has no ledger,
// and two while our copy and the remote's differ.
func (l *Ledger) Commits() []record.ObjectID {
	ids := make([]record.ObjectID, len(l.tips))
	for i, c := range l.tips {
		ids[i] = c.ID
	}
	return ids
}

// list returns what a directory holds in either copy.
func (l *Ledger) list(dir string) (map[string]gitstate.Entry, error) {
	entries := map[string]gitstate.Entry{}
	for _, tip := range l.tips {
		err := l.repo.Walk(tip.Tree, dir, func(name string, e gitstate.Entry) bool { entries[name] = e; return false })
		if err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (l *Ledger) loopsIn(dir string) ([]record.LoopID, error) {
	entries, err := l.list(dir)
	var ids []record.LoopID
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if id, err := record.ParseFlat(name); err == nil {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Loops lists the loops of a work item that have reports.
func (l *Ledger) Loops(item record.LoopID) ([]record.LoopID, error) {
	return l.loopsIn(record.ItemReportsDir(item))
}

// LoopsOfPull lists the loops that were reported for a pull request of "<owner>/<repo>".
func (l *Ledger) LoopsOfPull(repo string, number int) ([]record.LoopID, error) {
	return l.loopsIn(record.PullDir(repo, number))
}

// compareMerges puts the Action's report of a merge first, because it reran the gates.
// Of local merges the last comes first, since the others must have been undone.
func compareMerges(a, b filed) int {
	if a.Reporter == record.ByCLI && b.Reporter == record.ByCLI {
		a, b = b, a
	}
	return cmp.Or(cmp.Compare(a.Reporter, b.Reporter), a.Number-b.Number, cmp.Compare(a.Content, b.Content))
}

// Report is a report in the ledger.
type Report struct {
	record.Report
	// Tree is its directory, which is also the bundle's.
	Tree record.ObjectID
}

// filed is a report that has not been read.
type filed struct {
	record.ReportKey
	tree record.ObjectID
}

// filed lists a loop's reports, oldest first.
func (l *Ledger) filed(id record.LoopID) ([]filed, error) {
	entries, err := l.list(record.ReportsDir(id))
	var all []filed
	for _, dir := range slices.Sorted(maps.Keys(entries)) {
		if name, ok := record.ParseReportKey(dir); ok {
			all = append(all, filed{ReportKey: name, tree: entries[dir].ID})
		}
	}
	slices.SortStableFunc(all, func(a, b filed) int { return a.Number - b.Number })
	return all, err
}

func (l *Ledger) read(id record.LoopID, f filed) (*Report, error) {
	report := &Report{Tree: f.tree}
	data, err := l.repo.ReadFile(f.tree, record.FileReport, record.MaxSize)
	if err == nil {
		err = record.Decode(data, &report.Report)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s/%s on %s: %v", record.ReportsDir(id), f, record.LedgerBranch, err) //nolint:errorlint // Unreadable must not match gitstate.ErrNotFound.
	}
	return report, nil
}

// Reports returns a loop's reports, oldest first. One that cannot be read is an error.
func (l *Ledger) Reports(id record.LoopID) ([]*Report, error) {
	all, err := l.filed(id)
	reports := make([]*Report, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		reports[i], err = l.read(id, all[i])
	}
	if err != nil {
		return nil, err
	}
	return reports, nil
}

// Standing returns the report that says where a loop stands, or nil: its
// merge, which nothing undoes, and otherwise the latest.
func (l *Ledger) Standing(id record.LoopID) (*Report, error) {
	all, err := l.filed(id)
	if err != nil || len(all) == 0 {
		return nil, err
	}
	if merges := slices.DeleteFunc(slices.Clone(all), func(f filed) bool { return f.Event != record.EventMerged }); len(merges) > 0 {
		return l.read(id, slices.MinFunc(merges, compareMerges))
	}
	return l.read(id, all[len(all)-1])
}

// Latest returns a reporter's last report of a loop, or nil.
func (l *Ledger) Latest(id record.LoopID, by record.Reporter) (*Report, error) {
	all, err := l.filed(id)
	if last, ok := lastBy(all, by); ok && err == nil {
		return l.read(id, last)
	}
	return nil, err
}

func lastBy(all []filed, by record.Reporter) (filed, bool) {
	for _, f := range slices.Backward(all) {
		if f.Reporter == by {
			return f, true
		}
	}
	return filed{}, false
}

// Add adds a report of a bundle to our copy, unless its reporter's last report
// of the loop says the same. It reports whether it did.
func (l *Ledger) Add(ctx context.Context, report record.Report, bundle gitstate.Listing) (added bool, err error) {
	content, err := contentOf(report, bundle)
	if err != nil {
		return false, err
	}
	err = l.write(ctx, fmt.Sprintf("pdca(%s): %s, %s", report.Loop.Short(), report.Event, report.State), func(_ gitstate.Commit, edit *gitstate.Edit) error {
		all, err := l.filed(report.Loop)
		name := record.ReportKey{Number: 1, Reporter: report.Reporter, Event: report.Event, Content: content.Short()}
		if last, _ := lastBy(all, report.Reporter); err != nil || last.Content == name.Content {
			return err
		}
		if added = true; len(all) > 0 {
			name.Number = all[len(all)-1].Number + 1
		}
		dirs, files := []string{record.ReportsDir(report.Loop) + "/" + name.String()}, record.Files{}
		if report.Event == record.EventMerged && strings.Count(string(report.Loop), "/") == 1 {
			dirs = append(dirs, record.MergedDir(report.Loop, name))
		}
		if err := files.Put(record.FileReport, &report); err != nil {
			return err
		}
		for _, dir := range dirs {
			edit.Put(dir, files)
			for file, blob := range bundle {
				edit.Set(dir+"/"+file, gitstate.Entry{Mode: record.ModeFile, ID: blob})
			}
		}
		if report.PR > 0 {
			edit.Put(record.PullDir(report.Repo, report.PR), record.Files{report.Loop.Flat(): {}})
		}
		return nil
	})
	return added && err == nil, err
}

// contentOf digests what a report says, whenever it was said.
func contentOf(report record.Report, bundle gitstate.Listing) (record.Digest, error) {
	report.At = time.Time{}
	data, err := record.Encode(&report)
	f := record.NewFields("report").Add(string(data))
	for _, name := range slices.Sorted(maps.Keys(bundle)) {
		f = f.Add(name, string(bundle[name]))
	}
	return f.Digest(), err
}
