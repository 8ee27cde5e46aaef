package driver

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Check returns the loop with the merge verdict as its Verdict. It passes only
// if a person has accepted exactly what would be merged, or nothing needs accepting.
func (l *Loop) Check(ctx context.Context) (*View, error) {
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	return v, l.JudgeMerge(ctx, v)
}

// Rerun is Check after running every gate afresh, as CI does. It commits nothing.
func (l *Loop) Rerun(ctx context.Context, opts RunOptions) (*View, error) {
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	if l.ID != "" && !l.Landed {
		l.Detach()
		opts.NoRunners, opts.NoCache, opts.Publishing = true, true, true
		if v, err = l.regate(ctx, v, opts); err != nil {
			return nil, err
		}
	}
	return v, l.JudgeMerge(ctx, v)
}

func (l *Loop) regate(ctx context.Context, v *View, opts RunOptions) (*View, error) {
	// Archiving comes first, or it would take the new rows with it.
	opts.NoGates = true
	v, err := l.run(ctx, v, opts)
	if err != nil || !verdict.GraphOf(v.Snapshot.Graph).Before(verdict.NodeImplementation, v.Node) || len(v.Snapshot.Change) == 0 || v.State == record.Discontinued {
		return v, err
	}
	var ids []record.GateID
	for _, g := range v.Snapshot.Gates {
		ids = append(ids, g.ID)
	}
	opts.Env = v.PullEnv()
	if v, err = l.runGates(ctx, v, ids, opts); err != nil {
		return nil, err
	}
	return l.run(ctx, v, opts)
}

// JudgeMerge turns a view's verdict on its loop into the verdict on merging
// the branch, which also answers for whatever else the branch carries.
func (l *Loop) JudgeMerge(ctx context.Context, v *View) error {
	hold := func(reason, assignment, command string) {
		v.Verdict = verdict.Verdict{Status: verdict.Held, Reason: reason}
		v.Step = verdict.Step{Actor: verdict.Human, Assignment: assignment, Command: command}
	}
	switch {
	case l.Imported: // The machine holds it.
	case l.Repo.Shallow && (l.Landed || len(l.commits) == 0):
		return fmt.Errorf("this shallow clone cannot tell the change from %s; run git fetch --unshallow", l.Target.Name)
	case l.ID == "" && l.Branch.Name == "" && l.Repo.Rebasing() != "":
		hold(fmt.Sprintf("a rebase of %s is under way, so HEAD is not the change", l.Repo.Rebasing()), "Finish the rebase.", "git rebase --continue")
	case l.IsItem():
		return l.judgeItemMerge(ctx, v)
	case l.Landed:
		span, err := l.Repo.Between(ctx, l.Target.Tip.ID, l.Head.Tip.ID)
		if err != nil {
			return err
		}
		if len(span.Commits) > 0 {
			hold(fmt.Sprintf("%s has landed, so it gives no verdict on the commits of %s", l.ID, describe(l.Head)),
				"New work needs a loop of its own, on a branch from "+l.Target.Name+".", l.program+" start NAME")
		} else if v.Forced {
			hold(v.Reason, "", "")
		}
	case v.Status == verdict.Pass && len(l.Under) > 0:
		hold(fmt.Sprintf("it is accepted, and sits on %s, which has not landed", l.Under[0]),
			"Merge the lower loop first, or judge this one against that branch with --base.", l.program+" check "+l.Under[0].Short())
	}
	return nil
}

// Recompute judges every node on its own, and holds the loop if one does not pass.
func (v *View) Recompute() {
	if v.Snapshot.ID == "" || v.Imported {
		return
	}
	for _, node := range v.nodeVerdicts() {
		if node.Status != verdict.Pass {
			v.NeverPassed = append(v.NeverPassed, node.Node)
			v.Notes = append(v.Notes, fmt.Sprintf("%s never passed: %s", node.Node, node.Reason))
		}
	}
	if v.Status == verdict.Pass && len(v.NeverPassed) > 0 {
		v.Verdict = verdict.Verdict{Status: verdict.Held, Reason: "never passed: " + verdict.List(v.NeverPassed)}
	}
}

// AllToCheck returns every open loop and work item, the current branch if none of
// them answers for its commits, and the errors of the branches that could not be read.
func (p *Project) AllToCheck(ctx context.Context) (loops []*Loop, unreadable []error, err error) {
	err = p.EachOpen(ctx, func(_ OpenBranch, v *View, err error) {
		if err != nil {
			unreadable = append(unreadable, err)
		} else if v.State != record.Discontinued && v.State != record.Resolved {
			loops = append(loops, v.Loop)
		}
	})
	if here, err := p.Current(ctx); err != nil {
		unreadable = append(unreadable, err)
	} else if len(here.commits) > 0 && (here.ID == "" || here.Landed) {
		loops = append(loops, here)
	}
	items, itemsErr := p.Items(ctx)
	return append(loops, items...), unreadable, errors.Join(err, itemsErr)
}

// afterLanding loads a landed loop, and holds it if its branch has gone on since.
func (l *Loop) afterLanding(ctx context.Context) (*View, error) {
	v, err := l.Load(ctx)
	if err != nil || len(l.commits) == 0 {
		return v, err
	}
	diff, err := l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree)
	if err != nil || diff.Without(l.scope()).Digest() == v.Snapshot.Binding.Change {
		return v, err
	}
	return v, l.JudgeMerge(ctx, v)
}
