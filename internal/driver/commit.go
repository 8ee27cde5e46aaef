package driver

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Trailer marks a commit that holds only a loop's records.
const Trailer = "Pdca-Loop: "

// Drive runs work as the loop's only driver. It first finishes any commit that
// a killed driver left half made. Calls may nest.
func (l *Loop) Drive(ctx context.Context, work func() error) (err error) {
	if l.detached || l.locked {
		return work()
	}
	if l.Imported {
		return l.whyTaken(ctx)
	}
	if l.Landed {
		return fault.Heldf("%s has landed, so its records are history; begin a new loop with git pdca start NAME", l.ID)
	}
	if err := l.itemWritable(); err != nil {
		return err
	}
	if name := l.Repo.Rebasing(); name != "" && (name == l.Branch.Name || l.Branch.Name == "") {
		return fault.Heldf("a rebase of %s is under way; finish it with git rebase --continue or --abort", name)
	}
	if !l.Branch.IsLocal() {
		if l.Pull != nil || l.reported {
			return l.elsewhere()
		}
		if l.Branch.Name == "" {
			create := "-c "
			if _, err := l.Repo.FindBranch(l.ID.Branch(), gitstate.Heads); err == nil {
				create = ""
			}
			return fault.Heldf("HEAD is detached, and records need a branch; run git switch %s%s", create, l.ID.Branch())
		}
		return fault.Heldf("%s is only on origin; run git switch %s", l.ID, l.Branch.Name)
	}
	unlock, err := l.Repo.Lock(l.ID)
	if err != nil {
		return err
	}
	defer func() { l.locked, err = false, errors.Join(err, unlock()) }()
	branch, err := l.Repo.Recover(ctx, l.Branch, l.IsRecord)
	if err != nil {
		return err
	}
	if branch.Tip.ID != l.Branch.Tip.ID {
		moved, err := l.LoopOn(ctx, branch, l.Onto)
		if err != nil {
			return err
		}
		if moved.ID != l.ID || moved.Landed {
			return fault.Heldf("%w", gitstate.ErrMoved)
		}
		moved.Pull, moved.Attested, moved.Resolved = l.Pull, l.Attested, l.Resolved
		*l = *moved
	}
	l.locked = true
	return work()
}

// IsRecord reports whether a file is one that a commit of ours never overwrites once the user has edited it.
func (l *Loop) IsRecord(file string) bool {
	return l.scope().IsRecord(file, record.ModeFile) || l.isItemFile(file)
}

// Record commits record files, named within the loop's directory, and returns
// the loop as it then stands. What changes nothing commits nothing. The caller
// is inside Drive.
func (l *Loop) Record(ctx context.Context, v *View, what string, files record.Files) (*View, error) {
	var edit gitstate.Edit
	edit.Put(l.Dir(), files)
	return l.recordEdit(ctx, v, what, &edit)
}

// unsaved is records that the Tip's tree has and its commit lacks.
type unsaved struct {
	// tip is the Tip as it was committed.
	tip   gitstate.Commit
	draft *gitstate.Draft
}

func (l *Loop) recordEdit(ctx context.Context, v *View, what string, edit *gitstate.Edit) (*View, error) {
	records := l.unsaved
	if records == nil {
		records = &unsaved{tip: l.Branch.Tip, draft: l.Repo.Draft(l.Branch.Tip.Tree)}
	}
	if err := records.draft.Apply(edit); err != nil {
		return nil, err
	}
	if records.draft.Tree == l.Branch.Tip.Tree {
		return v, nil
	}
	l.unsaved, l.Branch.Tip.Tree = records, records.draft.Tree
	after, err := l.Load(ctx)
	if err == nil && v != nil {
		after.Ran = v.Ran
	}
	// The steps that only write down what is known share the commit of the step before them.
	if err == nil && l.running && (after.Step.Action == verdict.RecordAttempt || after.Step.Action == verdict.Summarize) {
		return after, nil
	}
	if err = errors.Join(err, l.save(ctx, what)); err != nil {
		return nil, err
	}
	return after, nil
}

// save commits the unsaved records.
func (l *Loop) save(ctx context.Context, what string) error {
	if l.unsaved == nil {
		return nil
	}
	draft := l.unsaved.draft
	l.Branch.Tip, l.unsaved = l.unsaved.tip, nil
	if err := draft.Store(ctx); err != nil {
		return err
	}
	parent := l.Branch.Tip.ID
	if fold, err := l.canFold(ctx); err != nil {
		return err
	} else if fold {
		parent = l.Branch.Tip.Parents[0]
	}
	return l.Commit(ctx, draft.Tree, parent, RecordMessage(l.ID, what))
}

// canFold reports whether the tip is our own record commit and nobody else has it.
func (l *Loop) canFold(ctx context.Context) (bool, error) {
	tip := l.Branch.Tip
	if l.detached || len(tip.Parents) != 1 || !isRecordCommit(tip, l.ID) {
		return false, nil
	}
	parent, err := l.Repo.Commit(tip.Parents[0])
	if err != nil {
		return false, err
	}
	// The user may have amended code into it.
	if diff, err := l.Repo.Diff(parent.Tree, tip.Tree); err != nil || len(diff.Without(l.scope())) > 0 {
		return false, err
	}
	return l.Repo.IsPrivate(ctx, l.Branch)
}

// Commit makes tree the loop's head, as a child of parent. It runs none of the
// user's commit hooks. The caller is inside Drive.
func (l *Loop) Commit(ctx context.Context, tree, parent record.ObjectID, message string) error {
	if l.detached {
		c, err := l.Repo.WriteScratchCommit(ctx, tree, parent)
		if err == nil {
			l.Branch.Tip = c
		}
		return err
	}
	if !l.locked {
		return fmt.Errorf("commit to %s without its lock", l.ID)
	}
	c, err := l.Repo.WriteCommit(ctx, tree, []record.ObjectID{parent}, message)
	if err != nil {
		return err
	}
	if err := l.Repo.Advance(ctx, l.Branch, c, l.IsRecord); err != nil {
		return err
	}
	l.Branch.Tip = c
	return nil
}

// RecordMessage is the message of a commit that holds only a loop's records.
func RecordMessage(id record.LoopID, what string) string {
	return fmt.Sprintf("pdca(%s): %s\n\n%s%s\n", id.Short(), what, Trailer, id)
}

func isRecordCommit(c gitstate.Commit, id record.LoopID) bool {
	return strings.HasSuffix(c.Message, "\n"+Trailer+string(id)+"\n")
}
