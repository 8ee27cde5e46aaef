// Package hook answers git's hooks, and installs them beside any others.
package hook

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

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
		return Advice{}, prePush(ctx, repo, opts, input)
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
		return Advice{}, guardMerge(ctx, p, nil)
	}
	before, err := repo.Resolve("ORIG_HEAD")
	if errors.Is(err, gitstate.ErrNotFound) {
		return Advice{}, nil
	} else if err != nil {
		return Advice{}, err
	}
	return noteLandings(ctx, p, before)
}

func isUnmanaged(err error) bool {
	return errors.Is(err, load.ErrNotSetUp) || errors.Is(err, gitstate.ErrUnborn)
}

func preCommit(ctx context.Context, p *load.Project, onDefault bool) error {
	staged, err := p.Repo.Staged(ctx, p.Head.Tip.ID)
	if err != nil {
		return err
	}
	if err := guardRecords(ctx, p, staged); err != nil || !onDefault || len(p.LoopsAdded(staged)) == 0 {
		return err
	}
	// A squash, or a merge that stopped half way, is concluded by `git commit`.
	return guardMerge(ctx, p, staged)
}

// guardMerge refuses the merge in hand if it brings an incomplete loop. A
// squash has no other parent, so it is judged as what is staged.
func guardMerge(ctx context.Context, p *load.Project, staged record.Change) error {
	heads, err := p.Repo.MergeHeads()
	if err != nil {
		return err
	}
	undo := "git merge --abort"
	if len(heads) == 0 && len(staged) > 0 {
		var edit gitstate.Edit
		edit.Apply(staged)
		tree, err := p.Repo.WriteTree(ctx, p.Head.Tip.Tree, &edit)
		if err != nil {
			return err
		}
		squash, err := p.Repo.WriteScratchCommit(ctx, tree, p.Head.Tip.ID)
		if err != nil {
			return err
		}
		heads, undo = append(heads, squash.ID), "git reset --merge"
	}
	for _, head := range heads {
		if err := landing.Guard(ctx, p, p.Head.Tip.ID, head, false); fault.KindOf(err) == fault.Held {
			return fault.Heldf("%w\nUndo the merge with %s, or force it with git commit --no-verify.", err, undo)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func postCommit(ctx context.Context, p *load.Project, onDefault bool) (Advice, error) {
	if onDefault {
		return noteConcluded(ctx, p)
	}
	l, err := p.LoopOn(ctx, p.Head, p.Base)
	if fault.KindOf(err) == fault.Held {
		return Advice{}, nil // Such as an orphan branch, where every commit would hear the same.
	} else if err != nil || l.ID == "" {
		return Advice{}, err
	}
	v, err := l.Check(ctx)
	return Advice{View: v}, err
}

// noteConcluded notes a merge or a squash that `git commit` concluded, for which git runs no post-merge.
func noteConcluded(ctx context.Context, p *load.Project) (Advice, error) {
	tip := p.Head.Tip
	if len(tip.Parents) == 0 {
		return Advice{}, nil
	}
	parent, err := p.Repo.Commit(tip.Parents[0])
	if err != nil {
		return Advice{}, err
	}
	// Records alone are the start of a loop that is being picked commit by commit.
	diff, err := p.Repo.Diff(parent.Tree, tip.Tree)
	if ids := p.LoopsAdded(diff); err != nil || len(ids) == 0 || len(tip.Parents) == 1 && len(diff.Without(record.ScopeOf(p.Root(), ids[0]))) == 0 {
		return Advice{}, err
	}
	return noteLandings(ctx, p, parent)
}

// prePush reads git's lines of "<local ref> <local id> <remote ref> <remote id>",
// and judges a push to the default branch. Every other push is a draft.
func prePush(ctx context.Context, repo *gitstate.Repo, opts load.Options, input io.Reader) error {
	target, unknown := repo.DefaultBranch()
	if unknown != nil && !errors.Is(unknown, gitstate.ErrNotFound) {
		return unknown
	}
	lines := bufio.NewScanner(input)
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		if len(fields) == 0 {
			continue
		}
		// The local ref is as the user typed it, and may hold spaces.
		if len(fields) < 4 {
			return fault.Usagef("pre-push reads git's list of refs on standard input, and %q is no line of it", lines.Text())
		}
		pushed, ref, before := fields[len(fields)-3], fields[len(fields)-2], fields[len(fields)-1]
		if deletes := strings.Trim(pushed, "0") == ""; unknown != nil || deletes || ref != gitstate.Heads+target.Name {
			continue
		}
		// Where we lack what the remote has, our copy of the branch stands in for it.
		if tip, err := repo.Resolve(before); err == nil {
			target.Tip = tip
		} else if !errors.Is(err, gitstate.ErrNotFound) {
			return err
		}
		opts.Default = &target
		p, err := load.Open(repo, opts)
		if err == nil {
			err = guardPush(ctx, p, record.ObjectID(pushed))
		}
		if err != nil && !isUnmanaged(err) {
			return fmt.Errorf("%w\nPush a draft to another branch, or force this with git push --no-verify.", err) //nolint:revive,staticcheck // A sentence of its own.
		}
	}
	return lines.Err()
}

func guardPush(ctx context.Context, p *load.Project, pushed record.ObjectID) error {
	local, err := p.Repo.Resolve(gitstate.Heads + p.Default.Name)
	if err != nil && !errors.Is(err, gitstate.ErrNotFound) {
		return err
	}
	return landing.Guard(ctx, p, p.Default.Tip.ID, pushed, local.ID == pushed)
}

// noteLandings puts in the ledger the loops that have come onto the default branch since before.
func noteLandings(ctx context.Context, p *load.Project, before gitstate.Commit) (advice Advice, _ error) {
	added, err := p.Repo.Added(before.Tree, p.Head.Tip.Tree, p.Root())
	if err != nil || len(p.LoopsAdded(added)) == 0 {
		return advice, err
	}
	reports, err := landing.Report(ctx, p, before.ID)
	for _, r := range reports {
		note := r.Loop.Short() + " has landed; the ledger has noted the merge"
		if !p.Default.IsLocal() {
			note = fmt.Sprintf("%s is merged, and lands when %s is pushed; the ledger has noted the merge", r.Loop.Short(), p.Default.Name)
		}
		if !r.Accepted {
			note = fmt.Sprintf("%s was %s, not accepted; the ledger has noted the merge as a force", r.Loop.Short(), r.State)
		}
		advice.Notes = append(advice.Notes, note)
	}
	return advice, err
}
