package verdict

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// question is something that a person says yes or no to: a PR loop's change,
// or what a work item shows at one of its nodes.
type question struct {
	content record.Binding
	// isYes picks the kinds of decision that answer it with yes.
	isYes func(decision) bool
	// withReviews says that the person must have been shown today's reviews.
	withReviews bool
}

// yes is the one rule for an approval, on either graph. It returns the last
// decision that counts, says yes to exactly this content for this target, and
// has not been overtaken by a refusal. It returns nil if there is none.
func (f *facts) yes(q question) *record.Decision {
	shown := reviewHashes(f.current)
	return f.decisions.last(func(d decision) bool {
		if !q.isYes(d) || d.Binding != q.content || d.Target != f.Target {
			return false
		}
		// A forge does not record which reviews a person saw.
		if q.withReviews && !d.attested && !slices.Equal(d.Reviews, shown) {
			return false
		}
		return !f.decisions.overtaken(d)
	})
}

// no returns the last request for changes to some content, or nil.
func (f *facts) no(content record.Binding) *record.Decision {
	return f.decisions.last(func(d decision) bool { return d.Token.Iterates() && d.Binding == content })
}

// overtaken reports whether a rejection came after a decision. One that does
// not count may be a rejection that was tampered with, so it overtakes too.
// Signed decisions are ordered by their chain, and a forge's by their times.
func (ds decisions) overtaken(approval decision) bool {
	laterInChain := false
	for _, d := range ds {
		later := laterInChain
		if d.attested || approval.attested {
			later = !d.At.Before(approval.At)
		}
		if later && (d.void != nil || d.iterates()) {
			return true
		}
		laterInChain = laterInChain || d.Decision == approval.Decision
	}
	return false
}

// accept returns the accept of a PR loop's content that stands, or nil.
func (f *facts) accept() *record.Decision {
	isAccept := func(d decision) bool { return d.is(record.TokenAccept) }
	return f.yes(question{content: f.Binding, isYes: isAccept, withReviews: true})
}

// rejection returns the last request for changes to a PR loop's content, or nil.
func (f *facts) rejection() *record.Decision { return f.no(f.Binding) }

// approval returns the decision that approves what a work item shows at a node, or nil.
func (f *facts) approval(node record.NodeID) *record.Decision {
	approves := func(d decision) bool { return d.Token == record.TokenAccept || d.selects() }
	return f.yes(question{content: Approves(f.Snapshot, node), isYes: approves, withReviews: node == NodeHumanApproval})
}

// objection returns a request for changes to what a work item shows at a node, or nil.
func (f *facts) objection(node record.NodeID) *record.Decision {
	return f.no(Approves(f.Snapshot, node))
}

// Rejected reports whether a person has asked for changes to a PR loop's content.
func Rejected(s *Snapshot) bool { return s.Subject != WorkItem && derive(s).rejection() != nil }

// AcceptedBy returns who accepted a PR loop that is done, or "".
func (v Verdict) AcceptedBy(s *Snapshot) string {
	if s.Subject == NoLoop || s.Subject == WorkItem || !v.Done() {
		return ""
	}
	if outcome := Summary(s).Outcome; outcome != nil {
		return outcome.By
	}
	return ""
}

// Seal names, in a command on a forge, the content that a person is being asked about.
func (v Verdict) Seal(s *Snapshot) record.Seal {
	content := s.Binding
	if node := GraphOf(s.Graph).Node(v.at.Node); node != nil && node.Asks() {
		content = Approves(s, node.ID)
	}
	return record.SealOf(s.ID, s.Target, content)
}

// SendsBackTo returns the node of a work item that a request for changes goes
// to: the approval that is next, or for iterate-plan the first of all.
func (v Verdict) SendsBackTo(s *Snapshot, token record.Token) record.NodeID {
	g, at := GraphOf(s.Graph), v.at.Node
	if at == NodeEscalated {
		at = v.at.Path[len(v.at.Path)-1].From
	}
	for _, n := range Nodes(s)[1:] {
		// An approval whose documents were skipped has nothing to revise.
		if !g.Node(n.Node).Asks() || n.Skipped {
			continue
		}
		if token == record.TokenIteratePlan || !g.Before(n.Node, at) {
			return n.Node
		}
	}
	return NodeHumanApproval
}
