// Package hosted reads a loop as its forge presents it: against the pull request's
// base, and with the decisions that people gave there.
package hosted

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Open fetches a pull request from origin and returns its loop, which has
// no ID if there is none. One that was merged is seen as it was just before.
// Nothing is checked out, and the handle cannot write until it is detached.
func Open(
	ctx context.Context,
	repo *gitstate.Repo,
	hub forge.Forge,
	pr *forge.Pull,
	opts load.Options,
) (*load.Loop, error) {
	head, base, policy, err := fetchPull(ctx, repo, pr)
	if err != nil {
		return nil, err
	}
	before := policy
	if pr.Merged() && base.Name == policy.Name {
		before = base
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

// fetchPull fetches a pull request's head, its base, the default branch and the ledger.
func fetchPull(
	ctx context.Context,
	repo *gitstate.Repo,
	pr *forge.Pull,
) (head, base, policy gitstate.Branch, err error) {
	book, err := ledger.Open(repo)
	if err != nil {
		return head, base, policy, err
	}
	head.Name, base.Name = pr.Head.Branch, pr.Base.Branch
	// By id, so that a push after the API answered changes nothing.
	refspecs := []string{
		fmt.Sprintf("+%s:refs/pdca/pulls/%d", pr.Head.Commit, pr.Number),
		gitstate.Tracking(pr.DefaultBranch),
		book.Refspec(),
	}
	switch {
	case pr.Merged():
		refspecs = append(refspecs, string(pr.MergeCommit), string(pr.Base.Commit))
	case !pr.Open():
		refspecs = append(refspecs, string(pr.Base.Commit)) // Its base may be gone.
	case base.Name != pr.DefaultBranch:
		refspecs = append(refspecs, gitstate.Tracking(base.Name))
	}
	if err := repo.FetchWhole(ctx, gitstate.OriginName, refspecs...); err != nil {
		return head, base, policy, err
	}
	var errs [3]error
	head.Tip, errs[0] = repo.Commit(pr.Head.Commit)
	policy, errs[1] = repo.FindBranch(pr.DefaultBranch, gitstate.Origin)
	if pr.Open() {
		base, errs[2] = repo.FindBranch(base.Name, gitstate.Origin)
	} else {
		base.Tip, errs[2] = lastBase(ctx, repo, pr)
	}
	return head, base, policy, errors.Join(errs[:]...)
}

// lastBase returns the tip that a pull request was merged onto or closed against.
// The base that the forge notes, N, can be older than that tip, T:
//
//	N---T---M            M is a merge or a squash: T is its first parent
//	N---T---A'---B'      a rebase: T is below the commits with A's and B's messages
//	 \
//	  A---B              the pull request
func lastBase(ctx context.Context, repo *gitstate.Repo, pr *forge.Pull) (gitstate.Commit, error) {
	noted, err := repo.Commit(pr.Base.Commit)
	if err != nil {
		return noted, err
	}
	if !pr.Merged() {
		return noted, nil
	}
	span, err := repo.Between(ctx, noted.ID, pr.Head.Commit)
	if err != nil {
		return noted, err
	}
	unseen := map[string]int{}
	for _, id := range span.Commits {
		c, err := repo.Commit(id)
		if err != nil {
			return noted, err
		}
		unseen[c.Message]++
	}
	tip, err := repo.Commit(pr.MergeCommit)
	if err != nil {
		return noted, err
	}
	for first := true; tip.ID != noted.ID && len(tip.Parents) > 0; first = false {
		if !first && unseen[tip.Message] <= 0 {
			break
		}
		unseen[tip.Message]--
		tip, err = repo.Commit(tip.Parents[0])
		if err != nil {
			return noted, err
		}
	}
	// If the commits reached the base by a push, this may be one of their descendants.
	left, err := repo.Between(ctx, tip.ID, pr.Head.Commit)
	if err != nil {
		return noted, err
	}
	if len(left.Commits) == 0 {
		return noted, nil
	}
	return tip, nil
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

// useDescription gives a pull request with no loop one whose brief is its
// description. If that cannot be a brief, Pull.NoBrief says why.
func useDescription(ctx context.Context, l *load.Loop) error {
	p, pr := l.Project, l.Pull.Pull
	req := newloop.FromPull(pr, "")
	files, brief, err := req.Bundle(p.Base.Name)
	l.Pull.NoBrief = err
	filled := func(f record.Field) bool { return brief.Get(f) != "" }
	if files == nil || !slices.ContainsFunc(verdict.DescribedFields(), filled) {
		return nil
	}
	// Anyone can open a pull request from one of our branches, whose runs get secrets.
	if brief.Acceptance != "" && !pr.FromFork() {
		can, err := l.Pull.Forge.CanWrite(ctx, pr.User.Login)
		if err != nil {
			return err
		}
		if !can {
			l.Pull.NoBrief = fmt.Errorf("only someone with write permission may give %s, which is a command, "+
				"for a branch of this repository", record.FieldAcceptance)
			return nil
		}
	}
	for _, tree := range []record.ObjectID{p.Base.Tip.Tree, p.Head.Tip.Tree} {
		spent, err := p.Has(tree, req.ID)
		if err != nil {
			return err
		}
		if spent {
			l.Pull.NoBrief = fmt.Errorf("the id %s is spent", req.ID)
			return nil
		}
	}
	// The same pull request always gives the same bundle.
	state := &record.GraphState{Loop: req.ID, Graph: record.PRLoop, Started: pr.CreatedAt}
	if err := files.Put(record.FileGraphState, state); err != nil {
		return err
	}
	l.Subject, l.ID, l.Pull.Described, l.Branch.Ref = verdict.OpenLoop, req.ID, true, pr.Ref
	var edit gitstate.Edit
	edit.Put(l.Dir(), files)
	return addScratchCommit(ctx, l, &edit)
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
