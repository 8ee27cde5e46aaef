package verdict

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Comment is a comment on a line, and who made it.
type Comment struct {
	record.Comment
	By string `json:"by"`
}

// Comments returns the comments of the decisions that count and are about what the loop has now.
// Those of a PR loop's request for changes stand until its attempt is archived, which carries them forward.
func Comments(s *Snapshot) []Comment {
	hasComments := func(d *record.Decision) bool { return len(d.Comments) > 0 }
	if !slices.ContainsFunc(s.Bundle.Decisions, hasComments) && !slices.ContainsFunc(s.Attested, hasComments) {
		return nil
	}
	f := derive(s)
	pending := f.pendingRejections()
	stands := func(d decision) bool {
		switch {
		case d.Kind == record.KindApproval:
			return s.Item != nil && len(d.Nodes) > 0 && GraphOf(s.Graph).Node(d.Nodes[0]) != nil &&
				d.Binding == Approves(s, d.Nodes[0])
		case d.iterates():
			return slices.ContainsFunc(pending, func(p decision) bool { return p.Decision == d.Decision })
		}
		return d.is(record.TokenDiscontinue) || f.IsContent(d.Binding)
	}
	var all []Comment
	for _, d := range f.decisions.all(stands) {
		for _, c := range d.Comments {
			all = append(all, Comment{Comment: c, By: d.By})
		}
	}
	return all
}
