package history

import (
	"cmp"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// forgeReport returns the forge's report of a loop's merge, or nil. A hook's note of a local merge is none.
func (w *walk) forgeReport(id record.LoopID) (*ledger.Report, error) {
	if w.Ledger == nil {
		return nil, nil
	}
	report, err := w.Ledger.Standing(id)
	if report == nil || !isOfForge(&report.Report) {
		return nil, err
	}
	return report, nil
}

func isOfForge(r *record.Report) bool {
	return r.Merge != nil && !r.MergedLocally() && !r.Loop.IsItem() && r.Loop.OtherRepo() == ""
}

// mergeCommits maps the tree of each report of a merge to what it says.
type mergeCommits map[record.ObjectID]reportedMerge

type reportedMerge struct {
	Loop record.LoopID
	// Commit is empty unless the report is a forge's.
	Commit record.ObjectID
}

// readMerges learns which commits the forge made. That only says where to look: a loop
// with no records on the target leaves no other trace. It reads only the reports that known lacks.
func (w *walk) readMerges(known mergeCommits) (mergeCommits, error) {
	if w.Ledger == nil {
		return nil, nil
	}
	listed, err := w.Ledger.Merges()
	if err != nil {
		return nil, err
	}
	w.reported = listed
	var unread []record.ObjectID
	merges := make(mergeCommits, len(listed))
	for _, merge := range listed {
		merges[merge.Tree] = reportedMerge{Loop: merge.Loop, Commit: known[merge.Tree].Commit}
		if _, ok := known[merge.Tree]; !ok {
			unread = append(unread, merge.Tree)
		}
	}
	var unreadable error
	err = w.Repo.ReadEach(unread, record.FileReport, record.MaxSize, func(i int, data []byte) {
		var report record.Report
		id := merges[unread[i]].Loop
		if err := record.Decode(data, &report); err != nil {
			unreadable = fmt.Errorf("cannot read the merge of %s on %s: %w", id.Short(), record.LedgerBranch, err)
		} else if isOfForge(&report) {
			merges[unread[i]] = reportedMerge{Loop: id, Commit: report.Merge.Commit}
		}
	})
	w.merges = make(map[record.ObjectID]record.LoopID, len(listed))
	for _, merge := range listed {
		if commit := merges[merge.Tree].Commit; commit != "" {
			w.merges[commit] = merge.Loop
		}
	}
	return merges, cmp.Or(err, unreadable)
}
