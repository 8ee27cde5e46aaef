package delegate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/runner"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// exhibit is the loop's change as the given roles may see it.
func exhibit(ctx context.Context, v *load.View, viewers ...record.Role) (*runner.Exhibit, error) {
	l := v.Loop
	documents, err := v.LentDocuments(ctx)
	if err != nil {
		return nil, err
	}
	subject := runner.Subject{
		Root:      l.Project.Root(),
		Item:      l.ID.Item(),
		Base:      l.MergeBase.Tree,
		Change:    v.Snapshot.Change,
		Documents: documents,
		Policy:    l.Project.PolicyTree,
	}
	if l.Subject == verdict.WorkItem {
		if subject.Base, subject.Change, err = itemChange(ctx, v); err != nil {
			return nil, err
		}
	}
	for _, role := range viewers {
		subject.Argvs = append(subject.Argvs, v.RoleBinding(role).Argv)
	}
	return runner.NewExhibit(ctx, l.Repo, subject)
}

// itemChange returns the item's code in this repository as one change, for reviewers.
func itemChange(ctx context.Context, v *load.View) (base record.ObjectID, change record.Change, err error) {
	l := v.Loop
	if !verdict.GraphOf(v.Snapshot.Graph).Before(verdict.NodeImplementation, v.Node()) {
		return l.Branch.Tip.Tree, nil, nil
	}
	together, clash, err := l.Combine(ctx, v.Snapshot.Item, "")
	if err != nil {
		return "", nil, err
	}
	if clash != "" {
		return "", nil, fault.Heldf("there is no one tree to review: %s", clash)
	}
	var files record.Change
	for _, inner := range load.LoopsIn(v.Snapshot.Item, "") {
		attempt, err := attemptOf(together, inner.ID)
		if err != nil {
			return "", nil, err
		}
		files = append(files, attempt...)
	}
	// Each file goes back to the version that no loop of the item wrote.
	written := map[record.FileChange]bool{}
	for _, f := range files {
		written[record.FileChange{Path: f.Path, New: f.New}] = true
	}
	var undo gitstate.Edit
	for _, f := range files {
		if !written[record.FileChange{Path: f.Path, New: f.Old}] && !strings.HasPrefix(f.Path, l.Project.Root()+"/") {
			undo.Set(f.Path, gitstate.Entry{Mode: f.OldMode, ID: f.Old})
		}
	}
	if base, err = l.Repo.WriteTree(ctx, together.Branch.Tip.Tree, &undo); err != nil {
		return "", nil, err
	}
	change, err = l.Repo.Diff(base, together.Branch.Tip.Tree)
	return base, change, err
}

// attemptOf returns the files that an inner loop's last report or its bundle says it changed.
func attemptOf(l *load.Loop, id record.LoopID) (record.Change, error) {
	tree, file := l.Branch.Tip.Tree, id.Dir(l.Project.Root())+"/"+record.FileAttempt
	report, err := l.Project.Standing(id)
	if err != nil {
		return nil, err
	}
	if report != nil && (report.Merge != nil || report.Accepted) {
		tree, file = report.Tree, record.FileAttempt
	}
	var attempt record.Attempt
	data, err := l.Repo.ReadFile(tree, file, record.MaxSize)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil, nil // It was merged before any attempt was recorded; its code is in the tree all the same.
	}
	if err != nil {
		return nil, err
	}
	if err := record.Decode(data, &attempt); err != nil {
		return nil, fmt.Errorf("read the attempt of %s: %w", id.Short(), err)
	}
	return attempt.Files, nil

}
