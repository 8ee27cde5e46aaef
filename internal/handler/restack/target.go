package restack

import (
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// otherTarget returns the branch that a loop's brief names, if it is being judged against another.
func otherTarget(v *load.View) string {
	brief := v.Snapshot.Brief
	if brief == nil || brief.Branch == v.Loop.Target.Name || v.Loop.Landed() {
		return ""
	}
	return brief.Branch
}

// RequireOwnTarget holds a loop that is seen against another branch than its own target. From there its change
// is measured wrongly: it gains what only its target has, and loses what the other branch has too.
func RequireOwnTarget(v *load.View) error {
	own := otherTarget(v)
	if own == "" {
		return nil
	}
	return fault.Heldf("the brief's target is %s, so it stays off %s; pass --base %s, or correct the brief's %q",
		own, v.Loop.Target.Name, phrase.ShellWord(own), record.FieldTarget)
}
