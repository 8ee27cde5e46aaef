package output

import "github.com/git-pdca/gh-pdca/internal/record"

// Diff is the answer of `diff`.
type Diff struct {
	// From and To are trees that git can read, until it next prunes what no ref holds.
	From record.ObjectID `json:"from"`
	To   record.ObjectID `json:"to"`
	// Files are all that differ, whatever paths were passed to git.
	Files record.Change `json:"files"`
	// Patch is what git printed.
	Patch string   `json:"patch"`
	Since *Since   `json:"since,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// Since is the decision that a Diff begins at.
type Since struct {
	record.Note
	Token record.Token `json:"decision"`
	// Same says that nothing has changed since.
	Same bool `json:"same"`
	// Conflicts are files that the target changed in the same place, and Lost those that are shown whole.
	Conflicts []string `json:"conflicts,omitempty"`
	Lost      []string `json:"lost,omitempty"`
}
