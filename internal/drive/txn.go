// Package drive changes a loop. A Txn owns the loop's lock and its commits, and
// TakeSteps applies what the verdict asks for, one step after another. What each
// step does is up to the handlers.
package drive

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Txn is the right to commit to one loop. It is not safe for concurrent use.
type Txn struct {
	Loop *load.Loop
	// View is the loop as it stands. Every commit replaces it.
	View *load.View

	// batch, when it is not nil, holds records that Loop's tree has and its commit still lacks.
	batch *batch
	// stepping is set inside TakeSteps, which is where commits are batched.
	stepping bool
}

// batch is records that wait to share one commit.
type batch struct {
	// parent is the branch's tip as it is committed.
	parent gitstate.Commit
	draft  *gitstate.Draft
}

// Run does work as the loop's only writer. It returns the loop as it then stands,
// even if the work failed, since some of it may be committed. The view is nil
// only if the work never began.
func Run(ctx context.Context, l *load.Loop, work func(*Txn) error) (_ *load.View, err error) {
	unlock, err := lock(ctx, l)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	t := &Txn{Loop: l}
	if err := t.Reload(ctx); err != nil {
		return nil, err
	}
	err = work(t)
	return t.View, err
}

// Detach returns a transaction whose commits move no ref and touch no file, so
// it needs no lock. `check --rerun` and the Action take their steps in one.
func Detach(v *load.View) *Txn {
	v.Loop.Detached = true
	return &Txn{Loop: v.Loop, View: v}
}

// Reload reads the loop again, and keeps the memory of the gates that this command ran.
func (t *Txn) Reload(ctx context.Context) error {
	v, err := t.Loop.Load(ctx)
	if err != nil {
		return err
	}
	if t.View != nil {
		v.Ran = t.View.Ran
	}
	t.View = v
	return nil
}

// Record commits record files, named within the loop's directory. what goes
// into the commit's subject. Files that change nothing commit nothing.
func (t *Txn) Record(ctx context.Context, what string, files record.Files) error {
	var edit gitstate.Edit
	edit.Put(t.Loop.Dir(), files)
	return t.RecordEdit(ctx, what, &edit)
}

// RecordOne is Record for a single record.
func (t *Txn) RecordOne(ctx context.Context, what, name string, r record.Record) error {
	files := record.Files{}
	if err := files.Put(name, r); err != nil {
		return err
	}
	return t.Record(ctx, what, files)
}

// RecordEdit is Record for any edit of the loop's records.
func (t *Txn) RecordEdit(ctx context.Context, what string, edit *gitstate.Edit) error {
	l, pending, before := t.Loop, t.batch, t.View
	if pending == nil {
		pending = &batch{parent: l.Branch.Tip, draft: l.Repo.Draft(l.Branch.Tip.Tree)}
	}
	if err := pending.draft.Apply(edit); err != nil {
		return err
	}
	if pending.draft.Tree == l.Branch.Tip.Tree {
		return nil
	}
	t.batch, l.Branch.Tip.Tree = pending, pending.draft.Tree
	loadErr := t.Reload(ctx)
	if loadErr == nil && t.stepping && onlyWritesDown(t.View.Step().Action) {
		return nil
	}
	if err := t.flush(ctx, what); err != nil {
		t.View = before // The view must not show records that no commit has.
		return errors.Join(loadErr, err)
	}
	return loadErr
}

// onlyWritesDown reports whether a step adds nothing to what is known, and so can share the commit of the step before it.
func onlyWritesDown(action verdict.Action) bool {
	return action == verdict.RecordAttempt || action == verdict.Summarize
}

// flush commits the batch, if there is one.
func (t *Txn) flush(ctx context.Context, what string) error {
	if t.batch == nil {
		return nil
	}
	l, draft := t.Loop, t.batch.draft
	l.Branch.Tip, t.batch = t.batch.parent, nil
	// Each of the three waits for a git process, and none needs another's result.
	var (
		wg                 sync.WaitGroup
		storeErr, admitErr error
	)
	wg.Go(func() { storeErr = draft.Store(ctx) })
	if !l.Detached {
		wg.Go(func() { admitErr = Admit(ctx, l.Project, l.Branch.Tip.Tree, draft.Tree, l.CheckedOut()) })
	}
	fold, foldErr := canFold(ctx, l)
	wg.Wait()
	if err := cmp.Or(storeErr, admitErr, foldErr); err != nil {
		return err
	}
	parent := l.Branch.Tip.ID
	if fold {
		parent = l.Branch.Tip.Parents[0]
	}
	return t.moveTo(ctx, draft.Tree, parent, Message(l.Project, l.ID, what))
}

// canFold reports whether new records may replace the tip, and so keep the
// branch short: it is our own record commit, and nobody else has it.
//
//	code---records        becomes        code---records'
func canFold(ctx context.Context, l *load.Loop) (bool, error) {
	tip := l.Branch.Tip
	if l.Detached || len(tip.Parents) != 1 || !IsRecordCommit(tip, l.ID) {
		return false, nil
	}
	parent, err := l.Repo.Commit(tip.Parents[0])
	if err != nil {
		return false, err
	}
	diff, err := l.Repo.Diff(parent.Tree, tip.Tree)
	if err != nil {
		return false, err
	}
	if len(diff.Without(l.Scope())) > 0 {
		return false, nil // The user has amended code into it.
	}
	return l.Repo.IsPrivate(ctx, l.Branch)
}

// Commit adds a commit with a tree of other content, such as a builder's work.
// Like Record, it runs none of the user's commit hooks.
func (t *Txn) Commit(ctx context.Context, tree record.ObjectID, message string) error {
	if err := t.moveTo(ctx, tree, t.Loop.Branch.Tip.ID, message); err != nil {
		return err
	}
	t.View.Ran = nil // They ran on the old content.
	return t.Reload(ctx)
}

// moveTo makes tree the loop's head, as a child of parent.
func (t *Txn) moveTo(ctx context.Context, tree, parent record.ObjectID, message string) error {
	l := t.Loop
	if l.Detached {
		c, err := l.Repo.WriteScratchCommit(ctx, tree, parent)
		if err != nil {
			return err
		}
		l.Branch.Tip = c
		return nil
	}
	c, err := l.Repo.WriteCommit(ctx, tree, []record.ObjectID{parent}, message)
	if err != nil {
		return err
	}
	if err := l.Repo.Advance(ctx, l.Branch, c, l.IsRecord); err != nil {
		return err
	}
	l.Branch.Tip = c
	return showInCheckout(ctx, l)
}
