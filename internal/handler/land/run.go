package land

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Result is how far Run got.
type Result struct {
	Landed []Landing
	// Deleted lists the branches that were deleted, among them those of loops that had landed before.
	Deleted []string
	// Undeleted lists the landed branches whose deletion was interrupted.
	Undeleted []string
	// Unknown is the loop or work item that origin was asked to land, if no answer came.
	Unknown record.LoopID
	// Again has the names that finish a run which was interrupted or got no answer, on whichever branch it is run.
	Again []string
	// Left lists the loops that were to land and did not, from the one that stopped the rest.
	Left []record.LoopID
	// Stopped is the loop or work item that could not land, if it can be read.
	Stopped *load.View
	// Unfinished are the work items whose loops and documents have landed, and that are not complete.
	Unfinished []*load.View
}

// Run lands the named loops, plans and work items, after all that they need, and stops at the first loop that
// cannot land. With no name it takes the current branch's, and on a branch with none, every accepted loop.
func Run(ctx context.Context, p *load.Project, names []string, opts Options) (result Result, err error) {
	asked, err := parseNames(ctx, p, names)
	if err != nil {
		return result, err
	}
	unlock, err := p.Repo.Lock("a landing")
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	d, open, err := begin(ctx, p, asked, opts)
	if err != nil {
		return result, err
	}
	r := &run{Lander: d, open: open}
	if err := r.choose(ctx, asked); err != nil {
		return result, err
	}
	err = r.landLoops(ctx)
	if !r.cutShort(ctx) {
		err = cmp.Or(err, r.landDocuments(ctx))
	}
	r.result.Landed, r.result.Deleted, r.result.Undeleted = d.Landed, d.deleted, d.undeleted
	if r.cutShort(ctx) {
		r.result.Again = r.namesAgain(names, asked)
	}
	return r.result, cmp.Or(err, context.Cause(ctx))
}

// cutShort reports whether the run was interrupted, or got no answer from origin.
func (r *run) cutShort(ctx context.Context) bool { return ctx.Err() != nil || r.result.Unknown != "" }

// namesAgain returns the names that were typed, or else those of the loops that were chosen.
func (r *run) namesAgain(typed []string, asked []record.LoopID) []string {
	if len(typed) > 0 {
		return typed
	}
	if len(asked) == 0 {
		asked = r.order
	}
	var names []string
	for _, id := range asked {
		names = append(names, r.typedName(id))
	}
	return names
}

// typedName is the id as a person types it: in full where the short form would name a work item.
func (r *run) typedName(id record.LoopID) string {
	taken, err := r.Project.Has(r.Project.Base.Tip.Tree, id.Item())
	if err != nil {
		return string(id) // The full id is never wrong.
	}
	if taken {
		return string(id)
	}
	return id.Short()
}

// begin fetches, and reads the open loops against the target of the first that is asked for.
func begin(ctx context.Context, p *load.Project, asked []record.LoopID, opts Options) (*Lander, openLoops, error) {
	const everyBranch = ""
	d, err := New(ctx, p, opts, everyBranch)
	if err != nil {
		return nil, nil, err
	}
	open, err := readOpen(ctx, d.Project)
	if err != nil {
		return nil, nil, err
	}
	// The target is that of the first loop that was named, or else of the one that is checked out.
	first := record.LoopID(p.Head.Name).PRLoop()
	if len(asked) > 0 {
		first = asked[0].PRLoop()
		if ids := open.named(asked[0]); len(ids) > 0 {
			first = ids[0]
		}
	} else if _, isOpen := open[first]; !isOpen {
		return d, open, nil
	}
	if own := d.Project.OnTargetOf(ctx, first); own != d.Project {
		return begin(ctx, own, asked, opts)
	}
	return d, open, nil
}

// run is one Run.
type run struct {
	*Lander
	open openLoops
	// order has the loops to land, and items the plans and work items that were named or have had a loop land.
	order, items []record.LoopID
	result       Result
}

