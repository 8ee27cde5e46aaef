// Package hosted reads a loop as its forge presents it: against the pull request's
// base, and with the decisions that people gave there.
package hosted

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Open fetches a pull request from origin and returns its loop, which has
// no ID if there is none. One that was merged is seen as it was just before.
// Nothing is checked out, and the handle cannot write until it is detached.
func Open(
	ctx context.Context, repo *gitstate.Repo, hub forge.Forge, pr *forge.Pull, opts load.Options,
) (*load.Loop, error) {
	head, base, policy, err := fetchPull(ctx, repo, pr)
	if err != nil {
		return nil, err
	}
	before := policy
	if pr.Merged() && base.Name == policy.Name {
		before = base
	}
	if err := fetchFiles(ctx, repo, head.Tip, base.Tip, before.Tip); err != nil {
		return nil, err
	}
	open := func(policy gitstate.Branch) (*load.Loop, error) {
		p, err := load.OpenOn(repo, opts, head, base, policy)
		if err != nil {
			return nil, err
		}
		return asPull(ctx, p, hub, pr)
	}
	l, err := open(before)
	if err == nil || !pr.Merged() || fault.KindOf(err) != fault.Usage {
		return l, err
	}
	// A merge that repaired a broken policy is a force, and only the repaired one can name its loop.
	broken := err
	if l, err = open(policy); err == nil {
		l.Problems = append(l.Problems, broken.Error())
	}
	return l, err
}

// asPull returns the loop of the project's head as a pull request presents it.
func asPull(ctx context.Context, p *load.Project, hub forge.Forge, pr *forge.Pull) (*load.Loop, error) {
	l, err := p.LoopOn(ctx, p.Head, p.Base)
	if err != nil {
		return nil, err
	}
	l.Pull = &load.Pull{Pull: pr, Forge: hub, Judged: p.Head.Tip.ID}
	if l.ID != "" {
		return l, nil
	}
	v, err := l.Load(ctx)
	if err != nil {
		return l, err
	}
	if v.Status() == verdict.Pass {
		return l, nil
	}
	return l, useDescription(ctx, l)
}

// addScratchCommit puts a commit on the handle's head that no ref leads to.
func addScratchCommit(ctx context.Context, l *load.Loop, edit *gitstate.Edit) error {
	head := l.Branch.Tip
	tree, err := l.Repo.WriteTree(ctx, head.Tree, edit)
	if err != nil {
		return err
	}
	if tree != head.Tree {
		l.Branch.Tip, err = l.Repo.WriteScratchCommit(ctx, tree, head.ID)
	}
	return err
}
