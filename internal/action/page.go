package action

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// page is what the comment and the step's summary say of a verdict.
func (v *answer) page() render.Verdict {
	p := render.Verdict{Headline: v.headline(), Reason: v.reason, Since: v.since}
	view := v.view
	if view == nil {
		return p
	}
	s := view.Snapshot
	p.Loop, p.State, p.Findings, p.Notes = s.ID, view.State(), view.Open(), view.Notes
	if by := view.AcceptedBy(); by != "" && v.state == forge.Success {
		p.Reason = "accepted by " + by
	}
	for _, row := range view.Result().Gates {
		p.Gates = append(p.Gates, record.GateResult{
			ID: row.ID, Result: row.Result, Gating: row.Gating, Evidence: row.Evidence, Tail: row.Tail,
		})
	}
	inGitHubDir := func(file string) bool { return strings.HasPrefix(file, ".github/") }
	if len(p.Gates) > 0 && slices.ContainsFunc(s.Change.Paths(), inGitHubDir) {
		const warning = "the change touches .github, which can steer how its gates were run; " +
			"read that part before you trust them"
		p.Notes = append([]string{warning}, p.Notes...)
	}
	if v.pull.Merged() && s.ID != "" && view.Loop.Subject != verdict.WorkItem {
		p.State = record.Complete
	}
	// A work item goes on after its documents may merge.
	hasNextStep := v.state != forge.Success || view.Loop.Subject == verdict.WorkItem
	awaitsGates := !v.gated && view.Status() != verdict.Held
	if v.pull.Open() && hasNextStep && !awaitsGates {
		p.Next, p.Paste = v.next()
	}
	return p
}

func (v *answer) headline() string {
	switch {
	case v.pull.Merged() && v.state == forge.Success:
		return "merged"
	case v.pull.Merged():
		return "merged without being accepted, which is recorded as a force"
	case !v.pull.Open():
		return "closed without a merge, so the loop is unfinished"
	case v.state == forge.Success && v.pull.Draft:
		return "passed; mark it ready for review, and it can be merged"
	case v.state == forge.Success:
		return "ready to merge"
	case v.state == forge.Pending:
		return "waiting"
	case v.state == forge.Failure:
		return "held"
	default:
		return "no verdict"
	}
}

// next says what to do, to someone who may have installed nothing. The lines
// to paste hold only ids and the seal.
func (v *answer) next() (text string, paste []string) {
	view, s := v.view, v.view.Snapshot
	command := func(verb, rest string) string { return fmt.Sprintf("/pdca %s %s %s", verb, view.Seal(), rest) }
	const orSendBack = " To send it back, request changes, " +
		"or comment `/pdca iterate-do` or `/pdca iterate-plan` with the reason."
	if view.Loop.Subject == verdict.WorkItem {
		if view.Asks() {
			text = fmt.Sprintf("A maintainer answers `%s` by an approving review, or by this comment.", view.Node())
			return text + orSendBack, []string{command("accept", "")}
		}
		return render.Markdown(render.Clip(view.Step().Assignment, 4000)), nil
	}
	described, red := view.Loop.Pull.Described, verdict.Waivable(s)
	switch {
	case s.ID == "" && view.Status() != verdict.Pass:
		text = "Put these lines in the description, and fill them in. You need install nothing."
		return text, []string{render.PullTemplate}
	case view.Status() == verdict.Pass || view.State() == record.Discontinued:
		return "", nil
	case described && view.State() == record.Unplanned:
		if missing := s.Brief.Missing(); len(missing) > 0 {
			text = "Add " + phrase.List(missing) + " to the description, which is this change's brief."
			return text, []string{render.PullTemplate}
		}
		return "Revise the description, which is this change's brief.", nil
	case view.SentBack() || described && view.State() == record.Planned && view.Status() != verdict.Held:
		return "Push a change.", nil
	case len(red) > 0 && view.State() == record.Built:
		for _, row := range red {
			paste = append(paste, command("clear", string(row.ID)+" WHY"))
		}
		text = "Push a fix. A maintainer can instead waive a gate by a comment, with the reason in place of WHY:"
		return text, paste
	case view.Step().Action == verdict.Review:
		for _, role := range view.Step().Roles {
			paste = append(paste, command("clear", role.ReviewName()+" WHY"))
		}
		const waive = " A maintainer can instead waive a review by a comment, with the reason in place of WHY:"
		return render.Markdown(view.Step().Assignment) + v.inClone() + waive, paste
	case view.Status() == verdict.Waiting && len(view.Open()) > 0 && view.State() == record.AwaitingSignoff:
		for _, f := range view.Open() {
			paste = append(paste, command("clear", string(f.ID)+" WHY"))
		}
		text = "Push a fix for what is a fault. A maintainer clears any other finding by a comment, " +
			"with the reason in place of WHY."
		return text + orSendBack, paste
	case view.Acceptable():
		text = "A maintainer accepts by an approving review, or by this comment, which names exactly this content."
		return text + orSendBack, []string{command("accept", "")}
	}
	text = render.Markdown(view.Step().Assignment)
	if view.Status() == verdict.Held || view.Step().Command == "" {
		return text, nil
	}
	return text + v.inClone(), nil
}

// inClone says, after a space, how to take the steps that CI does not.
func (v *answer) inClone() string {
	const steps = " In a clone, run `git pdca start --pr %d`, then `git pdca next %s` and `git pdca publish %[2]s`."
	return fmt.Sprintf(steps, v.pull.Number, v.view.Loop.ID.Short())
}
