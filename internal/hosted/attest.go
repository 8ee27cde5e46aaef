package hosted

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Attest reads the reviews and commands on a loop's pull request, and gives the
// loop the decisions that verdict makes of them.
func Attest(ctx context.Context, l *load.Loop) error {
	pull, rules := l.Pull, l.Project.Config.GitHub
	t, err := readThread(ctx, pull.Forge, rules, pull.Number, pull.Pull)
	if err != nil {
		return err
	}
	pull.Comments, pull.Permissions = t.all, t.Permissions
	l.Outside.Attested, l.Outside.Notes = nil, nil
	if l.Subject == verdict.WorkItem {
		return attestItem(ctx, l, &t)
	}
	if l.Subject != verdict.OpenLoop {
		return nil
	}
	v, err := l.Load(ctx)
	if err != nil {
		return err
	}
	w := witness{
		view:   v,
		shifts: sync.OnceValues(func() (forge.Shifts, error) { return pull.Forge.Shifts(ctx, pull.Number) }),
		runs:   sync.OnceValues(func() ([]forge.Run, error) { return pushRuns(ctx, pull) }),
	}
	statements, ignored := t.Statements(rules)
	witnessed := make([]verdict.Witnessed, len(statements))
	for i, st := range statements {
		if witnessed[i], err = w.examine(ctx, st); err != nil {
			return err
		}
	}
	attested, notes := verdict.Attest(v.Snapshot, witnessed)
	l.Outside.Asked, l.Outside.Attested, l.Outside.Notes = true, attested, slices.Concat(notes, ignored)
	return nil
}

// witness finds out how a pull request stood when a statement was made.
type witness struct {
	view   *load.View
	shifts func() (forge.Shifts, error)
	runs   func() ([]forge.Run, error)
}

// examine reads the facts that verdict needs about a statement, and no more.
func (w witness) examine(ctx context.Context, st verdict.Statement) (seen verdict.Witnessed, err error) {
	seen.Statement = st
	if len(st.Names) > 0 {
		if seen.Failures, err = failuresWhenCounted(ctx, w.view.Loop, st); err != nil {
			return seen, err
		}
	}
	if !seen.NeedsContent(w.view.Snapshot) {
		return seen, nil
	}
	commit, err := w.commitOf(st)
	if err != nil {
		return seen, err
	}
	if seen.Then, err = w.contentAt(ctx, commit); err != nil {
		return seen, err
	}
	if seen.NeedsShifts() {
		shifts, err := w.shifts()
		if err != nil {
			return seen, err
		}
		seen.Shifts = &shifts
	}
	if seen.NeedsStatuses() {
		seen.Statuses, err = w.view.Loop.Pull.Forge.Statuses(ctx, commit)
	}
	return seen, err
}

// contentAt returns what the loop was at a commit, or nil if that is gone or had no such loop.
func (w witness) contentAt(ctx context.Context, commit record.ObjectID) (*verdict.Content, error) {
	l := w.view.Loop
	if commit == l.Pull.Judged {
		return &verdict.Content{Binding: w.view.Snapshot.Binding, Described: l.Pull.Described}, nil
	}
	then, err := loopAt(ctx, l.Project, commit, l.Onto)
	if then == nil {
		return nil, err
	}
	tree := then.Branch.Tip.Tree
	diff, err := l.Repo.Diff(then.MergeBase.Tree, tree)
	if err != nil {
		return nil, err
	}
	brief, err := l.Repo.Lookup(tree, l.Dir()+"/"+record.FileBriefText)
	if err != nil {
		return nil, err
	}
	content := &verdict.Content{Files: diff.Without(l.Scope())}
	content.Change, content.Brief = content.Files.Digest(), brief.ID
	// The description was the brief until `start --pr` committed it.
	req := describedLoop(l)
	content.Described = l.Pull.Described || brief.ID == "" && l.ID == req.ID
	if content.Described {
		// One that is no brief now matches nothing.
		files, _, _ := req.Bundle(l.Onto.Name)
		content.Brief = gitstate.BlobID(files[record.FileBriefText])
	}
	return content, nil
}

// loopAt returns the handle on a commit that was reviewed, or nil if it is gone or cannot be read as a branch.
func loopAt(ctx context.Context, p *load.Project, commit record.ObjectID, onto gitstate.Branch) (*load.Loop, error) {
	tip, err := p.Fetched(ctx, commit)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	l, err := p.LoopOn(ctx, gitstate.Branch{Tip: tip}, onto)
	if errors.Is(err, gitstate.ErrNotFound) || fault.KindOf(err) == fault.Held {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return l, nil
}
