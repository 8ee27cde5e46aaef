package driver

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Reopen returns the project as it stands now that its branches may have moved.
func (p *Project) Reopen() (*Project, error) {
	return Open(p.Repo, Options{Base: p.Base.Label(), Program: p.program, Progress: p.progress, Connector: p.connector})
}

// Fork returns a project at the same commits, whose Config the caller may replace.
func (p *Project) Fork() *Project {
	return &Project{Repo: p.Repo, Head: p.Head, Default: p.Default, Base: p.Base, Policy: p.Policy, Documents: p.Documents, program: p.program, progress: p.progress, connector: p.connector}
}

// Telling returns a Fork whose news of gates and roles passes through edit.
func (p *Project) Telling(edit func(*Event)) *Project {
	fork := p.Fork()
	fork.progress = func(e Event) {
		if e.Task != "" {
			edit(&e)
		}
		p.Tell(e)
	}
	return fork
}

// Plant begins a loop on a new branch at the base's tip, or at a commit on top of
// it, and checks nothing out. If change is set, it is the loop's second commit.
// The branch appears whole.
func (p *Project) Plant(ctx context.Context, id record.LoopID, at gitstate.Commit, files record.Files, change ...Planted) (*Loop, error) {
	var edit gitstate.Edit
	edit.Put(id.Dir(p.Root()), files)
	tree, err := p.Repo.WriteTree(ctx, at.Tree, &edit)
	if err != nil {
		return nil, err
	}
	tip, err := p.Repo.WriteCommit(ctx, tree, []record.ObjectID{at.ID}, RecordMessage(id, "start"))
	for _, c := range change {
		if err == nil {
			tree, err = p.Repo.Overlay(ctx, tip, c.Layer)
		}
		if err == nil {
			tip, err = p.Repo.WriteCommit(ctx, tree, []record.ObjectID{tip.ID}, c.Message)
		}
	}
	if err != nil {
		return nil, err
	}
	branch := gitstate.Branch{Name: id.Branch(), Ref: gitstate.Heads + id.Branch(), Tip: tip}
	if _, err := p.Repo.FindBranch(branch.Name, gitstate.Heads); err == nil {
		return nil, fault.Heldf("the branch %s exists and is not %s's; rename or delete it", branch.Name, id)
	}
	if err := p.Repo.UpdateRef(ctx, branch.Ref, "", tip.ID, "start "+string(id)); err != nil {
		return nil, err
	}
	// All that LoopOn would ask git is known.
	l := &Loop{Project: p, ID: id, Branch: branch, Onto: p.Base, Target: p.Base, MergeBase: at, commits: []record.ObjectID{tip.ID}}
	if l.Branch.Tip, err = p.Repo.Commit(tip.ID); err != nil {
		return nil, err
	}
	l.Under, _, err = p.unlandedIn(p.Base.Tip.Tree, at.Tree)
	return l, err
}

// Planted is a commit that a new loop starts with.
type Planted struct {
	gitstate.Layer
	Message string
}

// NeedsRestack reports whether something is wrong with the history below the loop.
func (l *Loop) NeedsRestack() bool { return len(l.problems) > 0 }

// StandsOn reports whether the loop is built on footing, or on an earlier
// commit of it that has the same code and the same loops.
func (l *Loop) StandsOn(ctx context.Context, footing gitstate.Commit) (bool, error) {
	if l.MergeBase.ID == footing.ID || len(l.problems) > 0 {
		return l.MergeBase.ID == footing.ID, nil
	}
	diff, err := l.Repo.Diff(l.MergeBase.Tree, footing.Tree)
	if err != nil || slices.ContainsFunc(diff, func(f record.FileChange) bool {
		return !record.IsAnyRecord(l.Root(), f.Path) || path.Base(f.Path) == record.FileGraphState
	}) {
		return false, err
	}
	stray, err := l.Repo.OwnCommits(ctx, footing.ID, l.MergeBase.ID)
	return len(stray) == 0, err
}

// Restack moves the loop's commits onto footing, as a rebase would, puts files
// in its bundle, and returns the loop as it then is. The branch moves once or
// not at all. On a conflict the loop is held; but with rebuild, a change that
// only a builder wrote is dropped, so that the builder makes it again.
func (l *Loop) Restack(ctx context.Context, footing gitstate.Commit, files record.Files, rebuild bool) (moved *Loop, err error) {
	err = l.Drive(ctx, func() error {
		// A rewrite must not make a deleted decision disappear from history.
		audit := &Loop{Project: l.Project, ID: l.ID, Branch: l.Branch, commits: l.commits}
		if err := audit.auditDecisions(); err != nil {
			return err
		} else if len(audit.problems) > 0 {
			return fault.Heldf("%s", audit.problems[0])
		}
		v, err := l.Load(ctx)
		if err != nil {
			return err
		}
		branch := l.Branch
		if branch.Tip, err = v.restacked(ctx, footing, files, rebuild); err != nil {
			return err
		}
		if moved, err = l.LoopOn(ctx, branch, l.Onto); err != nil {
			return err
		}
		moved.Attested = l.Attested
		return l.Repo.Advance(ctx, l.Branch, branch.Tip, l.IsRecord)
	})
	return moved, err
}

