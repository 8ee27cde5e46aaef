package verdict

import (
	"slices"
	"strings"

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

// yeses is the one rule for an approval, on either graph. It returns the
// decisions that count, say yes to this content for this target, and
// have not been overtaken by a refusal.
func (f *facts) yeses(q question) decisions {
	shown := reviewHashes(f.current)
	return f.decisions.all(func(d decision) bool {
		if !q.isYes(d) || !f.same(d.Binding, q.content) || d.Target != f.Target {
			return false
		}
		// A forge does not record which reviews a person saw.
		if q.withReviews && !d.attested && !slices.Equal(d.Reviews, shown) {
			return false
		}
		return !f.decisions.overtaken(d)
	})
}

// yes returns the last of the yeses, or nil.
func (f *facts) yes(q question) *record.Decision { return f.yeses(q).last(q.isYes) }

// no returns the last request for changes to some content, or nil.
func (f *facts) no(content record.Binding) *record.Decision {
	return f.decisions.last(func(d decision) bool { return d.Token.Iterates() && f.same(d.Binding, content) })
}

// overtaken reports whether there is a rejection that an approval does not
// answer: one that its signer had not seen, or where a forge gave either of the
// two, one that is not older. A suspect decision overtakes like a rejection.
func (ds decisions) overtaken(approval decision) bool {
	seen := approval.order.SeenBy(approval.place.Hash)
	return slices.ContainsFunc(ds, func(d decision) bool {
		switch {
		case !d.suspect && !d.iterates():
			return false
		case d.attested || approval.attested:
			return !d.At.Before(approval.At)
		}
		return !seen[d.place.Hash]
	})
}

// accepts returns each person's last accept that stands for a PR loop's content.
func (f *facts) accepts() decisions {
	standing := f.yeses(question{content: f.Binding, isYes: decision.accepts, withReviews: true})
	return lastOfEach(f.Config.Approval, standing)
}

func (d decision) accepts() bool { return d.is(record.TokenAccept) }

// accept returns the last of the accepts, or nil unless they are all that the policy asks for.
func (f *facts) accept() *record.Decision {
	accepts := f.accepts()
	if len(f.stillNeeded(accepts)) > 0 {
		return nil
	}
	return accepts.last(decision.accepts)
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

// AcceptedBy returns who accepted a PR loop that is done, as a list in one line, or "".
func (v Verdict) AcceptedBy(s *Snapshot) string {
	if s.Subject == NoLoop || s.Subject == WorkItem || !v.Done() {
		return ""
	}
	if outcome := Summary(s).Outcome; outcome != nil {
		return strings.Join(outcome.Names(), nameSeparator)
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
