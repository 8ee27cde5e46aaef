package driver

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// ItemResult is what a work item adds to LoopDetail.
type ItemResult struct {
	Surface record.Surface `json:"surface"`
	// Documents are paths from the repository's root.
	Documents []string           `json:"documents"`
	Loops     []record.InnerLoop `json:"inner_loops"`
	// Ledger lists the ledger commits that Loops were read from.
	Ledger []record.ObjectID `json:"ledger"`
	// Template is that of the document that the item waits for.
	Template string `json:"template,omitempty"`
}

func (v *View) itemResult() *ItemResult {
	s := v.Snapshot
	if s.Item == nil {
		return nil
	}
	r := &ItemResult{
		Surface: verdict.Surface(s), Documents: []string{},
		Loops: append([]record.InnerLoop{}, verdict.InnerLoops(s)...), Ledger: append([]record.ObjectID{}, s.Item.Ledger...),
	}
	for i := range record.Documents {
		for _, name := range s.Item.Present(&record.Documents[i]) {
			r.Documents = append(r.Documents, s.Dir()+"/"+name)
		}
	}
	if kind := v.awaitedDocument(); kind != nil {
		r.Template = string(render.DocumentTemplate(kind, s.ID))
	}
	return r
}

// renderSummary renders SUMMARY.md from a loop's current records.
func renderSummary(s *verdict.Snapshot, b *record.Bundle) []byte {
	if s.Item == nil {
		return render.Summary(b)
	}
	b.Summary.Outcome = verdict.ItemOutcome(s)
	item := render.Item{Files: verdict.Approved(s, verdict.NodeHumanApproval).Paths(), Loops: verdict.InnerLoops(s)}
	for _, n := range verdict.Nodes(s) {
		if node := verdict.GraphOf(s.Graph).Node(n.Node); node.ID != verdict.NodeHumanApproval && n.Reason != "" && (node.Asks() || n.Skipped) {
			item.Decided = append(item.Decided, fmt.Sprintf("%s: %s", n.Node, n.Reason))
		}
	}
	return render.ItemSummary(b, item)
}