func (v *View) restacked(ctx context.Context, footing gitstate.Commit, files record.Files, rebuild bool) (gitstate.Commit, error) {
	l, s, tip := v.Loop, v.Snapshot, v.Loop.Branch.Tip
	commits, err := l.Repo.OwnCommits(ctx, l.MergeBase.ID, tip.ID)
	if err != nil {
		return tip, err
	}
	var diff record.Change
	tree, err := l.Repo.Overlay(ctx, footing, gitstate.Layer{From: l.MergeBase.Tree, To: tip.Tree})
	conflict, conflicts := errors.AsType[*gitstate.ConflictError](err)
	if err == nil {
		diff, err = l.Repo.Diff(footing.Tree, tree)
	}
	if err != nil && !conflicts {
		return tip, err
	}
	change := diff.Without(l.scope())
	merged := change.Digest() != s.Binding.Change
	// With other lines merged in, a change that was sent back would pass for a new one.
	if conflicts || merged && (v.State == record.IterateDo || v.State == record.Planned) {
		if built, err := v.onlyBuilt(commits); err != nil {
			return tip, err
		} else if built && rebuild && s.Runner(record.Builder).Unattended() {
			return v.emptied(ctx, footing, files)
		}
	}
	if conflicts {
		return tip, fault.Heldf("it conflicts with what it must be built on, in %s; resolve that with git rebase --onto %s %s %s",
			verdict.List(conflict.Files), footing.ID.Short(), l.MergeBase.ID.Short(), verdict.ShellWord(l.Branch.Name))
	}
	var edit gitstate.Edit
	edit.Put(l.Dir(), files)
	// The attempt says only who wrote the change, so it follows. Reviews and decisions lapse.
	if a := s.Bundle.Attempt; merged && a != nil && a.Change == s.Binding.Change {
		attempt, moved := *a, record.Files{}
		attempt.Change, attempt.Files = change.Digest(), change
		if err := moved.Put(record.FileAttempt, &attempt); err != nil {
			return tip, err
		}
		edit.Put(l.Dir(), moved)
	}
	if tree, err = l.Repo.WriteTree(ctx, tree, &edit); err == nil && footing.ID != l.MergeBase.ID {
		tip, err = l.replay(ctx, footing, commits, v.Records[record.FileGraphState])
	}
	if err != nil || tip.Tree == tree {
		return tip, err
	}
	return l.Repo.WriteCommit(ctx, tree, []record.ObjectID{tip.ID}, RecordMessage(l.ID, "restack"))
}

// emptied returns a commit on footing with the loop's records and none of its change.
func (v *View) emptied(ctx context.Context, footing gitstate.Commit, files record.Files) (gitstate.Commit, error) {
	l := v.Loop
	l.Tell(Event{Loop: l.ID, Text: l.ID.Short() + " does not fit its new base, so it is built again"})
	var records gitstate.Edit
	records.Apply(slices.DeleteFunc(slices.Clone(v.Snapshot.Diff), func(f record.FileChange) bool { return !l.IsRecord(f.Path) }))
	records.Put(l.Dir(), files)
	tree, err := l.Repo.WriteTree(ctx, footing.Tree, &records)
	if err != nil {
		return gitstate.Commit{}, err
	}
	return l.Repo.WriteCommit(ctx, tree, []record.ObjectID{footing.ID}, RecordMessage(l.ID, "start again"))
}

// replay copies commits onto footing, up to one that does not apply alone. The
// first copy starts the loop, because a stacked change is measured from there.
func (l *Loop) replay(ctx context.Context, footing gitstate.Commit, commits []gitstate.Commit, started record.ObjectID) (tip gitstate.Commit, err error) {
	var start gitstate.Edit
	start.Set(l.Dir()+"/"+record.FileGraphState, gitstate.Entry{Mode: record.ModeFile, ID: started})
	onto := footing
	if onto.Tree, err = l.Repo.WriteTree(ctx, footing.Tree, &start); err != nil {
		return footing, err
	}
	for tip = footing; len(commits) > 0 && len(commits[0].Parents) > 0; commits = commits[1:] {
		parent, err := l.Repo.Commit(commits[0].Parents[0])
		if err != nil {
			return tip, err
		}
		tree, err := l.Repo.Overlay(ctx, onto, gitstate.Layer{From: parent.Tree, To: commits[0].Tree})
		if _, conflict := errors.AsType[*gitstate.ConflictError](err); conflict {
			break
		} else if err != nil {
			return tip, err
		}
		if tree != tip.Tree {
			if tip, err = l.Repo.Recommit(ctx, commits[0], tree, tip.ID); err != nil {
				return tip, err
			}
			onto = tip
		}
	}
	return tip, nil
}

// onlyBuilt reports whether no person wrote any of the change: it is one that
// was recorded, and every commit with code in it records a runner's attempt.
func (v *View) onlyBuilt(commits []gitstate.Commit) (bool, error) {
	l, b, change := v.Loop, v.Snapshot.Bundle, v.Snapshot.Binding.Change
	if (b.Attempt == nil || b.Attempt.Change != change) && !slices.ContainsFunc(b.Iterations, func(c *record.CarryForward) bool { return c.Change == change }) {
		return false, nil
	}
	for _, c := range commits {
		if len(c.Parents) == 0 {
			return false, nil
		}
		parent, err := l.Repo.Commit(c.Parents[0])
		if err != nil {
			return false, err
		}
		diff, err := l.Repo.Diff(parent.Tree, c.Tree)
		if err != nil {
			return false, err
		}
		if len(diff.Without(l.scope())) == 0 {
			continue
		}
		i := slices.IndexFunc(diff, func(f record.FileChange) bool { return f.Path == l.Dir()+"/"+record.FileAttempt && f.New != "" })
		if i < 0 {
			return false, nil
		}
		data, err := l.Repo.Blob(diff[i].New, record.MaxSize)
		var attempt record.Attempt
		if err != nil || record.Decode(data, &attempt) != nil || !attempt.Runner.Unattended() {
			return false, err
		}
	}
	return b.Attempt == nil || b.Attempt.Runner.Unattended(), nil
}
