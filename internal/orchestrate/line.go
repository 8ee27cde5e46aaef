package orchestrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/handler/restack"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// integrate returns the tree of the target with all the loops that passed. First it takes out, one by one, each loop
// that conflicts with those before it or breaks a gate together with them.
func (s *stack) integrate(ctx context.Context) (record.ObjectID, error) {
	order := s.passedUnlanded(s.graph.Order())
	for ranked := false; ; ranked = true {
		passed := slices.DeleteFunc(slices.Clone(order), func(j *job) bool { return !j.passed })
		found, err := s.tryTogether(ctx, passed)
		switch {
		case err != nil:
			return "", err
		case found.conflicting == nil && len(found.red) == 0:
			return found.tree, nil
		case !ranked: // Ranking reads each loop's history, so it waits until there is trouble.
			order, err = s.dearestFirst(ctx, order)
		case found.conflicting != nil:
			err = s.sendBackConflict(ctx, order, found.conflicting, found.conflict)
		default:
			err = s.sendBackBreak(ctx, passed, found.red)
		}
		if err != nil {
			return "", err
		}
	}
}

// trial is what became of laying some loops over the target.
type trial struct {
	// conflicting is the first loop that does not apply, and conflict says why.
	conflicting *job
	conflict    error
	// If all apply, tree is the result, and red has the gates that they break.
	tree record.ObjectID
	red  []record.GateResult
}

func (s *stack) tryTogether(ctx context.Context, jobs []*job) (trial, error) {
	tree, conflicting, err := overlay(ctx, s.project(), jobs)
	if conflicting != nil {
		return trial{conflicting: conflicting, conflict: err}, nil
	}
	if err != nil {
		return trial{}, err
	}
	red, err := s.broken(ctx, tree, jobs)
	if err != nil {
		return trial{}, fmt.Errorf("gate the work of %s together: %w", names(jobs), err)
	}
	return trial{tree: tree, red: red}, nil
}

// worth says what it would cost a person to have a loop built again.
type worth int

const (
	onlyBuilt worth = iota
	accepted
	handWritten
)

// dearestFirst orders loops by their worth, since of two that do not fit together the later one gives way.
// A loop is worth as much as any that stands on it, so each still comes after all that it needs.
func (s *stack) dearestFirst(ctx context.Context, jobs []*job) ([]*job, error) {
	worths := map[record.LoopID]worth{}
	for _, j := range slices.Backward(jobs) {
		rebuildable, err := restack.Rebuildable(ctx, j.view)
		switch {
		case err != nil:
			return nil, err
		case !rebuildable:
			worths[j.id] = handWritten
		case j.view.Done():
			worths[j.id] = max(worths[j.id], accepted)
		}
		j.rebuildable = rebuildable
		for _, id := range s.graph.Needs(j.id) {
			worths[id] = max(worths[id], worths[j.id])
		}
	}
	byWorth := func(a, b *job) int { return cmp.Compare(worths[b.id], worths[a.id]) }
	return slices.SortedStableFunc(slices.Values(jobs), byWorth), nil
}

// gateJoin puts off a task that is about to begin on work that is red only together, since its builder would be
// blamed for that. The end of the pass sends the cause back. It does so once, so a break that is not found there,
// because other work mends it, holds nobody.
func (s *stack) gateJoin(ctx context.Context, j *job, start gitstate.Commit) error {
	if j.view != nil || s.repairs.wasPutOff(j.id) {
		return nil
	}
	below := s.passedUnlanded(s.graph.Below(j.id))
	red, err := s.broken(ctx, start.Tree, below)
	if err != nil {
		return fmt.Errorf("gate the work of %s together: %w", names(below), err)
	}
	if len(red) == 0 {
		return nil
	}
	s.repairs.putOff(j.id)
	s.mu.Lock()
	defer s.mu.Unlock()
	j.curable, s.repairing = true, true
	return fault.Heldf("it needs %s, and with them together %s", names(below), verdict.OfRows(red).Reason())
}

