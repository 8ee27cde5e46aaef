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

// mergeCommits maps the tree of each report of a merge to the commit that it names, or to "" if it is no forge's.
type mergeCommits map[record.ObjectID]record.ObjectID

// readMerges learns which commits the forge made. That only says where to look: a loop with no
// records on the target leaves no other trace. It reads the reports that known lacks, and adds them to it.
func (w *walk) readMerges(known mergeCommits) error {
	if w.Ledger == nil {
		return nil
	}
	if known == nil {
		known = mergeCommits{}
	}
	merges, err := w.Ledger.Merges()
	if err != nil {
		return err
	}
	var unread []record.ObjectID
	for _, merge := range merges {
		if _, ok := known[merge.Tree]; !ok {
			unread = append(unread, merge.Tree)
		}
	}
	var unreadable error
	err = w.Repo.ReadEach(unread, record.FileReport, record.MaxSize, func(i int, data []byte) {
		var report record.Report
		if err := record.Decode(data, &report); err != nil {
			unreadable = fmt.Errorf("cannot read the report %s on %s: %w", unread[i].Short(), record.LedgerBranch, err)
			return
		}
		known[unread[i]] = ""
		if isOfForge(&report) {
			known[unread[i]] = report.Merge.Commit
		}
	})
	w.merges = make(map[record.ObjectID]record.LoopID, len(merges))
	for _, merge := range merges {
		if commit := known[merge.Tree]; commit != "" {
			w.merges[commit] = merge.Loop
		}
	}
	return cmp.Or(err, unreadable)
}
