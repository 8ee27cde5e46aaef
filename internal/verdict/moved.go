package verdict

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const nodeVerification record.NodeID = "verification"

// Moved says that the branch which an open loop would be merged into has commits that the loop lacks.
type Moved struct {
	// Onto names that branch as git would take it.
	Onto string
	// Conflicts are the files in which the two do not merge.
	Conflicts []string
	// Gated says that the rows of the gates are from a run on the merge of the two.
	Gated bool
	// Elsewhere is as in Snapshot.
	Elsewhere string
}

// Against returns the verdict with the target's move taken into account. No gate
// and no person has seen what resolving a conflict would give, so one holds a pass.
func (v Verdict) Against(m Moved) Verdict {
	merge := onBranch(m.Elsewhere, "git merge "+phrase.ShellWord(m.Onto))
	switch {
	case len(m.Conflicts) > 0 && v.Status() == Pass:
		return v.held(m.Conflict(), "Merge it into the loop's branch, resolve the conflict and commit.", merge)
	case m.Gated && v.Status() == Held && v.Node() == nodeVerification:
		// The head alone may pass, so running its gates again would show nothing.
		v.step.Assignment = "Bring " + m.Onto + " into the loop's branch, and commit a fix."
		v.step.Command = merge
	}
	return v
}

// Conflict describes the conflict in a line.
func (m Moved) Conflict() string {
	return fmt.Sprintf("%s has moved, and conflicts with this change in %s", m.Onto, phrase.List(m.Conflicts))
}
