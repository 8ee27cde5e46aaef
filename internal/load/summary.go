package load

import (
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Summary renders the loop's summary from its records, for a person. The committed
// SUMMARY.md is never shown, because anyone can edit it, unless it was imported
// and its text is all there is.
func (v *View) Summary() []byte { return v.summaryIn(render.ForPerson(v.Snapshot.Program)) }

// SummaryForPrograms is Summary with the headings that the bundle format fixes.
func (v *View) SummaryForPrograms() []byte { return v.summaryIn(render.OnRecord()) }

func (v *View) summaryIn(wording render.Wording) []byte {
	if v.importedSummary != nil {
		return v.importedSummary
	}
	b := summarized(v.Snapshot)
	if recorded := v.Snapshot.Bundle.Summary; v.Snapshot.Subject.Landed() && recorded != nil {
		b.Summary.AtSignoff = recorded.AtSignoff
	}
	return renderSummary(v.Snapshot, b, wording)
}

// SummaryFiles returns the records that report the loop: its summary, as data
// and as text, and its brief. On a branch they leave out what people decided,
// so that two clones write the same bytes whoever has decided in each.
func (v *View) SummaryFiles() (record.Files, error) {
	s := v.Snapshot
	b := summarized(s)
	if !v.Loop.Detached {
		b.Summary.LeaveOutDecisions()
	}
	files := record.Files{record.FileSummaryText: render.SummaryFile(renderSummary(s, b, render.OnRecord()))}
	return files, errors.Join(files.Put(record.FileSummary, b.Summary), files.Put(record.FileBrief, s.Brief))
}

// renderSummary renders SUMMARY.md from a loop's current records.
func renderSummary(s *verdict.Snapshot, b *record.Bundle, wording render.Wording) []byte {
	if s.Item == nil {
		return wording.Summary(b)
	}
	item := render.Item{Files: verdict.Approved(s, verdict.NodeHumanApproval).Paths(), Loops: verdict.InnerLoops(s)}
	for _, n := range verdict.Nodes(s) {
		if node := verdict.GraphOf(s.Graph).
			Node(n.Node); node.ID != verdict.NodeHumanApproval && n.Reason != "" &&
			(node.Asks() || n.Skipped) {
			item.Decided = append(item.Decided, fmt.Sprintf("%s: %s", n.Node, n.Reason))
		}
	}
	return wording.ItemSummary(b, item)
}

func summarized(s *verdict.Snapshot) *record.Bundle {
	b := s.Current()
	b.Summary = verdict.Summary(s)
	if s.Item != nil {
		b.Summary.Outcome = verdict.ItemOutcome(s)
	}
	return b
}
