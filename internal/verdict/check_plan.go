package verdict

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func checkIntact(f *facts, _ Use) answer {
	if len(f.Problems) > 0 {
		return answer{Status: Held, Reason: f.Problems[0], Command: f.Remedy}
	}
	for _, damage := range f.Bundle.Damaged {
		if !damage.Repairable() {
			damage.File = f.Dir() + "/" + damage.File
			return answer{
				Status:     Held,
				Reason:     damage.Error(),
				Assignment: "Restore the record from the branch's history, or upgrade git pdca if it is newer.",
			}
		}
	}
	return pass
}

func checkTarget(f *facts, _ Use) answer {
	if f.isHistory() || f.Brief == nil || f.Brief.Branch == "" || f.Brief.Branch == f.Target {
		return pass
	}
	return answer{
		Status: Held,
		Reason: fmt.Sprintf("the brief's target is %s, and the change is being judged against %s", f.Brief.Branch,
			f.Target),
		Assignment: fmt.Sprintf("If you are on that branch, or mean to merge there, add --base %s. "+
			"Otherwise correct the brief's %q.", f.Brief.Branch, record.FieldTarget),
	}
}

func checkContinued(f *facts, _ Use) answer {
	if d := f.discontinued(); d != nil {
		return answer{Status: Held, Reason: "discontinued by " + said(d.Note), outcome: onDiscontinued}
	}
	return pass
}

func checkBrief(f *facts, _ Use) answer {
	file := f.Dir() + "/" + record.FileBriefText
	if f.BriefErr != nil {
		return answer{
			Status:     Held,
			Reason:     fmt.Sprintf("cannot read %s: %v", file, f.BriefErr),
			Assignment: "Mend " + file + ".",
		}
	}
	unbound := f.Config.CheckSeats(config.SeatsIn(f.Brief))
	if unbound != nil && !f.isHistory() {
		return answer{
			Status:     Held,
			Reason:     unbound.Error(),
			Assignment: fmt.Sprintf("Bind those seats, or correct %q in %s.", record.FieldPreset, file),
		}
	}
	missing := f.Brief.Missing()
	if len(missing) == 0 {
		return checkConfirmed(f)
	}
	assignment := fmt.Sprintf("Fill in %s in %s.", phrase.List(missing), file)
	if !Blank(f.Brief) {
		return answer{Status: Held, Reason: "the brief lacks " + phrase.List(missing), Assignment: assignment}
	}
	if f.Resolved && f.Bundle.Attempt == nil && len(f.Bundle.Iterations) == 0 && len(f.Change) == 0 {
		return answer{Status: Held, Reason: "the ticket was settled before any work", state: record.Resolved}
	}
	if f.Runner(record.Planner).Unattended() {
		return answer{
			Status:     Owed,
			Reason:     "there is no brief yet",
			Action:     Plan,
			Assignment: "Have the planner draft the brief.",
		}
	}
	return answer{Status: Waiting, Reason: "there is no brief yet", Assignment: assignment}
}

func checkRejection(f *facts, _ Use) answer {
	d := f.pendingRejection()
	if d == nil {
		return pass
	}
	v := answer{
		Status: Owed, Reason: "changes were requested by " + asked(d), outcome: onRejected,
		Action: Archive, Assignment: "Archive the attempt and carry the reasons forward.",
	}
	if d.Token == record.TokenIteratePlan {
		v.state = record.IteratePlan
	}
	return v
}

func checkReplan(f *facts, _ Use) answer {
	d := f.decisions.last(func(d decision) bool { return d.is(record.TokenIteratePlan) && d.Brief == f.Binding.Brief })
	if d == nil {
		return pass
	}
	return answer{
		Status: Waiting, Reason: "this brief was sent back by " + asked(d),
		Assignment: fmt.Sprintf("Revise %s/%s.", f.Dir(), record.FileBriefText),
	}
}

func checkPrerequisites(f *facts, _ Use) answer {
	if f.isHistory() {
		return pass
	}
	missing := slices.DeleteFunc(
		Prerequisites(f.Brief),
		func(id record.LoopID) bool { return slices.Contains(f.InBase, id) },
	)
	if len(missing) == 0 {
		return pass
	}
	return answer{
		Status: Held,
		Reason: "the brief depends on " + phrase.List(
			record.ShortNames(missing),
		) + ", which this branch is not built on",
		Assignment: "Rebase onto a branch that has it, or correct the brief.",
	}
}

// Blank reports whether a brief is absent, or still the template.
func Blank(b *record.Brief) bool {
	if b == nil {
		return true
	}
	for _, field := range []record.Field{record.FieldDefect, record.FieldSuccess, record.FieldScope} {
		if b.Get(field) != "" ||
			!slices.ContainsFunc(b.Parts, func(p record.BriefPart) bool { return p.Field == field }) {
			return false
		}
	}
	return true
}

// Prerequisites lists the loops that a brief's change must be built on.
func Prerequisites(b *record.Brief) []record.LoopID {
	if b == nil {
		return nil
	}
	ids := slices.Concat(b.StacksOn, b.DependsOn)
	slices.Sort(ids)
	return slices.Compact(ids)
}
