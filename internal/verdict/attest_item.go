package verdict

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// ItemStatement is a statement on a work item's ticket, or on a pull request of its documents.
type ItemStatement struct {
	Statement
	// Then is the item at the commit that a review was of. It is nil for a
	// command, and if that commit is gone or held more than the item.
	Then *Snapshot
}

// AttestItem turns statements, oldest first, into a work item's Attested
// decisions. reported are those that the ledger has from earlier readings.
// notes say why a statement decides nothing.
func AttestItem(
	s *Snapshot, all []ItemStatement, reported []*record.Decision,
) (attested []*record.Decision, notes []string) {
	// Where a refusal goes depends on what was approved before it.
	soFar := *s
	soFar.Attested = nil
	for _, st := range all {
		// A refusal stays about what it was first taken to be about, so that a revision answers it.
		known := slices.IndexFunc(
			reported,
			func(d *record.Decision) bool { return d.URL == st.URL && d.Token == st.Token },
		)
		if known >= 0 && !st.Grants() {
			soFar.Attested = append(soFar.Attested, reported[known])
			continue
		}
		decisions, note := st.decisions(&soFar)
		soFar.Attested = append(soFar.Attested, decisions...)
		if note != "" {
			notes = append(notes, note)
		}
	}
	return soFar.Attested, notes
}

// decisions works out which nodes and which content a statement was about.
func (st ItemStatement) decisions(s *Snapshot) (decisions []*record.Decision, note string) {
	start := GraphOf(s.Graph).Start
	switch {
	case st.Token == record.TokenDiscontinue:
		d := st.atNode(s, s, start)
		d.Kind, d.Nodes = record.KindSignoff, nil
		return []*record.Decision{d}, ""
	case st.Seal != "":
		return st.bySeal(s)
	case st.Then != nil:
		// A review says nothing of the files that its pull request did not show.
		for _, node := range shown(st.Then) {
			decisions = append(decisions, st.atNode(s, st.Then, node))
		}
	case st.Commit != "":
		note = fmt.Sprintf("the review by %s is of a commit that is gone, or that held more than this item", st.By)
	}
	if st.Grants() {
		return decisions, note
	}
	if n := len(decisions); n > 0 && decisions[n-1].Nodes[0] != start {
		return decisions[n-1:], note
	}
	return []*record.Decision{st.atNode(s, s, Of(s).SendsBackTo(s, st.Token))}, note
}

// bySeal reads a command that names the content of one node, or for a clearance the item's.
func (st ItemStatement) bySeal(s *Snapshot) (decisions []*record.Decision, note string) {
	nodes := GraphOf(s.Graph).Nodes
	named := slices.IndexFunc(nodes, func(n Node) bool {
		return n.Asks() && record.SealOf(s.ID, s.Target, Approves(s, n.ID)) == st.Seal
	})
	switch {
	case st.clears() && (named >= 0 || st.Seal == record.SealOf(s.ID, s.Target, s.Binding)):
		d := st.decision(s, record.KindClearance)
		settleNames(s, d, st.Names)
		return []*record.Decision{d}, ""
	case named >= 0:
		return []*record.Decision{st.atNode(s, s, nodes[named].ID)}, ""
	}
	return nil, st.namesOtherContent()
}

// atNode returns the statement as an answer at a node, about the item as then has it.
func (st ItemStatement) atNode(s, then *Snapshot, node record.NodeID) *record.Decision {
	d := st.decision(s, record.KindApproval)
	d.Nodes, d.Binding, d.Files = []record.NodeID{node}, Approves(then, node), Approved(then, node)
	return d
}
