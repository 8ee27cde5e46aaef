package record

// FieldPlanEntry names the plan and the task that a brief was written for. Only a plan writes it.
const FieldPlanEntry Field = "Plan entry"

// IsTask reports whether a plan wrote the brief. A nil brief is no task's.
func (b *Brief) IsTask() bool { return b != nil && b.Get(FieldPlanEntry) != "" }

// FoundNothingToChange reports whether a builder lacked nothing, and still made no change.
func (a *Attempt) FoundNothingToChange() bool {
	return a != nil && a.Runner.Unattended() && len(a.Files) == 0 && len(a.MissingDependencies) == 0
}
