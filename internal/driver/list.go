package driver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/machine"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// OpenBranch is a branch that has loops which its target lacks.
type OpenBranch struct {
	gitstate.Branch
	Loops []record.LoopID
}

// OpenBranches lists the branches with an unlanded PR loop, local ones first.
// It compares trees only, and starts no process per branch.
func (p *Project) OpenBranches(ctx context.Context) ([]OpenBranch, error) {
	branches, err := p.Repo.Branches(ctx)
	if err != nil {
		return nil, err
	}
	var open []OpenBranch
	for _, b := range branches {
		added, err := p.Repo.Added(p.Base.Tip.Tree, b.Tip.Tree, p.Root())
		if err != nil {
			return nil, err
		}
		var ids []record.LoopID
		for _, f := range added {
			if id, ok := record.LoopAt(p.Root(), f.Path); ok && !id.IsItem() {
				ids = append(ids, id)
			}
		}
		if len(ids) > 0 {
			open = append(open, OpenBranch{Branch: b, Loops: ids})
		}
	}
	return open, nil
}

// LoopsIn lists the loops and work items that have started in a tree.
func (p *Project) LoopsIn(tree record.ObjectID) ([]record.LoopID, error) {
	var ids []record.LoopID
	err := p.Repo.Walk(tree, p.Root(), func(file string, _ gitstate.Entry) bool {
		if id, ok := record.LoopAt(p.Root(), p.Root()+"/"+file); ok {
			ids = append(ids, id)
		}
		// <item>/pr-loops/[<owner>__<repo>/]<loop>
		parts := strings.Split(file, "/")
		return len(parts) == 1 || parts[1] == record.LoopsDir && (len(parts) <= 3 || len(parts) == 4 && strings.Contains(parts[2], "__"))
	})
	return ids, err
}

// Names lists the open loops as a person types them.
func (p *Project) Names(ctx context.Context) ([]string, error) {
	branches, err := p.OpenBranches(ctx)
	var names []string
	for _, b := range branches {
		for _, id := range b.Loops {
			names = append(names, id.Short())
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// EachOpen visits every open PR loop once. A branch whose loop cannot be read
// is passed with the error, so that it hides no other.
func (p *Project) EachOpen(ctx context.Context, visit func(OpenBranch, *View, error)) error {
	branches, err := p.OpenBranches(ctx)
	if err != nil {
		return err
	}
	// A loop's own branch comes before any copy of it.
	rank := func(b OpenBranch) int {
		switch {
		case b.Ref == p.Head.Ref:
			return 0
		case slices.ContainsFunc(b.Loops, func(id record.LoopID) bool { return id.Branch() == b.Name }):
			return 1
		}
		return 2
	}
	slices.SortStableFunc(branches, func(a, b OpenBranch) int { return rank(a) - rank(b) })
	seen := map[record.LoopID]bool{}
	for _, b := range branches {
		if !slices.ContainsFunc(b.Loops, func(id record.LoopID) bool { return !seen[id] }) {
			continue
		}
		var v *View
		l, err := p.LoopOn(ctx, b.Branch, p.Base)
		if err == nil && (l.ID == "" || l.Landed || seen[l.ID]) {
			continue
		} else if err == nil {
			seen[l.ID] = true
			v, err = l.Load(ctx)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		visit(b, v, err)
	}
	return nil
}

// List lists the open loops, and then the landed ones.
func (p *Project) List(ctx context.Context) ([]LoopResult, error) {
	open, err := p.ListOpen(ctx)
	if err != nil {
		return nil, err
	}
	landed, err := p.ListLanded(ctx)
	return append(open, landed...), err
}

// ListOpen lists the open loops by id.
func (p *Project) ListOpen(ctx context.Context) ([]LoopResult, error) {
	var lines []LoopResult
	err := p.EachOpen(ctx, func(b OpenBranch, v *View, err error) {
		if err != nil {
			lines = append(lines, unreadable(b.Loops[0], b.Name, err))
		} else {
			lines = append(lines, v.Line())
		}
	})
	slices.SortStableFunc(lines, func(a, b LoopResult) int { return cmp.Compare(a.ID, b.ID) })
	return lines, err
}

func unreadable(id record.LoopID, branch string, err error) LoopResult {
	return LoopResult{
		ID: id, Graph: record.PRLoop, State: record.Unplanned, Node: machine.NodePlanning, Branch: branch,
		Status: machine.Held, Reason: err.Error(), Next: NextResult{Actor: machine.Human},
	}
}

// ListLanded lists the loops on the target by id.
func (p *Project) ListLanded(ctx context.Context) ([]LoopResult, error) {
	ids, err := p.LoopsIn(p.Base.Tip.Tree)
	if err != nil {
		return nil, err
	}
	var lines []LoopResult
	for _, id := range ids {
		if id.IsItem() {
			continue
		}
		v, err := p.landedLoop(id).Load(ctx)
		if err != nil {
			return nil, err
		}
		lines = append(lines, v.Line())
	}
	return lines, nil
}

// Queue lists the loops that wait for a person's decision, cheapest first:
// fewest open findings, then fewest files.
func (p *Project) Queue(ctx context.Context) ([]LoopResult, error) {
	lines, err := p.ListOpen(ctx)
	lines = slices.DeleteFunc(lines, func(r LoopResult) bool { return r.State != record.AwaitingSignoff && r.Node != machine.NodeEscalated })
	slices.SortStableFunc(lines, func(a, b LoopResult) int {
		return cmp.Or(a.OpenFindings-b.OpenFindings, a.ChangedFiles-b.ChangedFiles)
	})
	return lines, err
}
