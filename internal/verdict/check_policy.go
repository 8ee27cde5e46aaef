package verdict

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// ask puts the loop to policies. None judges a loop that has landed or has no brief.
func (f *facts) ask(policies ...policy.Policy) policy.Verdict {
	if f.isHistory() || f.Brief == nil || len(f.Brief.Missing()) > 0 {
		return policy.Proceed
	}
	return policy.All(policies).Judge(f.policyLoop())
}

func (f *facts) policyLoop() *policy.Loop {
	return &policy.Loop{
		ID: f.ID, Target: f.Target, Config: f.Config, Bundle: f.current, Change: f.Change, Inputs: f.Policy,
		Failed:  f.unwaived(record.Fail),
		Open:    slices.Concat(f.open(record.Impl), f.open(record.Human)),
		Cleared: func(finding record.Finding) bool { return f.clearance(finding) != nil },
	}
}

// held turns a policy's hold, or the lack of one, into a verdict.
func (f *facts) held(hold *policy.Hold) answer {
	if hold == nil {
		return pass
	}
	v := answer{Status: Held, Reason: hold.Reason, Assignment: hold.Assignment}
	if hold.Command != "" {
		v.Command = f.Command(hold.Command)
	}
	switch {
	case hold.Role == "":
	case !f.Runner(hold.Role).Unattended():
		v.Status, v.Actor, v.Roles = Waiting, Agent, []record.Role{hold.Role}
	case hold.Role == record.Sizer:
		v.Status, v.Action = Owed, Size
	default:
		v.Status, v.Action, v.Assignment, v.Command = Owed, ReviewPlan, "Have the plan reviewer review the brief.", ""
	}
	return v
}

// briefPolicies judge a brief. Once there is an attempt it is too late to save
// the work, so they hold less, and their findings wait for sign-off.
func (f *facts) briefPolicies() []policy.Policy {
	switch {
	case f.needsNoChange():
		return nil
	case f.beforeDo():
		return []policy.Policy{policy.DependencyHalt{BeforeDo: true}, policy.Plan{BeforeDo: true}, policy.Sizing{}}
	}
	return []policy.Policy{policy.DependencyHalt{}, policy.Plan{}}
}

func (f *facts) beforeDo() bool { return f.whyNoAttempt(f.Runner(record.Builder).Unattended()) != "" }

func checkPolicies(f *facts, _ Use) answer { return f.held(f.ask(f.briefPolicies()...).Hold) }

// checkExtensions lets a loop that is ending or being sent back go its way.
func checkExtensions(f *facts, use Use) answer {
	if len(f.Policy.Extensions)+len(f.Policy.Proposed) == 0 || f.discontinued() != nil || f.pendingRejection() != nil ||
		checkUnsplit(f, use).Status != Pass {
		return pass
	}
	return f.held(f.ask(policy.Extensions{}).Hold)
}

func checkUnsplit(f *facts, _ Use) answer {
	if children := f.Bundle.Lineage.SplitInto(); len(children) > 0 {
		return answer{
			Status:  Held,
			Reason:  "split into " + phrase.List(record.ShortNames(children)),
			outcome: onDiscontinued,
		}
	}
	return pass
}

// checkRebuild sends a red gate or an impl finding back to the builder, for as
// long as the policies allow.
func checkRebuild(f *facts, _ Use) answer {
	failed, impl := f.unwaived(record.Fail), f.open(record.Impl)
	if f.isHistory() || len(f.Brief.Missing()) > 0 {
		return pass
	}
	hold := f.ask(policy.AutoIterate{}, policy.SizeSignal{}, policy.Convergence{}).Hold
	if hold != nil && !hold.Escalates {
		return f.tellBuilder()
	}
	faults, state := phrase.Count(len(impl), "impl finding")+" to fix", record.AwaitingSignoff
	if len(failed) > 0 {
		faults, state = describeRed(failed), record.Built
	} else if stray := f.strayFiles(); stray != "" {
		faults, state = stray, record.Built
	}
	if hold == nil {
		return answer{
			Status:     Owed,
			Reason:     faults,
			outcome:    onRebuild,
			Action:     Archive,
			Assignment: "Archive the attempt and rebuild.",
		}
	}
	v := f.held(hold)
	v.Reason, v.outcome, v.state = v.Reason+": "+faults, onBudgetSpent, state
	return v
}

// policyFindings are derived on every read, so every front end has the same.
func (f *facts) policyFindings() []record.Finding {
	if f.needsNoChange() {
		return f.ask(policy.Extensions{}).Findings
	}
	return f.ask(policy.Sizing{}, policy.SizeSignal{}, policy.DependencyHalt{BeforeDo: f.beforeDo()},
		policy.Extensions{}).Findings
}

func (f *facts) policyNotes() []string {
	return f.ask(append(f.briefPolicies(), policy.Extensions{})...).Notes
}
