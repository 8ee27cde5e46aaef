package land

import (
	"context"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/handler/restack"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// candidate is one try at landing a branch, on the target as it was when the try began.
type candidate struct {
	*Lander
	view   *load.View
	target gitstate.Branch
}

// open reads a branch's loop against the target. It returns nil if that has nothing left to land.
func (d *Lander) open(ctx context.Context, id record.LoopID, name string) (*candidate, error) {
	if err := d.finishLastMove(ctx); err != nil {
		return nil, err
	}
	p := d.Project
	landed, err := p.Has(p.Base.Tip.Tree, id)
	if err != nil {
		return nil, err
	}
	if landed && !id.IsItem() {
		return nil, nil
	}
	branch, err := d.localBranch(ctx, name)
	if err != nil {
		return nil, err
	}
	l, err := p.LoopOn(ctx, branch, p.Base)
	if err != nil {
		return nil, err
	}
	if l.ID != id {
		return nil, fault.Heldf("the branch %s no longer holds it; run the command again", name)
	}
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	return &candidate{Lander: d, view: v, target: p.Base}, nil
}

// finishLastMove completes a move of a local target that a kill cut short.
func (d *Lander) finishLastMove(ctx context.Context) error {
	target := d.Project.Base
	if !target.IsLocal() {
		return nil
	}
	now, err := d.Project.Repo.Recover(ctx, target, keepNone)
	if err != nil {
		return err
	}
	if now.Tip.ID == target.Tip.ID {
		return nil
	}
	return d.reread()
}

// localBranch returns our branch with a name, brought up to origin's if that alone has it or is ahead.
func (d *Lander) localBranch(ctx context.Context, name string) (gitstate.Branch, error) {
	repo := d.Project.Repo
	b, err := repo.FindBranch(name, gitstate.Heads, gitstate.Origin)
	if err != nil {
		return b, err
	}
	if !b.IsLocal() {
		b.Ref = gitstate.Heads + name
		return b, repo.UpdateRef(ctx, b.Ref, "", b.Tip.ID, "take over from origin")
	}
	if b, err = drive.Follow(ctx, d.Project, b); err != nil {
		return b, err
	}
	theirs, err := findBranch(d.Project, name, gitstate.Origin)
	if theirs == nil {
		return b, err
	}
	return fastForward(ctx, repo, b, theirs.Tip)
}

// fastForward moves a local branch to a commit that descends from its tip, and otherwise leaves it.
func fastForward(
	ctx context.Context, repo *gitstate.Repo, b gitstate.Branch, to gitstate.Commit,
) (gitstate.Branch, error) {
	if b.Tip.ID == to.ID {
		return b, nil
	}
	common, err := repo.CommonAncestor(ctx, b.Tip.ID, to.ID)
	if common != b.Tip.ID {
		return b, err
	}
	if err := repo.Advance(ctx, b, to, keepNone); err != nil {
		return b, err
	}
	b.Tip = to
	return b, nil
}

// land returns a landing whenever there was one, even with an error.
func (c *candidate) land(ctx context.Context) (*Landing, error) {
	if err := restack.RequireOwnTarget(c.view); err != nil {
		return nil, err
	}
	if c.hub != nil {
		return c.landPull(ctx)
	}
	// A squash or a merge commit needs only the same tree below it.
	stays := c.method() != forge.Rebase && c.view.Loop.MergeBase.Tree == c.target.Tip.Tree
	if err := c.test(ctx, stays); err != nil {
		return nil, err
	}
	return c.landDirectly(ctx)
}

func (c *candidate) landing(commit record.ObjectID, method forge.MergeMethod) *Landing {
	return &Landing{Loop: c.view.Loop.ID, Target: c.target.Name, Commit: commit, Method: method}
}

// test puts the branch on the target's tip, unless it stays where it is, and runs its gates, which for a
// work item are its verification. It returns nil if the branch may then be merged.
func (c *candidate) test(ctx context.Context, stays bool) error {
	l := c.view.Loop
	if len(l.Under) > 0 {
		return fault.Heldf("it sits on %s, which has not landed", l.Under[0].Short())
	}
	// A loop that nobody has accepted is not rewritten, unless the landing of a lower one left it stranded.
	if l.Subject == verdict.OpenLoop && !hasAccept(c.view) && !l.NeedsRestack() {
		return c.judge(ctx)
	}
	if !stays || l.NeedsRestack() {
		if err := c.restack(ctx); err != nil {
			return err
		}
	}
	steps := next.Steps(next.Options{NoRunners: true})
	// A red gate may be the target's fault, so whether the attempt goes back to its builder is left to `next`.
	delete(steps.Actions, verdict.Archive)
	v, err := drive.Run(ctx, c.view.Loop, func(t *drive.Txn) error { return t.TakeSteps(ctx, steps) })
	if v != nil {
		c.view = v
	}
	if err != nil {
		return err
	}
	if l.Subject == verdict.WorkItem {
		return c.testDocuments(ctx)
	}
	return c.judge(ctx)
}

// hasAccept reports whether anyone has accepted the loop's content. Whether that counts is for the verdict.
func hasAccept(v *load.View) bool {
	s := v.Snapshot
	return v.Done() ||
		slices.ContainsFunc(slices.Concat(s.Bundle.Decisions, s.Attested), func(d *record.Decision) bool {
			return d.Token == record.TokenAccept && s.IsContent(d.Binding)
		})
}

func (c *candidate) restack(ctx context.Context) (err error) {
	l := c.view.Loop
	switch {
	case c.method() == forge.Rebase:
		l, err = restack.Flatten(ctx, l, c.target.Tip)
	case l.MergeBase.ID != c.target.Tip.ID || l.NeedsRestack():
		l, err = restack.Run(ctx, l, c.target.Tip, nil, false)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	v, err := l.Load(ctx)
	if err != nil {
		return err
	}
	c.view = v
	return nil
}

// judge returns nil if `check` passes the branch as it is.
func (c *candidate) judge(ctx context.Context) error {
	v, err := c.view.ForMerge(ctx)
	if err != nil {
		return err
	}
	c.view = v
	if v.Status() == verdict.Owed {
		return fault.Heldf("%s", v.Reason())
	}
	return v.Err()
}

// testDocuments judges a work item's branch, and runs the gates on its tree, of which the item keeps no rows.
func (c *candidate) testDocuments(ctx context.Context) error {
	if err := c.judge(ctx); err != nil {
		return err
	}
	l := c.view.Loop
	tree := c.Project.Handle(verdict.NoLoop, "", gitstate.Branch{Tip: l.Branch.Tip}, c.target, l.MergeBase)
	gated, err := gating.Run(ctx, tree, nil, gating.Options{})
	if err != nil {
		return err
	}
	if len(gated.Ran) == 0 {
		return nil
	}
	if red := gated.GatesVerdict().Err(); red != nil {
		return &fault.Error{Kind: fault.KindOf(red), Err: errors.New("with its documents, " + red.Error())}
	}
	return nil
}

// askForge adds the decisions that were given on the forge.
func (c *candidate) askForge(ctx context.Context) (err error) {
	c.view, err = hosted.WithDecisions(ctx, c.view)
	if err != nil {
		return err
	}
	if c.view.Loop.Subject != verdict.WorkItem {
		return nil
	}
	v, err := c.view.Loop.Load(ctx)
	if err != nil {
		return err
	}
	c.view = v
	return nil
}
