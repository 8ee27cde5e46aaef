package verdict

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// name is who decided, as the policy writes it: a signer's name, or "@login".
func (d decision) name() string {
	if d.attested {
		return "@" + d.By
	}
	return d.By
}

// lastOfEach keeps each person's last decision. Two names that share a key are one person.
func lastOfEach(policy config.Approval, ds decisions) decisions {
	var kept decisions
	for i, d := range ds {
		samePerson := func(later decision) bool {
			return policy.SamePerson(d.name(), later.name()) || d.key != "" && d.key == later.key
		}
		if !slices.ContainsFunc(ds[i+1:], samePerson) {
			kept = append(kept, d)
		}
	}
	return kept
}

// headcount returns how many people, at the least, are behind what lastOfEach
// kept. A signer and a login that the policy ties to nobody may be one person,
// so of those only the larger group counts. doubt says that this left some out.
func headcount(policy config.Approval, accepts decisions) (people int, doubt bool) {
	var tied, signers, logins int
	for _, d := range accepts {
		switch {
		case policy.Ties(d.name()):
			tied++
		case d.attested:
			logins++
		default:
			signers++
		}
	}
	return tied + max(signers, logins), min(signers, logins) > 0
}

// stillNeeded says, for the policy's count and for each rule that matches, who has yet to accept.
func (f *facts) stillNeeded(accepts decisions) []string {
	policy := f.Config.Approval
	var needed []string
	if who := shortfall(policy, config.ApprovalRule{Count: &policy.Count}, accepts); who != "" {
		if !policy.SelfAccept {
			who += " other than its author"
		}
		needed = append(needed, who)
	}
	for _, rule := range policy.Rules {
		why := f.whyApplies(rule)
		if who := shortfall(policy, rule, accepts); why != "" && who != "" {
			needed = append(needed, fmt.Sprintf("%s (%s)", who, why))
		}
	}
	return needed
}

// shortfall says whose accept a rule lacks, or returns "" if it is met.
func shortfall(policy config.Approval, rule config.ApprovalRule, accepts decisions) string {
	waitedFor := slices.Clone(rule.From)
	if len(rule.From) > 0 {
		accepts = accepts.all(func(d decision) bool { return policy.IsAmong(d.name(), rule.From) })
	}
	for _, d := range accepts {
		waitedFor = slices.DeleteFunc(waitedFor, func(name string) bool { return policy.SamePerson(name, d.name()) })
	}
	have, _ := headcount(policy, accepts)
	switch lacking := rule.People() - have; {
	case lacking <= 0:
		return ""
	case len(waitedFor) == lacking:
		return strings.Join(waitedFor, " and ")
	case len(waitedFor) > lacking:
		return fmt.Sprintf("%d of %s", lacking, strings.Join(waitedFor, ", "))
	default:
		return morePeople(lacking, have)
	}
}

func morePeople(lacking, have int) string {
	noun := "people"
	if lacking == 1 {
		noun = "person"
	}
	if have > 0 {
		noun = "more " + noun
	}
	return fmt.Sprintf("%d %s", lacking, noun)
}

// whyApplies says what makes a rule match the change, or returns "" if it does not.
func (f *facts) whyApplies(rule config.ApprovalRule) string {
	touched := slices.DeleteFunc(f.Change.Paths(), func(file string) bool { return !rule.Paths.Match(file) })
	switch {
	case rule.BuiltByAgent && !builtByAgent(f.Snapshot), len(rule.Paths) > 0 && len(touched) == 0:
		return ""
	case len(touched) > 0:
		return "it touches " + phrase.List(touched)
	}
	return "an agent built it"
}

// builtByAgent reports whether an agent worked on any attempt. Neither a person's edit
// on top undoes that, nor a squash or a rewording once the attempt is on record.
func builtByAgent(s *Snapshot) bool {
	b := s.Bundle
	if len(s.Assistants)+len(b.Assistants()) > 0 || b.Attempt != nil && b.Attempt.Runner.Unattended() {
		return true
	}
	built := func(call record.Call) bool { return call.Role == record.Builder && call.Runner.Unattended() }
	return b.Telemetry != nil && slices.ContainsFunc(b.Telemetry.Calls, built)
}

// voidAuthorsOwn voids the accepts and clearances of a PR loop's authors, if the policy says so.
func voidAuthorsOwn(s *Snapshot, all decisions) {
	for i, d := range all {
		if d.void == nil && d.isAuthorsOwn(s) {
			all[i].void = errors.New("they are an author of the change, and approval.self_accept is false")
		}
	}
}

// IsAuthorsOwn reports whether a signed decision is an accept or a clearance that the policy denies to its signer.
func IsAuthorsOwn(s *Snapshot, d *record.Decision) bool { return decision{Decision: d}.isAuthorsOwn(s) }

func (d decision) isAuthorsOwn(s *Snapshot) bool {
	policy := s.Config.Approval
	grants := d.accepts() || d.Is(record.KindClearance)
	return grants && !policy.SelfAccept && s.Subject != WorkItem && policy.IsAmong(d.name(), s.Authors)
}

// awaitAccepts says who has accepted a PR loop's content, and who else must.
func (f *facts) awaitAccepts() string {
	accepts := f.accepts()
	needed := strings.Join(f.stillNeeded(accepts), ", and ")
	if _, doubt := headcount(f.Config.Approval, accepts); doubt {
		f.remark("a signer and a login may be one person, and count once until approval.logins says who they are")
	}
	if len(accepts) > 0 {
		names := make([]string, len(accepts))
		for i, d := range accepts {
			names[i] = d.name()
		}
		return fmt.Sprintf("accepted by %s; it still needs %s", phrase.List(names), needed)
	}
	if needed == morePeople(1, 0) {
		return "nobody has accepted this content"
	}
	return "nobody has accepted this content; it needs " + needed
}
