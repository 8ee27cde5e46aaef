package verdict

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// force returns the force that stands, or nil. One lapses when the brief
// changes, or a person asks for changes.
func (f *facts) force() *record.Decision {
	d := f.decisions.last(func(d decision) bool { return d.Kind == record.KindForce || d.Token.Iterates() })
	if d == nil || d.Kind != record.KindForce || len(d.Nodes) != 1 || d.Brief != f.Binding.Brief || f.Brief == nil ||
		f.isHistory() {
		return nil
	}
	return d
}

// applyForce moves the pointer from where the walk stopped to where a person
// put it. It changes no verdict, so a forced loop never passes.
func (f *facts) applyForce(g *Graph, p position) position {
	d := f.force()
	if d == nil || p.Status == Pass {
		return p
	}
	stopped := p.Node
	if len(g.Node(stopped).Checks) == 0 {
		if stopped != NodeEscalated {
			return p
		}
		stopped = p.Path[len(p.Path)-1].From
	}
	if !g.OnTheWay(d.Nodes[0]) || !g.Before(stopped, d.Nodes[0]) {
		return p
	}
	forced := f.walk(g, d.Nodes[0])
	forced.Forced, forced.Path = true, append(p.Path, forced.Path...)
	past := fmt.Sprintf("forced past %s by %s", stopped, said(d.Note))
	f.remark("%s; %s still does not pass: %s", past, stopped, p.Reason)
	if forced.Status == Pass {
		forced.State = p.State
		forced.answer = answer{
			Status:     Held,
			Reason:     past,
			Actor:      Human,
			Assignment: "A force never passes check. To take up the steps that it skipped, force it back.",
			Command:    f.Command("graph force --to " + string(stopped) + " --reason WHY"),
		}
	}
	return forced
}

// OnTheWay reports whether a node is complete, or lies on the way to it.
func (g *Graph) OnTheWay(id record.NodeID) bool {
	n := g.Node(id)
	return n != nil && (len(n.Checks) > 0 || id == NodeComplete)
}
