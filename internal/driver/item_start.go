package driver

import (
	"context"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// StartItem begins a work item: on a new branch when this one is the target.
// It also begins the item's ledger. Starting it again adds only what is missing.
// ticket is the number of its issue, or 0.
func (p *Project) StartItem(ctx context.Context, req StartRequest, ticket int) (*View, error) {
	if ticket != 0 {
		issue, err := p.Issue(ctx, ticket)
		if err != nil {
			return nil, err
		}
		req.fromIssue(issue)
	}
	if !req.ID.IsItem() {
		return nil, fault.Usagef("%q names a PR loop; a work item's id has no /", req.ID)
	}
	l, err := p.Find(ctx, req.ID)
	if errors.Is(err, ErrNoLoop) {
		l, err = p.beginItem(ctx, req)
	}
	if err != nil {
		return nil, err
	}
	v, err := l.Load(ctx)
	if err == nil && v.Snapshot.Binding.Brief == "" {
		// The directory is another tool's, or was made by hand.
		err = l.begin(ctx, req)
		if err == nil {
			v, err = l.Load(ctx)
		}
	}
	if err != nil || len(v.Snapshot.Item.Ledger) > 0 {
		return v, err
	}
	if err := v.noteItem(ctx, record.ByCLI); err != nil {
		return nil, err
	}
	return l.Load(ctx)
}

func (p *Project) beginItem(ctx context.Context, req StartRequest) (*Loop, error) {
	// A brief that cannot be read must fail before a branch is made.
	if _, err := req.itemFiles(p.Base.Name); err != nil {
		return nil, err
	}
	current, err := p.Current(ctx)
	if err != nil {
		return nil, err
	}
	if current.ID != "" {
		return nil, fault.Heldf("this branch belongs to %s; run git switch %s first", current.ID, p.Base.Name)
	}
	branch := p.Head
	if branch.Name == p.Base.Name || !branch.IsLocal() {
		if branch, err = p.newBranch(ctx, itemBranch(req.ID), branch.Tip); err != nil {
			return nil, err
		}
	}
	l := &Loop{Project: p, ID: req.ID, Branch: branch, Onto: p.Base, Target: p.Base, MergeBase: branch.Tip}
	if err := l.begin(ctx, req); err != nil {
		return nil, err
	}
	p.Head = l.Branch
	return p.itemOn(ctx, req.ID, l.Branch)
}

// begin commits a work item's first records.
func (l *Loop) begin(ctx context.Context, req StartRequest) error {
	files, err := req.itemFiles(l.Target.Name)
	if err != nil {
		return err
	}
	return l.Drive(ctx, func() error {
		_, err := l.Record(ctx, nil, "start", files)
		return err
	})
}

func (r StartRequest) itemFiles(target string) (record.Files, error) {
	if r.Brief == nil {
		r.Brief = []byte("# " + r.ID + "\n")
	}
	files, _, err := r.Bundle(target)
	if err != nil {
		return nil, err
	}
	return files, files.Put(record.FileGraphState, &record.GraphState{Loop: r.ID, Graph: record.WorkItemLoop, Started: now()})
}

// pointAtItem makes the brief of a new PR loop name its work item's documents,
// if there is such an item, and checks the tasks that it names.
func (p *Project) pointAtItem(ctx context.Context, req *StartRequest) error {
	item, err := p.itemOn(ctx, req.ID.Item(), p.Head, p.Base)
	if item == nil && err == nil && req.ID != req.ID.Item().PRLoop() {
		if item, err = p.findItem(ctx, req.ID.Item()); errors.Is(err, ErrNoLoop) {
			return nil
		}
	}
	if err != nil || item == nil {
		return err
	}
	i := slices.IndexFunc(req.Values, func(v intake.Value) bool { return v.Field == record.FieldTasks })
	if i >= 0 {
		v, err := item.Load(ctx)
		if err == nil {
			err = item.loadOutlines(v.Snapshot.Item)
		}
		if err != nil {
			return err
		}
		if err := intake.CheckTasks(v.Snapshot.Item.Documents[record.FileTasks].Outline, req.Values[i].Text); err != nil {
			return fault.Usagef("--tasks: %w of %s/%s", err, item.Dir(), record.FileTasks)
		}
	}
	req.Values = append(req.Values, intake.Value{Field: record.FieldWorkItem, Text: string(item.ID)}, intake.Value{Field: record.FieldArtifact, Text: item.Dir() + "/"})
	return nil
}
