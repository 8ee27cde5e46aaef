package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Branch is what the branch being merged carries beside its loop.
type Branch struct {
	// Head names what is checked out, for messages.
	Head string
	// Rebasing names the branch whose rebase has HEAD detached, if one has.
	Rebasing string
	// Under lists the unlanded loops that an OpenLoop sits on.
	Under []record.LoopID
	// Outdated names the local branch that still has older work than origin's copy, which was judged.
	Outdated string
	// Beyond says that the checkout has work that a landed loop, or a work item
	// that is seen from another branch than its own, does not answer for.
	Beyond bool
	// LandedAt is the checkout's commit that has exactly the change of a landed loop, if there is one.
	LandedAt record.ObjectID
	// Onto names the target if the checkout still has a loop that was squashed or rebased onto it.
	Onto string
	// OwnItem says that the branch changes only a WorkItem's documents and records.
	OwnItem bool
}

// Merge is the verdict on merging a branch. It passes only if a person has
// accepted exactly what would be merged, or nothing needs accepting.
func Merge(s *Snapshot, b Branch) Verdict { return merge(s, b).heldUntilPulled(s, b) }

func merge(s *Snapshot, b Branch) Verdict {
	v := Of(s)
	switch s.Subject {
	case NoLoop:
		if b.Rebasing != "" {
			reason := fmt.Sprintf("a rebase of %s is under way, so HEAD is not the change", b.Rebasing)
			return v.held(reason, "Finish the rebase.", "git rebase --continue")
		}
	case OpenLoop:
		if v.Status() == Pass && b.Outdated != "" {
			local, theirs := phrase.ShellWord(b.Outdated), phrase.ShellWord("origin/"+b.Outdated)
			return v.held(fmt.Sprintf("%s is accepted, but your branch %s has older work", theirs, local),
				"Bring it up to date before you merge it.", "git branch --force "+local+" "+theirs)
		}
		if v.Status() == Pass && len(b.Under) > 0 {
			return v.held(fmt.Sprintf("it is accepted, and sits on %s, which has not landed", b.Under[0].Short()),
				"Merge the lower loop first, or judge this one against that branch with --base.",
				s.Program+" land "+cmp.Or(s.Name, string(s.ID)))
		}
	case WorkItem:
		if b.OwnItem {
			return v.ofDocuments(s)
		}
		if v.Status() == Pass && b.Beyond {
			return v.held(fmt.Sprintf("%s is complete, and gives no verdict on %s", s.ID.Short(), b.Head), "",
				s.Program+" check")
		}
	case LandedLoop:
		if b.Beyond {
			assignment, command := b.beginAnew(s)
			return v.held(
				fmt.Sprintf("%s has landed, so it gives no verdict on the commits of %s", s.ID.Short(), b.Head),
				assignment, command)
		}
		if v.Forced() {
			return v.held(v.Reason(), "", "")
		}
	case ImportedLoop, ReportedLoop: // Neither ever passes.
	}
	return v
}

// Listed is the verdict on a work item among all the others, when no branch is
// being merged. One that was discontinued passes, since nothing is owed on it.
func Listed(s *Snapshot) Verdict {
	v := Of(s)
	if s.Subject == WorkItem && v.State() == record.Discontinued {
		v.at.Status = Pass
	}
	return v
}

// ofDocuments is the verdict on a branch that holds only a work item's documents and records.
func (v Verdict) ofDocuments(s *Snapshot) Verdict {
	v.at.answer = mergeable(v.at, s)
	if v.at.Status != Pass && v.step.Command == "" {
		v.step = Step{Actor: Human, Command: s.Command("check --recompute")}
	}
	return v
}

// mergeable lets a work item's documents land unfinished, but not while a node is held.
func mergeable(p position, s *Snapshot) answer {
	stopped := (p.Status == Held || p.Status == Failed) && p.merge != mergeAllowed && p.State != record.Discontinued
	switch {
	case p.Forced:
		return answer{Status: Held, Reason: "it was forced to " + string(p.Node) + ", and a force passes no check"}
	case p.Status == Pass, p.merge == mergeRefused, stopped:
		return p.answer
	}
	// A node that waits must not hide the loss of a later document, or of the evidence.
	f := derive(s)
	for _, n := range GraphOf(s.Graph).Nodes {
		kind := s.Item.Folder.Kind(n.Produces)
		if kind == nil || !f.rewrites(kind) {
			continue
		}
		if later := f.judge(&n); later.Status == Held || later.merge == mergeRefused {
			return answer{Status: Held, Reason: later.Reason}
		}
	}
	touchesEvidence := slices.ContainsFunc(s.Diff, func(c record.FileChange) bool {
		return c.Old != "" && strings.HasPrefix(c.Path, s.Dir()+"/"+record.DirEvidence+"/")
	})
	if touchesEvidence && len(s.Item.Evidence) == 0 {
		return answer{Status: Held, Reason: "the change deletes the evidence; restore it, or commit what replaces it"}
	}
	reason := fmt.Sprintf(
		"the change holds only this work item's documents and records, and no node up to %s is held",
		p.Node,
	)
	return answer{Status: Pass, asks: p.asks, Reason: reason}
}

// mergeRule overrides what an answer's status says of merging a work item's documents.
type mergeRule int

const (
	mergeAllowed mergeRule = iota + 1
	mergeRefused
)
