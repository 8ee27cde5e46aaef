// Package restack moves a loop onto the commit that it must be built on.
package restack

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/load/replays"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Run moves the loop's commits onto footing, as a rebase would, puts files
// in its bundle, and returns the loop as it then is. The branch moves once or
// not at all. On a conflict the loop is held; but with rebuild, a change that
// only a builder wrote is dropped, so that the builder makes it again.
//
//	base---c1---c2               before
//	    \
//	     footing---c1'---c2'---r   after
//
// r is there only if the copies do not give the whole result: it holds files, and any commit that did not apply alone.
func Run(
	ctx context.Context, l *load.Loop, footing gitstate.Commit, files record.Files, rebuild bool,
) (*load.Loop, error) {
	return move{footing: footing, files: files, rebuild: rebuild}.apply(ctx, l)
}

// Flatten is Run for a branch that must end with no merge in it, even if it is on footing already.
func Flatten(ctx context.Context, l *load.Loop, footing gitstate.Commit) (*load.Loop, error) {
	return move{footing: footing, flatten: true}.apply(ctx, l)
}

// move is one restack.
type move struct {
	footing          gitstate.Commit
	files            record.Files
	rebuild, flatten bool
}

func (m move) apply(ctx context.Context, l *load.Loop) (moved *load.Loop, err error) {
	_, err = drive.Run(ctx, l, func(t *drive.Txn) error {
		if m.footing.ID != l.MergeBase.ID {
			if err := RequireOwnTarget(t.View); err != nil {
				return err
			}
		}
		// A rewrite must not make a deleted decision disappear from history.
		audit := *l
		audit.Problems = nil
		if err := audit.AuditDecisions(); err != nil {
			return err
		}
		if len(audit.Problems) > 0 {
			return fault.Heldf("%s", audit.Problems[0])
		}
		branch := l.Branch
		if branch.Tip, err = m.write(ctx, t.View); err != nil {
			return err
		}
		if moved, err = l.Project.LoopOn(ctx, branch, l.Onto); err != nil {
			return err
		}
		moved.Outside.Attested = l.Outside.Attested
		return l.Repo.Advance(ctx, l.Branch, branch.Tip, l.IsRecord)
	})
	return moved, err
}

// write stores the loop's commits on the footing and returns their tip. It moves no ref.
func (m move) write(ctx context.Context, v *load.View) (gitstate.Commit, error) {
	l, s, tip := v.Loop, v.Snapshot, v.Loop.Branch.Tip
	footing, files := m.footing, m.files
	commits, err := l.Repo.OwnCommits(ctx, l.MergeBase.ID, tip.ID)
	if err != nil {
		return tip, err
	}
	tree, change, err := applyChange(ctx, l, footing)
	conflict, conflicts := errors.AsType[*gitstate.ConflictError](err)
	if err != nil && !conflicts {
		return tip, err
	}
	altered := change.Digest() != s.Binding.Change
	// With other lines merged in, a change that was sent back would pass for a new one.
	unfit := conflicts || altered && (v.State() == record.IterateDo || v.State() == record.Planned)
	if unfit && m.rebuild && s.Runner(record.Builder).Unattended() {
		built, err := onlyBuilt(ctx, v, commits)
		if err != nil {
			return tip, err
		}
		if built {
			return withoutChange(ctx, v, footing, files)
		}
	}
	if conflicts {
		return tip, fault.Heldf(
			"it conflicts with what it must be built on, in %s; resolve that with git rebase --onto %s %s %s",
			phrase.List(conflict.Files), footing.ID.Short(), l.MergeBase.ID.Short(), phrase.ShellWord(l.Branch.Name))
	}
	if l.Subject != verdict.WorkItem {
		if tree, err = withRecords(ctx, v, footing, tree, change, files); err != nil {
			return tip, err
		}
	}
	if footing.ID != l.MergeBase.ID || m.flatten && !isLinear(l, commits) {
		if tip, err = replay(ctx, l, footing, commits, v.Records[record.FileGraphState]); err != nil {
			return tip, err
		}
	}
	if tip.Tree == tree {
		return tip, nil
	}
	code, err := drive.CodeBetween(l, tip.Tree, tree)
	if err != nil {
		return tip, err
	}
	message := drive.Message(l.Project, l.ID, "restack")
	if len(code) > 0 {
		message = l.Project.Config.Commits.Subject("Restack the change of "+l.ID.Short()) + "\n"
	}
	return l.Repo.WriteCommit(ctx, tree, []record.ObjectID{tip.ID}, message)
}

