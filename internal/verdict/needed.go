package verdict

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// AnyoneWillDo reports whether one accept by any signer is all that a policy ever asks for.
func AnyoneWillDo(policy config.Approval) bool {
	return policy.SelfAccept && policy.Count <= 1 && len(policy.Rules) == 0
}

// WhyNotNeeded tells a signer why their accept would bring a PR loop no nearer to done, or returns "".
func (v Verdict) WhyNotNeeded(s *Snapshot, signer string) string {
	if s.Subject == WorkItem {
		return ""
	}
	f, policy := derive(s), s.Config.Approval
	theirs := decision{Decision: &record.Decision{Kind: record.KindSignoff, Token: record.TokenAccept}}
	theirs.By = signer
	accepts := f.accepts()
	needed := f.stillNeeded(accepts)
	switch {
	case theirs.isAuthorsOwn(s):
		return "you are an author, and the policy does not count an author's accept"
	case len(v.Open()) > 0:
		return "" // Any other signer can clear a finding.
	case slices.ContainsFunc(accepts, func(d decision) bool { return policy.SamePerson(d.name(), signer) }):
		return "you have accepted this content"
	case len(needed) > 0 && slices.Equal(needed, f.stillNeeded(append(accepts, theirs))):
		return "the policy asks for " + strings.Join(needed, ", and ")
	}
	return ""
}
