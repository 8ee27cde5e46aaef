package verdict

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/phrase"
)

// Remote is what the fetched copy of a loop's branch has beyond the head. The zero Remote has nothing.
type Remote struct {
	// Name is such as "origin/fix".
	Name    string
	Commits int
	// Diverged says that the head has commits of its own too, as after a rebase.
	Diverged bool
	// Rewritten says that the branch once had all of the remote's commits, so they are no news.
	Rewritten bool
	// OtherBranch says that the head is the target or a bare commit, and so no copy of the remote's branch.
	OtherBranch bool
	// Decisions counts those at the end of Bundle.Decisions that only the remote has.
	Decisions int
}

// notes says that the branch is behind, if it is.
func (r Remote) notes() []string {
	if r.Commits == 0 || r.Rewritten && r.Decisions == 0 {
		return nil
	}
	// A squash lacks the branch's commits, and must not be joined with them.
	if r.OtherBranch && r.Diverged {
		if r.Decisions == 0 {
			return nil
		}
		return []string{fmt.Sprintf("this verdict includes %s from %s", phrase.Count(r.Decisions, "decision"), r.Name)}
	}
	note := fmt.Sprintf("this branch is behind %s by %s", r.Name, phrase.Count(r.Commits, "commit"))
	if r.Diverged {
		note += ", and has others of its own (git pull --rebase joins them)"
	}
	if r.Decisions > 0 {
		note += fmt.Sprintf("; this verdict includes %s from there", phrase.Count(r.Decisions, "decision"))
	}
	return []string{note}
}

// UntilPulled returns the verdict on a PR loop, held if it passes only by fetched decisions.
func (v Verdict) UntilPulled(s *Snapshot) Verdict {
	if s.Subject != OpenLoop {
		return v
	}
	return v.heldUntilPulled(s, Branch{})
}

// heldUntilPulled holds a merge that passes only by fetched decisions: they would not land with the change.
func (v Verdict) heldUntilPulled(s *Snapshot, b Branch) Verdict {
	if v.Status() != Pass || s.Remote.Decisions == 0 {
		return v
	}
	head, bundle := *s, *s.Bundle
	bundle.Decisions = bundle.Decisions[:len(bundle.Decisions)-s.Remote.Decisions]
	head.Bundle = &bundle
	if merge(&head, b).Status() == Pass {
		return v
	}
	reason := "it is accepted on " + s.Remote.Name + ", and a merge of this branch would land without that record"
	return v.held(reason, "Pull the decisions.", s.pullCommand())
}