// applyChange returns footing's tree with the whole loop merged in, and the loop's change as measured from footing.
func applyChange(ctx context.Context, l *load.Loop, footing gitstate.Commit) (record.ObjectID, record.Change, error) {
	tree, err := l.Repo.Overlay(ctx, footing, gitstate.Layer{From: l.MergeBase.Tree, To: l.Branch.Tip.Tree})
	if err != nil {
		return "", nil, err
	}
	diff, err := l.Repo.Diff(footing.Tree, tree)
	if err != nil {
		return "", nil, err
	}
	return tree, diff.Without(l.Scope()), nil
}

// withRecords returns tree with files in the loop's bundle. If git's merge is not a replay by our rule, reviews
// and decisions lapse, but the attempt follows the change, since that says only who wrote it.
func withRecords(
	ctx context.Context, v *load.View, footing gitstate.Commit, tree record.ObjectID, change record.Change,
	files record.Files,
) (record.ObjectID, error) {
	l, s := v.Loop, v.Snapshot
	var edit gitstate.Edit
	edit.Put(l.Dir(), files)
	after := *s
	after.Change, after.Binding.Change = change, change.Digest()
	replayed, err := replays.Of(ctx, l.Repo, &after, footing)
	if err != nil {
		return "", err
	}
	after.Replayed = replayed
	if a := s.Bundle.Attempt; a != nil && s.IsChange(a.Change) && !after.IsChange(a.Change) {
		attempt, moved := *a, record.Files{}
		attempt.Change, attempt.Files = change.Digest(), change
		if err := moved.Put(record.FileAttempt, &attempt); err != nil {
			return "", err
		}
		edit.Put(l.Dir(), moved)
	}
	return l.Repo.WriteTree(ctx, tree, &edit)
}

// withoutChange returns a commit on footing with the loop's records and none of its change.
func withoutChange(
	ctx context.Context, v *load.View, footing gitstate.Commit, files record.Files,
) (gitstate.Commit, error) {
	l := v.Loop
	l.Project.Tell(load.Event{Loop: l.ID, Text: l.ID.Short() + " does not fit its new base, so it is built again"})
	var records gitstate.Edit
	records.Apply(
		slices.DeleteFunc(slices.Clone(v.Snapshot.Diff), func(f record.FileChange) bool { return !l.IsRecord(f.Path) }),
	)
	records.Put(l.Dir(), files)
	tree, err := l.Repo.WriteTree(ctx, footing.Tree, &records)
	if err != nil {
		return gitstate.Commit{}, err
	}
	message := drive.Message(l.Project, l.ID, "start again")
	return l.Repo.WriteCommit(ctx, tree, []record.ObjectID{footing.ID}, message)
}

// replay copies commits onto footing, up to one that does not apply alone. The
// first copy starts the loop, because a stacked change is measured from there.
func replay(
	ctx context.Context, l *load.Loop, footing gitstate.Commit, commits []gitstate.Commit, started record.ObjectID,
) (tip gitstate.Commit, err error) {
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
		}
		if err != nil {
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

// StandsOn reports whether the loop is built on footing, or on an earlier
// commit of it that has the same code and the same loops.
func StandsOn(ctx context.Context, l *load.Loop, footing gitstate.Commit) (bool, error) {
	if l.MergeBase.ID == footing.ID || len(l.Problems) > 0 {
		return l.MergeBase.ID == footing.ID, nil
	}
	diff, err := l.Repo.Diff(l.MergeBase.Tree, footing.Tree)
	if err != nil {
		return false, err
	}
	isCodeOrLoop := func(f record.FileChange) bool {
		return !record.IsAnyRecord(l.Project.Root(), f.Path) || path.Base(f.Path) == record.FileGraphState
	}
	if slices.ContainsFunc(diff, isCodeOrLoop) {
		return false, nil
	}
	stray, err := l.Repo.OwnCommits(ctx, footing.ID, l.MergeBase.ID)
	if err != nil {
		return false, err
	}
	return len(stray) == 0, nil
}
