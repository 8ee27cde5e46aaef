package record

import "slices"

// The fields of a brief that make its loop a plan's task. Every command reads them, so all treat the task alike.
const (
	// FieldPreset and FieldTier choose the task's seats among those of the policy.
	FieldPreset Field = "Plan preset"
	FieldTier   Field = "Tier"
	// FieldContract is the short digest of the contract that the brief was written from.
	FieldContract Field = "Plan contract"
)

// Contract is what a document says of one task. It is never stored.
type Contract struct {
	Text string
	// Digest is of the text's words, so ticking a box, wrapping a line or changing the tier leaves it as it was.
	Digest Digest
	// Ticked says that the task's own box is ticked.
	Ticked bool
	// Tier and Repo are set only where the text names them.
	Tier ModelTier
	Repo string
}

// TaskWork is the tasks of a work item that one of its loops was begun for.
type TaskWork struct {
	Tasks []TaskID
	// Contract is the brief's FieldContract. It is empty for a loop that no plan began.
	Contract string
}

// Holds reports whether a task waits for the question: either of the two names the other.
func (q Question) Holds(t *PlanTask) bool {
	return t.Requires != nil && *t.Requires == q.ID || q.Task == t.ID || slices.Contains(q.Tasks, t.ID)
}
