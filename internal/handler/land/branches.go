package land

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// remove deletes a landed branch, here and on origin, and brings our copy of the target up to date.
// The landing stands whatever happens, so what goes wrong is only told.
func (d *Lander) remove(ctx context.Context, id record.LoopID, name string) {
	d.followTarget(ctx)
	if name == d.Project.Base.Name || name == d.Project.Default.Name {
		return
	}
	err := d.delete(ctx, id, name)
	switch {
	case err == nil:
	case ctx.Err() == nil:
		d.tell(id, "the branch %s is kept: %v", name, err)
	case !slices.Contains(d.undeleted, name):
		d.undeleted = append(d.undeleted, name)
	}
}

// followTarget fast-forwards our own branch of a target that is on origin.
func (d *Lander) followTarget(ctx context.Context) {
	target := d.Project.Base
	if target.IsLocal() {
		return
	}
	ours, err := findBranch(d.Project, target.Name, gitstate.Heads)
	if ours != nil {
		_, err = fastForward(ctx, d.Project.Repo, *ours, target.Tip)
	}
	if err != nil {
		d.tell("", "%s stays behind %s: %v", target.Name, target.Label(), err)
	}
}

func (d *Lander) delete(ctx context.Context, id record.LoopID, name string) error {
	b, err := findBranch(d.Project, name, gitstate.Heads, gitstate.Origin)
	if b == nil {
		return err
	}
	if err := d.requireLanded(ctx, id, *b); err != nil {
		return err
	}
	if err := d.deleteOnOrigin(ctx, *b); err != nil {
		if ctx.Err() != nil {
			return err // Our copy stays too: it tells a rerun which of origin's commits were ours.
		}
		d.tell(id, "origin's branch %s is kept: %v", name, err)
	}
	if !b.IsLocal() {
		return nil
	}
	if err := d.deleteHere(ctx, *b); err != nil {
		return err
	}
	d.noteDeleted(name)
	return nil
}

func (d *Lander) noteDeleted(branch string) {
	if !slices.Contains(d.deleted, branch) {
		d.deleted = append(d.deleted, branch)
	}
}

// requireLanded returns nil if a branch is a loop's, and the target has all of its work.
func (d *Lander) requireLanded(ctx context.Context, id record.LoopID, b gitstate.Branch) error {
	p := d.Project
	has, err := p.Has(b.Tip.Tree, id)
	if err != nil {
		return err
	}
	if !has {
		return fmt.Errorf("it does not hold %s", id.Short())
	}
	more, err := d.addsWork(ctx, b)
	if err != nil {
		return err
	}
	if more {
		return fmt.Errorf("it may have work that %s lacks", p.Base.Name)
	}
	return nil
}

// addsWork reports whether merging a branch would change the target, or conflict with it.
func (d *Lander) addsWork(ctx context.Context, b gitstate.Branch) (bool, error) {
	p := d.Project
	if b.Tip.Tree == p.Base.Tip.Tree {
		return false, nil
	}
	l, err := p.LoopOn(ctx, b, p.Base)
	if err != nil {
		return false, err
	}
	layer := gitstate.Layer{From: l.MergeBase.Tree, To: b.Tip.Tree}
	tree, err := p.Repo.Overlay(ctx, p.Base.Tip, layer)
	if conflict, ok := errors.AsType[*gitstate.ConflictError](err); ok {
		// Whoever landed the loop on a newer tip ran its gates again. The older results are nobody's work.
		if !allResults(l, conflict.Files) {
			return true, nil
		}
		layer.To, err = d.withTargetsCopy(ctx, layer.To, conflict.Files)
		if err != nil {
			return false, err
		}
		tree, err = p.Repo.Overlay(ctx, p.Base.Tip, layer)
	}
	return tree != p.Base.Tip.Tree, err
}

// allResults reports whether files are all records that a run of the gates writes anew.
func allResults(l *load.Loop, files []string) bool {
	results := []string{record.FileGates, record.FileSummary, record.FileSummaryText}
	for _, file := range files {
		if !l.IsRecord(file) || !slices.Contains(results, path.Base(file)) {
			return false
		}
	}
	return len(files) > 0
}

// withTargetsCopy returns a tree in which files are as the target has them.
func (d *Lander) withTargetsCopy(ctx context.Context, tree record.ObjectID, files []string) (record.ObjectID, error) {
	repo := d.Project.Repo
	var edit gitstate.Edit
	for _, file := range files {
		entry, err := repo.Lookup(d.Project.Base.Tip.Tree, file)
		if err != nil {
			return "", err
		}
		edit.Set(file, entry)
	}
	return repo.WriteTree(ctx, tree, &edit)
}

// deleteOnOrigin deletes origin's copy of a landed branch, unless someone has pushed more to it.
func (d *Lander) deleteOnOrigin(ctx context.Context, landed gitstate.Branch) error {
	if !d.online || d.Project.Base.IsLocal() {
		return nil
	}
	repo := d.Project.Repo
	theirs, err := findBranch(d.Project, landed.Name, gitstate.Origin)
	if theirs == nil {
		return err
	}
	if theirs.Tip.ID != landed.Tip.ID {
		ours, err := repo.OnceHeld(ctx, landed, *theirs)
		if err != nil {
			return err
		}
		if !ours {
			return errors.New("it has commits that this clone's never had")
		}
	}
	if err := d.retargetPulls(ctx, landed.Name); err != nil {
		return err
	}
	if err := repo.DeleteOnOrigin(ctx, *theirs); err != nil {
		return err
	}
	d.noteDeleted(landed.Name)
	return nil
}

// retargetPulls points at the target each pull request that deleting its base would close.
func (d *Lander) retargetPulls(ctx context.Context, base string) error {
	if d.hub == nil {
		return nil
	}
	pulls, err := d.hub.PullsInto(ctx, base)
	if err != nil {
		return err
	}
	for _, pr := range pulls {
		if _, err := d.hub.EditPull(ctx, pr.Number, forge.PullEdit{Base: d.Project.Base.Name}); err != nil {
			return err
		}
	}
	return nil
}

// deleteHere deletes a local branch. If the user is on it, they and their edits go to the target first.
func (d *Lander) deleteHere(ctx context.Context, b gitstate.Branch) error {
	repo := d.Project.Repo
	checkout, err := repo.CheckoutOf(ctx, b.Name)
	if err != nil {
		return err
	}
	if checkout == nil {
		return repo.DeleteBranch(ctx, b)
	}
	if checkout != repo {
		return fmt.Errorf("it is checked out in %s", checkout.Top)
	}
	if err := repo.Switch(ctx, d.Project.Base.Name); err != nil {
		return err
	}
	d.tell("", "switched to %s", d.Project.Base.Name)
	return errors.Join(repo.DeleteBranch(ctx, b), d.reread())
}
