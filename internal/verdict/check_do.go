package verdict

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// needsNoChange reports whether the brief is one to close without a change. A
// change that exists all the same is checked like any other.
func (f *facts) needsNoChange() bool {
	return f.Brief != nil && f.Brief.NoChange != "" && len(f.Change) == 0
}

// builtNoChange reports whether a task's builder found nothing to change, as for "run the test plan". That is an
// attempt like any other: gates and reviews judge it, and a person confirms it.
func (f *facts) builtNoChange() bool {
	return len(f.Change) == 0 && f.Brief.IsTask() && f.current.Attempt.FoundNothingToChange()
}

func checkAttempt(f *facts, _ Use) answer {
	unattended := f.Runner(record.Builder).Unattended()
	reason := f.whyNoAttempt(unattended)
	switch {
	case reason == "" && f.needsNoChange():
		return answer{Status: Pass, outcome: onNoChange}
	case reason == "":
		return pass
	case unattended:
		return answer{
			Status:     Owed,
			Reason:     reason,
			Action:     Build,
			Assignment: "Have the builder make the change.",
			Roles:      []record.Role{record.Builder},
		}
	}
	return answer{
		Status: Waiting, Reason: reason, Actor: Agent, Roles: []record.Role{record.Builder},
		Assignment: fmt.Sprintf("Make the change that %s/%s asks for, and commit it.", f.Dir(), record.FileBriefText),
	}
}

// whyNoAttempt returns "" when the change in hand is an attempt at today's brief.
func (f *facts) whyNoAttempt(unattended bool) string {
	if d := f.rejection(); d != nil {
		return "nothing has changed since changes were requested by " + asked(d)
	}
	if len(f.Change) == 0 && !f.needsNoChange() && !f.builtNoChange() {
		return "the branch has no change yet"
	}
	if !unattended || f.current.Attempt != nil || f.needsNoChange() {
		return ""
	}
	// A runner is owed a turn when the change is one that it left behind.
	if slices.ContainsFunc(f.Bundle.Iterations, func(c *record.CarryForward) bool { return f.IsChange(c.Change) }) {
		return fmt.Sprintf("attempt %d is owed", f.Bundle.AttemptNumber())
	}
	if a := f.Bundle.Attempt; a != nil && a.Runner.Unattended() && f.IsChange(a.Change) {
		return "the brief has changed since the builder ran"
	}
	return ""
}

func checkCommitOnly(f *facts, _ Use) answer {
	stray := f.strayFiles()
	if stray == "" {
		return pass
	}
	return answer{
		Status:     Held,
		Reason:     stray,
		Assignment: "Take those files out of the change, or add them to the brief.",
	}
}

// strayFiles names the changed files that the brief does not allow, in a clause, or returns "".
func (f *facts) strayFiles() string {
	if f.Brief == nil || len(f.Brief.CommitOnly) == 0 {
		return ""
	}
	outside := slices.DeleteFunc(f.Change.Paths(), config.Globs(f.Brief.CommitOnly).Match)
	if len(outside) == 0 {
		return ""
	}
	return fmt.Sprintf("the change goes outside the brief's %q: %s", record.FieldCommitOnly, phrase.List(outside))
}

// attemptFindings are what a runner's attempt raises by the files that it changed. Stray files are a fault that a
// rebuild can fix. To clear that finding only stops the rebuilds: the loop is held until the brief allows them.
func (f *facts) attemptFindings() []record.Finding {
	attempt := f.current.Attempt
	if attempt == nil || !attempt.Runner.Unattended() {
		return nil
	}
	if f.builtNoChange() {
		const text = "The builder found nothing to change. Accepting confirms that."
		return []record.Finding{record.NewFinding("policy:no-change", "", record.Standing, text, record.FileAttempt)}
	}
	stray := f.strayFiles()
	if stray == "" {
		return nil
	}
	text := "Take files out, because " + stray
	return []record.Finding{record.NewFinding("policy:commit-only", stray, record.Impl, text, record.FileBriefText)}
}

// checkSelfReview puts a person's attempt on record before anyone reviews it.
// Once gates have judged it and no review is to come, that is part of the summary.
func checkSelfReview(f *facts, _ Use) answer {
	if f.current.Attempt != nil ||
		!f.isHistory() && len(f.Gates) > 0 && len(f.missingReviews(func(record.Role) bool { return true })) == 0 {
		return pass
	}
	return answer{
		Status:     Owed,
		Reason:     "this attempt is not on record",
		Action:     RecordAttempt,
		Assignment: "Record the attempt.",
	}
}
