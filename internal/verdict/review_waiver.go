package verdict

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// WaivableReviews lists the roles whose runner has not reviewed today's content, waived or not.
func WaivableReviews(s *Snapshot) []record.Role { return derive(s).unreviewed() }

// OwedReviews lists those of them that still hold the loop.
func OwedReviews(s *Snapshot) []record.Role {
	return derive(s).missingReviews(func(role record.Role) bool { return s.Runner(role).Unattended() })
}

func (f *facts) unreviewed() []record.Role {
	if f.Config == nil || f.Subject == NoLoop || f.Subject != WorkItem && f.beforeDo() || f.needsNoChange() {
		return nil
	}
	return slices.DeleteFunc(f.Config.Reviewers(f.Brief, f.Change), func(role record.Role) bool {
		review := f.current.Review(role)
		return !f.Runner(role).Unattended() || review != nil && review.Runner != record.Manual
	})
}

// waiversOf returns the decisions that let today's content go without a role's review.
func (f *facts) waiversOf(role record.Role) decisions {
	return f.decisions.all(func(d decision) bool {
		return d.Is(record.KindClearance) && slices.Contains(d.WaivesReviews, role) && f.IsContent(d.Binding) &&
			d.Reason != ""
	})
}

// unmetRule returns a rule that names who must accept this change, and has none of them among the waivers.
func (f *facts) unmetRule(waivers decisions) *config.ApprovalRule {
	policy := f.Config.Approval
	for _, rule := range policy.Rules {
		named := func(d decision) bool { return policy.IsAmong(d.name(), rule.From) }
		if len(rule.From) > 0 && f.Subject != WorkItem && f.whyApplies(rule) != "" && waivers.last(named) == nil {
			return &rule
		}
	}
	return nil
}

// reviewWaiver returns the last waiver of a role's review, or nil unless the waivers are enough.
func (f *facts) reviewWaiver(role record.Role) *record.Decision {
	waivers := f.waiversOf(role)
	if len(waivers) == 0 || f.unmetRule(waivers) != nil {
		return nil
	}
	return waivers[len(waivers)-1].Decision
}

// waivedReviews lists the reviews that today's content goes without.
func (f *facts) waivedReviews() []record.ReviewWaiver {
	if f.decisions.last(func(d decision) bool { return len(d.WaivesReviews) > 0 }) == nil {
		return nil
	}
	var waived []record.ReviewWaiver
	for _, role := range f.unreviewed() {
		if d := f.reviewWaiver(role); d != nil {
			waived = append(waived, record.ReviewWaiver{Role: role, Note: d.Note})
		}
	}
	return waived
}

// findingsBehindWaivers returns what each waived reviewer found when it last ran. No new
// review will say whether those faults are gone, so a person must.
func (f *facts) findingsBehindWaivers() []record.Finding {
	var findings []record.Finding
	for _, waiver := range f.waivedReviews() {
		findings = append(findings, f.lastFindingsOf(waiver.Role)...)
	}
	return findings
}

// lastFindingsOf looks in a role's review of earlier content, and failing that in the records that quote one.
func (f *facts) lastFindingsOf(role record.Role) []record.Finding {
	if review := f.Bundle.Review(role); review != nil && review.Runner != record.Manual {
		return reviewFindings([]*record.Review{review})
	}
	var quoted [][]record.Finding
	for _, c := range f.Bundle.Iterations {
		quoted = append(quoted, c.Findings)
	}
	if f.Bundle.Summary != nil {
		quoted = append(quoted, f.Bundle.Summary.Findings)
	}
	byAnother := func(finding record.Finding) bool { return string(finding.Source) != role.ReviewName() }
	for _, findings := range slices.Backward(quoted) {
		if own := slices.DeleteFunc(slices.Clone(findings), byAnother); len(own) > 0 {
			return own
		}
	}
	return nil
}

// reviewWaiverNotes says which reviews were waived, and why a waiver is not enough.
func (f *facts) reviewWaiverNotes() []string {
	var notes []string
	for _, waiver := range f.waivedReviews() {
		notes = append(notes, fmt.Sprintf("the review by %s did not run, and was waived by %s",
			waiver.Role, said(waiver.Note)))
	}
	for _, role := range f.unreviewed() {
		waivers := f.waiversOf(role)
		if len(waivers) == 0 {
			continue
		}
		if rule := f.unmetRule(waivers); rule != nil {
			notes = append(notes, fmt.Sprintf("the waiver of the review by %s must come from one of %s (%s)",
				role, phrase.List(rule.From), f.whyApplies(*rule)))
		}
	}
	return notes
}

// OwesReview reports whether a runner's review is what the loop waits for.
func (v Verdict) OwesReview() bool { return v.at.Action == Review }

// WithoutAgents returns the verdict at the same place, as someone who runs no agent must read it.
func (v Verdict) WithoutAgents(s *Snapshot) Verdict {
	step := Step{Actor: Human, Command: s.Command("next --no-agents")}
	switch v.step.Action {
	case Review:
		step.Assignment = fmt.Sprintf("No agent was run. Someone who has it can run %s, or a person can waive "+
			"the review.", s.Command("next"))
		step.Command = s.Command(WaiveWords(v.step.Roles))
	case Archive:
		step.Assignment = "The builder was not run. Commit a fix yourself. If there is no fault, a person can run " +
			s.Command("clear ID --reason WHY")
	case Build:
		step.Assignment = "The builder was not run. Make the change yourself, and commit it."
	case Plan:
		step.Assignment = fmt.Sprintf("The planner was not run. Fill in %s/%s yourself.", s.Dir(), record.FileBriefText)
	case Size, ReviewPlan, Write:
		step.Assignment, step.Command = "This step is an agent's, so it is left to someone who has it.", v.step.Command
	default:
		return v
	}
	v.at.Status, v.step = Waiting, step
	if v.at.Action == Archive {
		v.at.Status = Held // A gate or a review has found a fault.
	}
	return v
}

// WaiveWords are the command that waives the reviews of some roles.
func WaiveWords(roles []record.Role) string {
	words := "clear"
	for _, role := range roles {
		words += " " + role.ReviewName()
	}
	return words + " --reason WHY"
}
