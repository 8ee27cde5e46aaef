package load

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// LoopOn returns the handle on a branch, judged against onto. Its loop is the
// one whose graph-state.json it adds.
func (p *Project) LoopOn(ctx context.Context, branch, onto gitstate.Branch) (*Loop, error) {
	var (
		history *gitstate.History
		group   errgroup.Group
	)
	// Each waits for git, and with thousands of loops the second takes as long as the first.
	group.Go(func() (err error) {
		history, err = p.Repo.Since(ctx, onto.Tip.ID, branch.Tip.ID)
		return err
	})
	group.Go(func() error { return readLoopDirs(p, onto.Tip.Tree, branch.Tip.Tree) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return loopIn(ctx, p, history, branch, onto)
}

// readLoopDirs brings two trees' directories of loops into memory, unless they are the same.
func readLoopDirs(p *Project, trees ...record.ObjectID) error {
	dirs, err := p.Repo.Subtrees(trees, p.Root())
	if err != nil {
		return err
	}
	if dirs[0] == dirs[1] {
		return nil
	}
	return p.Repo.Preload(dirs)
}

// loopIn is LoopOn with the history read already.
func loopIn(ctx context.Context, p *Project, history *gitstate.History, branch, onto gitstate.Branch) (*Loop, error) {
	span, err := history.Range(ctx, branch.Tip.ID)
	if err != nil {
		return nil, err
	}
	if len(span.MergeBases) == 0 && p.Repo.Shallow {
		return nil, fault.Heldf("this shallow clone lacks the commit where %s left %s; run git fetch --unshallow",
			describe(branch), onto.Name)
	}
	if len(span.MergeBases) == 0 {
		return nil, fault.Heldf("%s shares no history with %s; name its target with --base",
			describe(branch), onto.Name)
	}
	l := p.Handle(verdict.NoLoop, "", branch, onto, gitstate.Commit{})
	l.Commits = span.Commits
	if len(span.MergeBases) > 1 {
		const format = "%s has more than one merge base with %s; merge or rebase onto %[2]s"
		l.Problems = append(l.Problems, fmt.Sprintf(format, describe(branch), onto.Name))
	}
	if l.Branch.Tip, err = p.Repo.Commit(branch.Tip.ID); err != nil {
		return nil, err
	}
	if l.MergeBase, err = p.Repo.Commit(span.MergeBases[0]); err != nil {
		return nil, err
	}
	if err := l.identify(ctx); err != nil {
		return nil, err
	}
	return l, nil
}

// identify sets the handle's subject and id from the loops that its branch adds.
func (l *Loop) identify(ctx context.Context) error {
	added, err := l.addedLoops()
	if err != nil {
		return err
	}
	own, landed := added.own, added.landed
	switch {
	case len(own) == 0 && len(landed) > 0:
		l.Subject, l.ID = verdict.LandedLoop, landed[0]
		return nil
	case len(own) == 0:
		return l.adoptItem()
	case len(own) == 1 && len(landed) == 0:
		l.Subject, l.ID = verdict.OpenLoop, own[0]
	default:
		if err := l.unstack(ctx, own, landed); err != nil {
			return err
		}
	}
	if err := l.findTarget(); err != nil {
		return err
	}
	return l.AuditDecisions()
}

// addedLoops are the PR loops that a branch adds. Its target has those that have landed, and another branch the carried.
type addedLoops struct{ own, landed, carried []record.LoopID }

func (l *Loop) addedLoops() (added addedLoops, _ error) {
	diff, err := l.Repo.DiffIn(l.MergeBase.Tree, l.Branch.Tip.Tree, l.Project.Root())
	if err != nil {
		return added, err
	}
	for _, id := range l.Project.LoopsAdded(diff) {
		landed, landedErr := l.Project.Has(l.Onto.Tip.Tree, id)
		carried, carriedErr := l.isCarried(id)
		if err := errors.Join(landedErr, carriedErr); err != nil {
			return added, err
		}
		switch {
		case landed:
			added.landed = append(added.landed, id)
		case carried:
			added.carried = append(added.carried, id)
		default:
			added.own = append(added.own, id)
		}
	}
	return added, nil
}

// LoopsAdded lists the PR loops that a change brings.
func (p *Project) LoopsAdded(change record.Change) []record.LoopID {
	var ids []record.LoopID
	for _, f := range change {
		id, ok := record.LoopAt(p.Root(), f.Path)
		if ok && !id.IsItem() && f.Old == "" && f.NewMode == record.ModeFile {
			ids = append(ids, id)
		}
	}
	return ids
}
