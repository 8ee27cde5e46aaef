package start

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Item begins a work item: on a new branch when this one is the target.
// It also begins the item's ledger. Starting it again adds only what is missing.
// ticket is the number of its issue, or 0.
func Item(ctx context.Context, p *load.Project, req newloop.Request, ticket int) (*load.View, error) {
	if ticket != 0 {
		issue, err := hosted.Issue(ctx, p, ticket)
		if err != nil {
			return nil, err
		}
		req.FromIssue(issue)
	}
	if !req.ID.IsItem() {
		return nil, fault.Usagef("%q names a PR loop; a work item's id has no /", req.ID)
	}
	asked := askedFolder(p, &req)
	l, err := p.Find(ctx, req.ID)
	if errors.Is(err, load.ErrNoLoop) {
		l, err = beginItem(ctx, p, req)
	}
	if err != nil {
		return nil, err
	}
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	if v.Snapshot.Binding.Brief == "" {
		// The directory is another tool's, or was made by hand.
		if err := giveFirstRecords(ctx, l, req); err != nil {
			return nil, err
		}
		if v, err = l.Load(ctx); err != nil {
			return nil, err
		}
	}
	if dir := v.Snapshot.DocumentsDir(); asked != "" && asked != dir {
		return nil, fault.Heldf("%s has started already, with its documents in %s; to move them, set %q in %s",
			l.ID, dir, record.FieldFolder, v.Snapshot.PathOf(record.FileBriefText))
	}
	if len(v.Snapshot.Item.Ledger) == 0 {
		if err := share.ReportItem(ctx, v, record.ByCLI); err != nil {
			return nil, err
		}
		if v, err = l.Load(ctx); err != nil {
			return nil, err
		}
	}
	if f := v.Snapshot.Item.Folder; !f.IsOwn() {
		v.Notes = append(v.Notes, describeFolder(p, f)...)
	}
	return v, nil
}

// beginItem commits a new work item's first records, on a new branch if this one is the target or is not local.
func beginItem(ctx context.Context, p *load.Project, req newloop.Request) (*load.Loop, error) {
	// A brief that cannot be read must fail before a branch is made.
	if err := pointAtFolder(ctx, p, &req); err != nil {
		return nil, err
	}
	current, err := p.Current(ctx)
	if err != nil {
		return nil, err
	}
	if current.ID != "" {
		return nil, fault.Heldf("this branch belongs to %s; run git switch %s first", current.ID.Short(), p.Base.Name)
	}
	branch := p.Head
	if branch.Name == p.Base.Name || !branch.IsLocal() {
		if err := admit(ctx, p, req.ID, branch.Tip); err != nil {
			return nil, err
		}
		if branch, err = newBranch(ctx, p, load.ItemBranch(req.ID), branch.Tip); err != nil {
			return nil, err
		}
	}
	l := p.Handle(verdict.WorkItem, req.ID, branch, p.Base, branch.Tip)
	if err := giveFirstRecords(ctx, l, req); err != nil {
		return nil, err
	}
	p.Head = l.Branch
	return p.ItemOn(ctx, req.ID, l.Branch)
}

// pointAtItem makes the brief of a new PR loop name its work item's documents,
// if there is such an item, and checks the tasks that it names.
func pointAtItem(ctx context.Context, p *load.Project, req *newloop.Request) error {
	item, err := p.ItemOn(ctx, req.ID.Item(), p.Head, p.Base)
	if item == nil && err == nil && req.ID != req.ID.Item().PRLoop() {
		if item, err = p.FindItem(ctx, req.ID.Item()); errors.Is(err, load.ErrNoLoop) {
			return nil
		}
	}
	if err != nil {
		return err
	}
	if item == nil {
		return nil
	}
	tasks, err := p.TasksFile(item.Tree(), item.ID)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(req.Values, func(v intake.Value) bool { return v.Field == record.FieldTasks })
	if i >= 0 {
		v, err := item.Load(ctx)
		if err != nil {
			return err
		}
		if err := item.ReadOutlines(v.Snapshot.Item); err != nil {
			return err
		}
		if err := intake.CheckTasks(
			v.Snapshot.Item.Documents[record.FileTasks].Outline,
			req.Values[i].Text,
		); err != nil {
			return fault.Usagef("--tasks: %w of %s", err, tasks)
		}
	}
	req.Values = append(req.Values, intake.Value{Field: record.FieldWorkItem, Text: string(item.ID)},
		intake.Value{Field: record.FieldArtifact, Text: path.Dir(tasks) + "/"})
	return nil
}

// giveFirstRecords commits a work item's brief and its graph-state.json.
func giveFirstRecords(ctx context.Context, l *load.Loop, req newloop.Request) error {
	files, err := req.ItemFiles(l.Target.Name)
	if err != nil {
		return err
	}
	_, err = drive.Begin(ctx, l, files)
	return err
}
