// Package hook answers git's hooks, and installs them beside any others.
package hook

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/landing"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Hook is a git hook that we answer.
type Hook string

// The hooks. docs/hooks.md says what each does.
const (
	PreCommit      Hook = "pre-commit"
	PostCommit     Hook = "post-commit"
	PreMergeCommit Hook = "pre-merge-commit"
	PostMerge      Hook = "post-merge"
	PrePush        Hook = "pre-push"
)

// All lists them all.
var All = []Hook{PreCommit, PostCommit, PreMergeCommit, PostMerge, PrePush}

// Advice is what a hook that refuses nothing has to say.
type Advice struct {
	// View is the loop that was committed to.
	View  *load.View
	Notes []string
}

// Unchecked is the advice of a hook that cannot do its work, and lets git go on.
func (h Hook) Unchecked(cause error) Advice {
	return Advice{Notes: []string{fmt.Sprintf("the %s hook checked nothing: %v", h, cause)}}
}

// Run answers one hook; input is what git writes to it. An error makes git
// stop. No hook runs a gate, uses the network or commits to a branch of the user's.
func Run(ctx context.Context, repo *gitstate.Repo, opts load.Options, hook Hook, input io.Reader) (Advice, error) {
	if hook == PrePush {
		return prePush(ctx, repo, opts, input)
	}
	// With HEAD detached, git is replaying commits that were made before.
	if repo.Branch == "" {
		return Advice{}, nil
	}
	p, err := load.Open(repo, opts)
	switch {
	case isUnmanaged(err):
		return Advice{}, nil
	case fault.KindOf(err) == fault.Usage:
		// The commit in hand may be the one that mends the policy.
		return hook.Unchecked(err), nil
	case err != nil:
		return Advice{}, err
	}
	onDefault := p.Head.Name == p.Default.Name
	switch {
	case hook == PreCommit:
		return Advice{}, preCommit(ctx, p, onDefault)
	case hook == PostCommit:
		return postCommit(ctx, p, onDefault)
	case !onDefault:
		return Advice{}, nil
	case hook == PreMergeCommit:
		return Advice{}, preMergeCommit(ctx, p)
	}
	before, err := repo.Resolve("ORIG_HEAD")
	if errors.Is(err, gitstate.ErrNotFound) {
		return Advice{}, nil
	}
	if err != nil {
		return Advice{}, err
	}
	return reportLandings(ctx, p, before)
}

// isUnmanaged reports whether an error means only that the repository does not use git pdca yet.
func isUnmanaged(err error) bool {
	return errors.Is(err, load.ErrNotSetUp) || errors.Is(err, gitstate.ErrUnborn)
}

func preCommit(ctx context.Context, p *load.Project, onDefault bool) error {
	staged, err := p.Repo.Staged(ctx, p.Head.Tip.ID)
	if err != nil {
		return err
	}
	if err := guardRecords(ctx, p, staged); err != nil {
		return err
	}
	if !onDefault || len(p.LoopsAdded(staged)) == 0 {
		return nil
	}
	// A squash, or a merge that stopped half way, is concluded by `git commit`.
	return guardMerge(ctx, p, staged)
}

func preMergeCommit(ctx context.Context, p *load.Project) error {
	heads, err := p.Repo.MergeHeads()
	if len(heads) == 0 {
		return err
	}
	staged, err := p.Repo.Staged(ctx, p.Head.Tip.ID)
	if len(p.LoopsAdded(staged)) == 0 {
		return err
	}
	return guardMerge(ctx, p, staged)
}

// guardMerge refuses the merge or the squash in hand if it would force a loop.
// It judges the commit that git is about to make, so a resolved conflict counts.
func guardMerge(ctx context.Context, p *load.Project, staged record.Change) error {
	heads, err := p.Repo.MergeHeads()
	if err != nil {
		return err
	}
	var edit gitstate.Edit
	edit.Apply(staged)
	tree, err := p.Repo.WriteTree(ctx, p.Head.Tip.Tree, &edit)
	if err != nil {
		return err
	}
	merge, err := p.Repo.WriteScratchCommit(ctx, tree, append([]record.ObjectID{p.Head.Tip.ID}, heads...)...)
	if err != nil {
		return err
	}
	undo := "git merge --abort"
	if len(heads) == 0 {
		undo = "git reset --merge"
	}
	_, err = landing.Guard(ctx, p, p.Head.Tip.ID, merge.ID, false)
	if fault.KindOf(err) == fault.Held {
		return fault.Heldf("%w\nUndo the merge with %s, or force it with git commit --no-verify.", err, undo)
	}
	return err
}

func postCommit(ctx context.Context, p *load.Project, onDefault bool) (Advice, error) {
	if onDefault {
		return reportConcluded(ctx, p)
	}
	l, err := p.LoopAt(ctx, p.Head)
	if fault.KindOf(err) == fault.Held {
		return Advice{}, nil // Such as an orphan branch, where every commit would get the same message.
	}
	if err != nil {
		return Advice{}, err
	}
	if l.ID == "" {
		return Advice{}, nil
	}
	var advice Advice
	hidden, err := drive.HiddenCode(l, l.Branch.Tip)
	if err != nil {
		return advice, err
	}
	if len(hidden) > 0 {
		advice.Notes = []string{fmt.Sprintf("you amended a commit of records, not your own; "+
			"before you push, run %s, which moves the code to yours", l.Command("next"))}
	}
	advice.View, err = l.Check(ctx)
	return advice, err
}

// reportConcluded reports a merge or a squash that `git commit` concluded, for which git runs no post-merge.
func reportConcluded(ctx context.Context, p *load.Project) (Advice, error) {
	tip := p.Head.Tip
	if len(tip.Parents) == 0 {
		return Advice{}, nil
	}
	parent, err := p.Repo.Commit(tip.Parents[0])
	if err != nil {
		return Advice{}, err
	}
	diff, err := p.Repo.Diff(parent.Tree, tip.Tree)
	if err != nil {
		return Advice{}, err
	}
	ids := p.LoopsAdded(diff)
	if len(ids) == 0 {
		return Advice{}, nil
	}
	// Records alone are the start of a loop that is being picked commit by commit.
	if len(tip.Parents) == 1 && len(diff.Without(record.ScopeOf(p.Root(), ids[0]))) == 0 {
		return Advice{}, nil
	}
	return reportLandings(ctx, p, parent)
}

// reportLandings puts in the ledger the loops that have come onto the default branch since before.
func reportLandings(ctx context.Context, p *load.Project, before gitstate.Commit) (advice Advice, _ error) {
	added, err := p.Repo.Added(before.Tree, p.Head.Tip.Tree, p.Root())
	if err != nil {
		return advice, err
	}
	if len(p.LoopsAdded(added)) == 0 {
		return advice, nil
	}
	reports, err := landing.Report(ctx, p, before.ID)
	for _, r := range reports {
		note := r.Loop.Short() + " has landed; the ledger has noted the merge"
		if !p.Default.IsLocal() {
			note = fmt.Sprintf("%s is merged, and lands when %s is pushed; the ledger has noted the merge",
				r.Loop.Short(), p.Default.Name)
		}
		if !r.Accepted {
			note = fmt.Sprintf("%s was %s, not accepted; the ledger has noted the merge as a force",
				r.Loop.Short(), r.State.Words())
		}
		advice.Notes = append(advice.Notes, note)
	}
	return advice, err
}