// choose settles what is to land. It removes what an earlier run landed and left behind.
func (r *run) choose(ctx context.Context, asked []record.LoopID) (err error) {
	var ids []record.LoopID
	if len(asked) == 0 {
		ids = r.open.accepted()
	}
	for _, name := range asked {
		loops := r.open.named(name)
		landed, err := r.landedOf(name)
		if err != nil {
			return err
		}
		if len(loops) == 0 && len(landed) == 0 {
			if _, err := r.Project.Loop(ctx, string(name)); err != nil {
				return err
			}
		}
		for _, id := range landed {
			r.remove(ctx, id, id.Branch())
		}
		if len(loops) == 0 || len(landed) > 0 {
			r.noteItem(name)
		}
		ids = append(ids, loops...)
	}
	r.order, err = r.open.bottomUp(ids)
	return err
}

// landedOf lists the loops on the target that a name stands for.
func (r *run) landedOf(name record.LoopID) ([]record.LoopID, error) {
	p := r.Project
	dir := name.Item().Dir(p.Root()) + "/" + record.LoopsDir
	var ids []record.LoopID
	err := p.Repo.Walk(p.Base.Tip.Tree, dir, func(file string, _ gitstate.Entry) bool {
		if id, ok := record.LoopAt(p.Root(), dir+"/"+file); ok && (name.IsItem() || id == name) {
			ids = append(ids, id)
		}
		return !strings.Contains(file, "/")
	})
	return ids, err
}

func (r *run) noteItem(id record.LoopID) {
	if !slices.Contains(r.items, id.Item()) {
		r.items = append(r.items, id.Item())
	}
}

func (r *run) landLoops(ctx context.Context) error {
	for i, id := range r.order {
		o := r.open[id]
		v, err := o.view, o.err
		if err == nil {
			v, err = r.Loop(ctx, id, o.branch)
		}
		if err != nil {
			err = r.stopAt(id, v, err)
			r.result.Left = append(r.result.Left, r.order[i+1:]...)
			return err
		}
		delete(r.open, id)
		r.noteItem(id)
	}
	return nil
}

// landDocuments takes along the documents of each item, even if not all of its loops could land.
func (r *run) landDocuments(ctx context.Context) error {
	for _, id := range r.items {
		v, err := r.Documents(ctx, id)
		if err != nil {
			return r.stopAt(id, v, err)
		}
		if len(r.open.named(id)) > 0 {
			continue
		}
		if v != nil && !v.Done() {
			r.result.Unfinished = append(r.result.Unfinished, v)
		}
		if err := r.removeLine(ctx, id); err != nil {
			r.tell(id, "the branch %s is kept: %v", record.LinePrefix+string(id), err)
		}
	}
	return nil
}

// removeLine deletes the integration line of a plan that has no open loop, unless a person has committed to it.
func (r *run) removeLine(ctx context.Context, plan record.LoopID) error {
	line, err := findBranch(r.Project, record.LinePrefix+string(plan), gitstate.Heads)
	if line == nil {
		return err
	}
	if !strings.Contains(line.Tip.Message, "\nPdca-Line: "+string(plan)+"\n") {
		return errors.New("it ends in a commit that no run made")
	}
	return r.deleteHere(ctx, *line)
}

// stopAt notes what has become of the loop that stops the run, and names it in the reason.
func (r *run) stopAt(id record.LoopID, v *load.View, why error) error {
	state := "cannot land"
	switch {
	case errors.Is(why, errUnanswered):
		r.result.Unknown, state = id, "may have landed"
	case slices.ContainsFunc(r.Landed, func(l Landing) bool { return l.Loop == id }):
		r.result.Stopped, state = cmp.Or(r.result.Stopped, v), "has landed"
	default:
		r.result.Left, r.result.Stopped = append(r.result.Left, id), cmp.Or(r.result.Stopped, v)
	}
	return &fault.Error{Kind: fault.KindOf(why), Err: fmt.Errorf("%s %s: %s", id.Short(), state, why.Error())}
}
