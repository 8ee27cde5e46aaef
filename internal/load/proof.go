package load

import "github.com/git-pdca/gh-pdca/internal/render"

// Proof says in plain sentences what the loop's gates prove, and what they leave open.
func (v *View) Proof() (proven, unproven []string) {
	return render.Proof(summarized(v.Snapshot), v.Snapshot.Item != nil)
}
