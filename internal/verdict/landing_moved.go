package verdict

import (
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Moved returns a landing whose MovedTo became the root. meanwhile is all that changed until it did.
// If that took no loop out of there, the landing is no revert. Its standing stays, as that of any change.
func (l Landing) Moved(meanwhile record.Change) Landing {
	if lost, _ := takenOut(meanwhile, l.MovedTo); l.MovedTo != "" && lost == "" {
		l.Reverts, l.Reason = "", "it moves the records to "+l.MovedTo+", and has no loop of its own"
	}
	return l
}

// takenOut returns a PR loop that a change takes out of root, or "". It prefers one that is gone altogether.
// If all of them arrive in one other directory, it returns that too. A loop is known by its
// name and its first record, so another loop of the same name does not stand in for it.
func takenOut(change record.Change, root string) (loop record.LoopID, movedTo string) {
	arrived := map[record.ObjectID]string{}
	for _, f := range change {
		if f.Old == "" && f.NewMode == record.ModeFile && path.Base(f.Path) == record.FileGraphState {
			arrived[f.New] = f.Path
		}
	}
	for _, f := range slices.Backward(change) {
		id, ok := record.LoopAt(root, f.Path)
		if !ok || f.New != "" || id.IsItem() {
			continue
		}
		to, moved := strings.CutSuffix(arrived[f.Old], strings.TrimPrefix(f.Path, root))
		if !moved || loop != "" && to != movedTo {
			return id, ""
		}
		if loop == "" {
			loop, movedTo = id, to
		}
	}
	return loop, movedTo
}
