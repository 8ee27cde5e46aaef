package verdict

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// imported is the position of another tool's loop: as it was recorded, and
// held, so that nothing can take it for an accept.
func imported(s *Snapshot) Position {
	b, g := s.Bundle, GraphOf(record.PRLoop)
	p := Position{State: b.Imported.State, Node: NodePlanning, Imported: true}
	like := p.State
	if like == record.IteratePlan {
		like = record.IterateDo
	}
	if i := slices.IndexFunc(g.Nodes, func(n Node) bool { return n.State == like }); i >= 0 {
		p.Node = g.Nodes[i].ID
	}
	if b.Summary != nil {
		p.Findings = b.Summary.Findings
	} else if b.Deferred != nil {
		p.Findings = b.Deferred.Findings
	}
	p.Verdict = Verdict{Status: Held, Reason: fmt.Sprintf("imported from %s; unsigned history gives no merge verdict", b.Imported.Instance)}
	switch {
	case len(b.Damaged) > 0:
		p.Reason = "imported, but " + b.Damaged[0].Error()
	case b.Imported.Finished():
	case Successors(b) != "":
		p.Reason += "; it was split into " + Successors(b)
	default:
		p.Assignment, p.Command = "To go on with it, start it here from its brief.", s.Program+" start "+s.ID.Short()
	}
	return p
}

// Successors says what an imported loop was split into, or returns "" if it was not split.
func Successors(b *record.Bundle) string {
	if children := b.Lineage.SplitInto(); len(children) > 0 || b.Brief == nil || b.Brief.NoChange != record.NoChangeSplit {
		return List(children)
	}
	return "loops that it does not name"
}
