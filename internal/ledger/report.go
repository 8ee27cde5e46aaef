package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Report is a report in the ledger.
type Report struct {
	record.Report
	// Tree is its directory, which is also the bundle's.
	Tree record.ObjectID
}

// reportDir is a report that has not been read. Its name says enough to choose among a loop's reports.
type reportDir struct {
	record.ReportKey
	tree record.ObjectID
}

func (d reportDir) isMerge() bool { return d.Event == record.EventMerged }

// compareAge puts the oldest first. Two clones can give their reports the same number.
func compareAge(a, b reportDir) int {
	if a.Number != b.Number {
		return a.Number - b.Number
	}
	return cmp.Compare(a.String(), b.String())
}

// compareMerges puts the Action's report of a merge first, because it reran the gates.
// Of local merges the last comes first, since the others must have been undone.
func compareMerges(a, b reportDir) int {
	if a.Reporter == record.ByCLI && b.Reporter == record.ByCLI {
		a, b = b, a
	}
	return cmp.Or(cmp.Compare(a.Reporter, b.Reporter), a.Number-b.Number, cmp.Compare(a.Content, b.Content))
}

// Loops lists the loops of a work item that have reports.
func (l *Ledger) Loops(item record.LoopID) ([]record.LoopID, error) {
	return l.loopsIn(record.ItemReportsDir(item))
}

// LoopsOfPull lists the loops that were reported for a pull request of "<owner>/<repo>".
func (l *Ledger) LoopsOfPull(repo string, number int) ([]record.LoopID, error) {
	return l.loopsIn(record.PullDir(repo, number))
}

func (l *Ledger) loopsIn(dir string) ([]record.LoopID, error) {
	entries, err := l.list(dir)
	if err != nil {
		return nil, err
	}
	var ids []record.LoopID
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if id, err := record.ParseFlat(name); err == nil {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Reports returns a loop's reports, oldest first. One that cannot be read is an error.
func (l *Ledger) Reports(id record.LoopID) ([]*Report, error) {
	dirs, err := l.reportDirs(id)
	if err != nil {
		return nil, err
	}
	reports := make([]*Report, len(dirs))
	for i, dir := range dirs {
		reports[i], err = l.read(id, dir)
		if err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// Standing returns the report that says where a loop stands, or nil if it has none:
// its merge, which nothing undoes, and otherwise the latest.
func (l *Ledger) Standing(id record.LoopID) (*Report, error) {
	dirs, err := l.reportDirs(id)
	if err != nil {
		return nil, err
	}
	if len(dirs) == 0 {
		return nil, nil
	}
	merges := slices.DeleteFunc(slices.Clone(dirs), func(d reportDir) bool { return !d.isMerge() })
	if len(merges) > 0 {
		return l.read(id, slices.MinFunc(merges, compareMerges))
	}
	return l.read(id, dirs[len(dirs)-1])
}

// Latest returns a reporter's last report of a loop, or nil if it has made none.
func (l *Ledger) Latest(id record.LoopID, by record.Reporter) (*Report, error) {
	dirs, err := l.reportDirs(id)
	if err != nil {
		return nil, err
	}
	last, ok := lastBy(dirs, by)
	if !ok {
		return nil, nil
	}
	return l.read(id, last)
}

func lastBy(dirs []reportDir, by record.Reporter) (reportDir, bool) {
	for _, dir := range slices.Backward(dirs) {
		if dir.Reporter == by {
			return dir, true
		}
	}
	return reportDir{}, false
}

// reportDirs lists a loop's reports, oldest first.
func (l *Ledger) reportDirs(id record.LoopID) ([]reportDir, error) {
	entries, err := l.list(record.ReportsDir(id))
	if err != nil {
		return nil, err
	}
	var dirs []reportDir
	for name, tree := range entries {
		if key, ok := record.ParseReportKey(name); ok {
			dirs = append(dirs, reportDir{ReportKey: key, tree: tree})
		}
	}
	slices.SortFunc(dirs, compareAge)
	return dirs, nil
}

func (l *Ledger) read(id record.LoopID, dir reportDir) (*Report, error) {
	report := &Report{Tree: dir.tree}
	data, err := l.repo.ReadFile(dir.tree, record.FileReport, record.MaxSize)
	if err == nil {
		err = record.Decode(data, &report.Report)
	}
	if err != nil {
		// The cause is not wrapped: an unreadable report must not match ErrNotFound.
		return nil, fmt.Errorf("cannot read %s/%s on %s: %s",
			record.ReportsDir(id), dir, record.LedgerBranch, err.Error())
	}
	return report, nil
}

// Add adds a report of a bundle to our copy, unless its reporter's last report
// of the loop says the same. It reports whether it did.
func (l *Ledger) Add(ctx context.Context, report record.Report, bundle gitstate.Listing) (added bool, err error) {
	content, err := contentOf(report, bundle)
	if err != nil {
		return false, err
	}
	message := fmt.Sprintf("pdca(%s): %s, %s", report.Loop.Short(), report.Event, report.State)
	err = l.write(ctx, message, func(edit *gitstate.Edit) error {
		earlier, err := l.reportDirs(report.Loop)
		if err != nil {
			return err
		}
		key := record.ReportKey{Number: 1, Reporter: report.Reporter, Event: report.Event, Content: content.Short()}
		if last, _ := lastBy(earlier, report.Reporter); last.Content == key.Content {
			return nil
		}
		if len(earlier) > 0 {
			key.Number = earlier[len(earlier)-1].Number + 1
		}
		added = true
		return putReport(edit, key, report, bundle)
	})
	if err != nil {
		return false, err
	}
	return added, nil
}

// putReport writes a report and its bundle under its loop, and into the indexes of merges and of pull requests.
func putReport(edit *gitstate.Edit, key record.ReportKey, report record.Report, bundle gitstate.Listing) error {
	files := record.Files{}
	if err := files.Put(record.FileReport, &report); err != nil {
		return err
	}
	dirs := []string{record.ReportsDir(report.Loop) + "/" + key.String()}
	// The id of a loop in another repository has a third part.
	ofThisRepo := strings.Count(string(report.Loop), "/") == 1
	if report.Event == record.EventMerged && ofThisRepo {
		dirs = append(dirs, record.MergedDir(report.Loop, key))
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
}

// contentOf digests what a report says, whenever it was said.
func contentOf(report record.Report, bundle gitstate.Listing) (record.Digest, error) {
	report.At = time.Time{}
	data, err := record.Encode(&report)
	if err != nil {
		return "", err
	}
	fields := record.NewFields("report").Add(string(data))
	for _, name := range slices.Sorted(maps.Keys(bundle)) {
		fields = fields.Add(name, string(bundle[name]))
	}
	return fields.Digest(), nil
}
