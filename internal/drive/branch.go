package drive

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// CreateBranch begins a loop on a new branch at the base's tip, or at a commit on top of
// it, and checks nothing out. If change is set, it is the loop's second commit.
// The branch appears whole.
//
//	base---at
//	         \
//	          start---change     the new branch; start holds the files
func CreateBranch(
	ctx context.Context, p *load.Project, id record.LoopID, at gitstate.Commit, files record.Files,
	change ...FirstChange,
) (*load.Loop, error) {
	var edit gitstate.Edit
	edit.Put(id.Dir(p.Root()), files)
	tree, err := p.Repo.WriteTree(ctx, at.Tree, &edit)
	if err != nil {
		return nil, err
	}
	if err := Admit(ctx, p, at.Tree, tree, false); err != nil {
		return nil, err
	}
	tip, err := p.Repo.WriteCommit(ctx, tree, []record.ObjectID{at.ID}, Message(p, id, "start"))
	if err != nil {
		return nil, err
	}
	for _, c := range change {
		tree, err = p.Repo.Overlay(ctx, tip, c.Layer)
		if err != nil {
			return nil, err
		}
		tip, err = p.Repo.WriteCommit(ctx, tree, []record.ObjectID{tip.ID}, c.Message)
		if err != nil {
			return nil, err
		}
	}
	branch := gitstate.Branch{Name: id.Branch(), Ref: gitstate.Heads + id.Branch(), Tip: tip}
	if _, err := p.Repo.FindBranch(branch.Name, gitstate.Heads); err == nil {
		return nil, fault.Heldf("the branch %s exists and is not %s's; rename or delete it", branch.Name, id.Short())
	}
	if err := p.Repo.UpdateRef(ctx, branch.Ref, "", tip.ID, "start "+string(id)); err != nil {
		return nil, err
	}
	// All that LoopOn would ask git is known.
	l := p.Handle(verdict.OpenLoop, id, branch, p.Base, at)
	l.Commits = []record.ObjectID{tip.ID}
	if l.Branch.Tip, err = p.Repo.Commit(tip.ID); err != nil {
		return nil, err
	}
	l.Under, _, err = p.UnlandedIn(p.Base.Tip.Tree, at.Tree)
	if err != nil {
		return nil, err
	}
	return l, nil
}

// FirstChange is a commit that a new loop starts with.
type FirstChange struct {
	gitstate.Layer
	Message string
}

// Begin commits a subject's first records on a local branch, checked out or not, and returns the branch.
func Begin(ctx context.Context, l *load.Loop, files record.Files) (gitstate.Branch, error) {
	_, err := Run(ctx, l, func(t *Txn) error { return t.Record(ctx, "start", files) })
	return l.Branch, err
}