// broken returns the gates that fail on tree, which has the work of jobs, and that are not known to be red already:
// on the target, or in one of the loops, where a person must have waived it.
func (s *stack) broken(ctx context.Context, tree record.ObjectID, jobs []*job) ([]record.GateResult, error) {
	p := s.project()
	if len(jobs) == 0 || len(p.Config.Gates.Checks) == 0 {
		return nil, nil
	}
	for _, j := range jobs {
		if l := j.view.Loop; len(l.Under) == len(jobs)-1 {
			gated, err := sameCode(p, l.Branch.Tip.Tree, tree)
			if err != nil {
				return nil, err
			}
			if gated {
				return nil, nil
			}
		}
	}
	red, err := s.redGates(ctx, tree)
	if err != nil {
		return nil, err
	}
	var known []record.GateResult
	for _, j := range jobs {
		known = append(known, j.view.Snapshot.Current().Gates.Rows...)
	}
	if len(red) > 0 {
		onTarget, err := s.redGates(ctx, p.Base.Tip.Tree)
		if err != nil {
			return nil, err
		}
		known = append(known, onTarget...)
	}
	red = slices.DeleteFunc(slices.Clone(red), func(row record.GateResult) bool {
		return slices.ContainsFunc(known, func(k record.GateResult) bool { return k.ID == row.ID && k.Result.Red() })
	})
	if v := verdict.OfRows(red); v.Status() == verdict.Failed {
		return nil, errors.New(v.Reason()) // A timeout is no verdict, so nobody is blamed for it.
	}
	return red, nil
}

// redGates returns the gates that stop a tree. It runs them once in a pass, however many lanes ask.
func (s *stack) redGates(ctx context.Context, tree record.ObjectID) ([]record.GateResult, error) {
	s.mu.Lock()
	if s.red[tree] == nil {
		s.red[tree] = sync.OnceValues(func() ([]record.GateResult, error) { return s.runGates(ctx, tree) })
	}
	red := s.red[tree]
	s.mu.Unlock()
	return red()
}

// runGates runs the policy's gates on the code of a tree. The loops' records are left out, so that a sign-off does
// not spoil the gates' cache. So are the built-in gates, which judge one change and not a tree.
func (s *stack) runGates(ctx context.Context, tree record.ObjectID) ([]record.GateResult, error) {
	p := s.project().WithEvents(func(e *load.Event) { e.Loop = record.LoopID(record.LinePrefix + s.name) })
	change, err := codeChange(p, p.Base.Tip.Tree, tree)
	if err != nil {
		return nil, err
	}
	var code gitstate.Edit
	code.Apply(change)
	if tree, err = p.Repo.WriteTree(ctx, p.Base.Tip.Tree, &code); err != nil {
		return nil, err
	}
	head, err := p.Repo.WriteScratchCommit(ctx, tree, p.Base.Tip.ID)
	if err != nil {
		return nil, err
	}
	v, err := p.Handle(verdict.NoLoop, "", gitstate.Branch{Tip: head}, p.Base, p.Base.Tip).Load(ctx)
	if err != nil {
		return nil, err
	}
	var ids []record.GateID
	for _, g := range v.Snapshot.Gates {
		if g.Builtin == "" && g.IsGating() {
			ids = append(ids, g.ID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	if v, err = gating.Run(ctx, v.Loop, ids, gating.Options{}); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(gates.Results(v.Ran), func(row record.GateResult) bool { return !verdict.Stops(row) }), nil
}

// codeChange returns the difference between two trees, without any loop's records.
func codeChange(p *load.Project, from, to record.ObjectID) (record.Change, error) {
	diff, err := p.Repo.Diff(from, to)
	isRecord := func(f record.FileChange) bool { return record.IsAnyRecord(p.Root(), f.Path) }
	return slices.DeleteFunc(slices.Clone(diff), isRecord), err
}

func sameCode(p *load.Project, a, b record.ObjectID) (bool, error) {
	change, err := codeChange(p, a, b)
	return len(change) == 0, err
}
