package load

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// LoopsAdded lists the PR loops that a change brings.
func (p *Project) LoopsAdded(change record.Change) []record.LoopID {
	var ids []record.LoopID
	for _, f := range change {
		if id, ok := record.LoopAt(p.Root(), f.Path); ok && !id.IsItem() && f.Old == "" && f.NewMode == record.ModeFile {
			ids = append(ids, id)
		}
	}
	return ids
}

// LoopOn returns the handle on a branch, judged against onto. Its loop is the
// one whose graph-state.json it adds.
func (p *Project) LoopOn(ctx context.Context, branch, onto gitstate.Branch) (*Loop, error) {
	history, err := p.Repo.Since(ctx, onto.Tip.ID, branch.Tip.ID)
	if err != nil {
		return nil, err
	}
	return loopIn(ctx, p, history, branch, onto)
}

func loopIn(ctx context.Context, p *Project, history *gitstate.History, branch, onto gitstate.Branch) (*Loop, error) {
	span, err := history.Range(ctx, branch.Tip.ID)
	if err != nil {
		return nil, err
	}
	if len(span.MergeBases) == 0 {
		return nil, fault.Heldf("%s shares no history with %s; name its target with --base", describe(branch), onto.Name)
	}
	l := p.Handle(verdict.NoLoop, "", branch, onto, gitstate.Commit{})
	l.Commits = span.Commits
	if len(span.MergeBases) > 1 {
		l.Problems = append(l.Problems, fmt.Sprintf("%s has more than one merge base with %s; merge or rebase onto %[2]s", describe(branch), onto.Name))
	}
	if l.Branch.Tip, err = p.Repo.Commit(branch.Tip.ID); err != nil {
		return nil, err
	}
	if l.MergeBase, err = p.Repo.Commit(span.MergeBases[0]); err != nil {
		return nil, err
	}
	own, landed, err := l.added()
	switch {
	case err != nil:
		return nil, err
	case len(own) == 0 && len(landed) > 0:
		l.Subject, l.ID = verdict.LandedLoop, landed[0]
		return l, nil
	case len(own) == 0:
		return l, l.adoptItem()
	case len(own) == 1 && len(landed) == 0:
		l.Subject, l.ID = verdict.OpenLoop, own[0]
	default:
		if err := l.unstack(own, landed); err != nil {
			return nil, err
		}
	}
	if err := l.findTarget(); err != nil {
		return nil, err
	}
	return l, l.AuditDecisions()
}

// added lists the PR loops that the branch adds, apart from and among those on its target.
func (l *Loop) added() (own, landed []record.LoopID, err error) {
	diff, err := l.Repo.DiffIn(l.MergeBase.Tree, l.Branch.Tip.Tree, l.Project.Root())
	if err != nil {
		return nil, nil, err
	}
	for _, f := range diff {
		id, ok := record.LoopAt(l.Project.Root(), f.Path)
		if !ok || id.IsItem() || f.Old != "" || f.NewMode != record.ModeFile {
			continue
		}
		if spent, err := l.Project.Has(l.Onto.Tip.Tree, id); err != nil {
			return nil, nil, err
		} else if spent {
			landed = append(landed, id)
		} else {
			own = append(own, id)
		}
	}
	return own, landed, nil
}
