package land

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Documents lands what a work item's own branch has, and returns the item as it then stands, or nil if there is
// no such item. The branch of an item that is not complete stays, at the target's tip, for the work that is left.
func (d *Lander) Documents(ctx context.Context, id record.LoopID) (*load.View, error) {
	own, err := d.itemBranch(ctx, id)
	if err != nil {
		return nil, err
	}
	if own != nil {
		judged, err := d.land(ctx, id, own.Name)
		if err != nil {
			return judged, err
		}
		if judged != nil {
			d.restart(ctx, id, judged.Loop.Branch)
		}
		d.followTarget(ctx)
		if err := d.reread(); err != nil {
			return nil, err
		}
	}
	item, err := d.Project.ItemOn(ctx, id, d.Project.Base)
	if item == nil {
		return nil, err
	}
	v, err := item.Load(ctx)
	if err != nil {
		return nil, err
	}
	if v.Done() && own != nil {
		d.remove(ctx, id, own.Name)
	} else if v.Done() {
		d.remove(ctx, id, load.ItemBranch(id))
	}
	return v, nil
}

// restart moves an item's landed branch to the target's tip. Origin's copy goes, since after
// a squash another clone would take it for work that is still to land.
func (d *Lander) restart(ctx context.Context, id record.LoopID, landed gitstate.Branch) {
	target := d.Project.Base
	if landed.Name != target.Name && landed.Name != d.Project.Default.Name {
		err := d.deleteOnOrigin(ctx, landed)
		if err != nil && ctx.Err() != nil {
			// No rerun comes back to it while the item is not complete.
			d.tell(id, "origin may still have the branch %s; delete it with `git push origin --delete %s`",
				landed.Name, phrase.ShellWord(landed.Name))
		} else if err != nil {
			d.tell(id, "origin's branch %s is kept: %v", landed.Name, err)
		}
	}
	if err := d.Project.Repo.Advance(ctx, landed, target.Tip, keepNone); err != nil {
		d.tell(id, "%s stays behind %s: %v", landed.Name, target.Label(), err)
	}
}

// itemBranch returns the branch that holds only an item's documents and records, if it has any that the target lacks.
func (d *Lander) itemBranch(ctx context.Context, id record.LoopID) (*gitstate.Branch, error) {
	p := d.Project
	branches := []gitstate.Branch{p.Head}
	usual, err := findBranch(p, load.ItemBranch(id), gitstate.Heads, gitstate.Origin)
	if err != nil {
		return nil, err
	}
	if usual != nil {
		branches = append(branches, *usual)
	}
	found, err := p.FindItem(ctx, id)
	if errors.Is(err, load.ErrNoLoop) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, b := range append(branches, found.Branch) {
		l, err := p.ItemOn(ctx, id, b)
		if err != nil {
			return nil, err
		}
		if l == nil || l.Subject != verdict.WorkItem || l.Visit != nil || b.Name == "" {
			continue
		}
		more, err := d.addsWork(ctx, b)
		if err != nil {
			return nil, err
		}
		if more {
			return &b, nil
		}
	}
	return nil, nil
}
