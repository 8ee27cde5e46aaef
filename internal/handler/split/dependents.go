package split

import (
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// dependents returns the open loops that name this one and can be repointed.
func dependents(ctx context.Context, l *load.Loop, s *Outcome) (loops []*load.Loop, err error) {
	err = l.Project.EachOpen(ctx, func(_ load.OpenBranch, v *load.View, err error) {
		if err != nil {
			return // One that cannot be read is held, and says so itself.
		}
		if v.Loop.ID == l.ID || v.State() == record.Discontinued || v.Snapshot.Brief == nil {
			return
		}
		switch d, b := v.Loop, v.Snapshot.Brief; {
		case !slices.Contains(slices.Concat(b.DependsOn, b.StacksOn, b.ConflictsWith), l.ID):
		case !d.Branch.IsLocal() || slices.Contains(d.Under, l.ID):
			s.Stranded = append(s.Stranded, d.ID)
		default:
			loops, s.Repointed = append(loops, d), append(s.Repointed, d.ID)
		}
	})
	return loops, err
}

// repoint puts the children in the parent's place, in the fields of the brief that name it.
func repoint(ctx context.Context, t *drive.Txn, parent record.LoopID, children []record.LoopID) (err error) {
	if err := drive.TakeInBrief(ctx, t); err != nil {
		return err
	}
	brief := t.View.Snapshot.Brief
	if brief == nil {
		return nil
	}
	text := render.Brief(brief)
	for field, ids := range links(brief) {
		if i := slices.Index(ids, parent); i >= 0 {
			if text, err = intake.Replace(
				text,
				linkValue(field, slices.Concat(ids[:i], children, ids[i+1:])),
			); err != nil {
				return err
			}
		}
	}
	files, _, err := newloop.BriefFiles(t.Loop.Dir()+"/"+record.FileBriefText, text)
	if err != nil {
		return err
	}
	return t.Record(ctx, "depend on the children of "+parent.Short(), files)
}

// inTransactions does work with a transaction open on each of the loops. held are those that have begun.
func inTransactions(ctx context.Context, loops []*load.Loop, held []*drive.Txn, work func([]*drive.Txn) error) error {
	if len(loops) == 0 {
		return work(held)
	}
	_, err := drive.Run(
		ctx,
		loops[0],
		func(t *drive.Txn) error { return inTransactions(ctx, loops[1:], append(held, t), work) },
	)
	return err
}
