package driver

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/machine"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// EachLoop visits once each PR loop and work item that List lists, with its
// view. The view is nil for one that cannot be read, and its line says why.
func (p *Project) EachLoop(ctx context.Context, visit func(LoopResult, *View) error) error {
	seen := map[record.LoopID]bool{}
	once := func(line LoopResult, v *View) error {
		if seen[line.ID] {
			return nil
		}
		seen[line.ID] = true
		return visit(line, v)
	}
	var (
		failed error
		unread []LoopResult
	)
	err := p.EachOpen(ctx, func(b OpenBranch, v *View, err error) {
		if err != nil {
			unread = append(unread, unreadable(b.Loops[0], b.Name, err))
		} else if failed == nil {
			failed = once(v.Line(), v)
		}
	})
	if err = errors.Join(err, failed); err != nil {
		return err
	}
	items, err := p.Items(ctx)
	if err != nil {
		return err
	}
	views, errs := JudgeAll(items, false, func(l *Loop) (*View, error) { return l.Load(ctx) })
	for i, v := range views {
		err = errors.Join(err, once(items[i].itemLine(v, errs[i]), v))
	}
	for _, line := range unread {
		err = errors.Join(err, once(line, nil))
	}
	if err != nil {
		return err
	}
	return p.EachLanded(ctx, nil, func(v *View, _ record.Files) error { return once(v.Line(), v) })
}

// itemLine is a work item as a listing shows it. One that is finished on the target counts as landed.
func (l *Loop) itemLine(v *View, err error) LoopResult {
	if err != nil {
		line := unreadable(l.ID, l.Branch.Name, err)
		line.Graph, line.Node = record.WorkItemLoop, machine.GraphOf(record.WorkItemLoop).Start
		return line
	}
	line := v.Line()
	line.Landed = (v.Done() || v.State == record.Discontinued) && l.item.visiting
	return line
}
