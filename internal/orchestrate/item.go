package orchestrate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// openTasks is openPlan for whoever acts on the tasks. If the slug is a work item's, they are read from its tasks.md.
func openTasks(
	ctx context.Context, p *load.Project, checkout, slug string, journaled map[string]string,
) (*planFile, error) {
	f, noPlan := openPlan(p, checkout, slug, journaled)
	if noPlan != nil && !errors.Is(noPlan, ErrNoPlan) {
		return nil, noPlan
	}
	if err := f.findItem(ctx, p); err != nil {
		return nil, err
	}
	return f.withItemsTasks(p, noPlan)
}

// withItemsTasks takes the tasks from the item's tasks.md, if that is where they are. noPlan is openPlan's error.
func (f *planFile) withItemsTasks(p *load.Project, noPlan error) (*planFile, error) {
	slug, tree := f.slug, f.tree
	if f.item != nil {
		tree = f.item.Tree()
	}
	document, err := p.TasksFile(tree, record.LoopID(slug))
	if err != nil {
		return nil, err
	}
	elsewhere := func(t record.PlanTask) bool { return t.Document != document }
	if noPlan == nil && (f.schema() != "" || f.item == nil || slices.ContainsFunc(f.Tasks, elsewhere)) {
		return f, nil
	}
	text, err := f.read(document, record.MaxDocumentSize)
	switch {
	case errors.Is(err, fs.ErrNotExist) && noPlan != nil && f.item != nil:
		return f, fault.Usagef("%w: %s has no %s yet; see git pdca next %s", ErrNoPlan, slug, record.FileTasks, slug)
	case errors.Is(err, fs.ErrNotExist):
		return f, noPlan
	case err != nil:
		return nil, err
	}
	return f, f.takeTasks(p, document, text)
}

// findItem looks for the work item that the plan is named for.
func (f *planFile) findItem(ctx context.Context, p *load.Project) error {
	item, err := p.FindItem(ctx, record.LoopID(f.slug))
	onTask := err == nil && item.Visit != nil && item.Visit.Host != ""
	if onTask {
		// A loop's branch has the documents only as they were when it began.
		fromBase := p.Fork()
		fromBase.Head = p.Base
		item, err = fromBase.FindItem(ctx, item.ID)
	}
	if errors.Is(err, load.ErrNoLoop) {
		return nil
	}
	if err != nil {
		return err
	}
	f.item, f.itemAway = item, item.Branch.Tip.ID != p.Head.Tip.ID
	f.committed, err = item.Documents()
	return err
}

// takeTasks makes the plan what `plan emit` would write from a document, and writes nothing.
func (f *planFile) takeTasks(p *load.Project, document string, text []byte) error {
	tasks, err := intake.PlanTasks(document, text)
	if err != nil {
		return fmt.Errorf("%s: %w", document, err)
	}
	// The plan's other records are kept, and so are their faults, but it need not have a task of its own.
	if len(f.Tasks) > 0 && len(f.faults) > 0 {
		return nil
	}
	// A plan that was written without dependencies keeps the strict waves that its loops were built in.
	if len(f.Tasks) > 0 && !slices.ContainsFunc(f.Tasks, func(t record.PlanTask) bool { return t.DependsOn != nil }) {
		for i := range tasks {
			tasks[i].DependsOn = nil
		}
	}
	meta := record.PlanMeta{Slug: f.slug, Base: f.Base, Gate0: cmp.Or(f.Gate0, record.Gate0Strict), Preset: f.Preset}
	if f.item != nil {
		meta.Base = cmp.Or(meta.Base, f.item.Target.Name)
	}
	meta.Base, meta.Preset = cmp.Or(meta.Base, p.Default.Name), cmp.Or(meta.Preset, p.Config.Driver.Preset)
	lines, err := f.rewritten(meta, tasks)
	if err != nil {
		return err
	}
	f.lines, err = intake.PlanLines(joinLines(lines))
	if err != nil {
		return fault.Heldf("cannot make a plan of %s: %w", document, err)
	}
	f.Plan, f.faults = intake.Plan(f.lines)
	if f.text == nil && len(f.Tasks) == len(tasks) {
		// With no file, a fault is given at its place in the document.
		f.document = document
		for i := range tasks {
			f.Tasks[i].Line = tasks[i].Line
		}
	}
	return nil
}

// loadItem reads where the plan's work item stands, if it has one.
func (r *planRun) loadItem(ctx context.Context, askGitHub bool) (err error) {
	if r.item == nil {
		return nil
	}
	if askGitHub {
		if err := hosted.AttestItem(ctx, r.item); err != nil {
			return err
		}
	}
	r.itemView, err = r.item.Load(ctx)
	return err
}

// requireApproved refuses to build the tasks of a work item whose documents are not approved as they stand.
func (r *planRun) requireApproved() error {
	v := r.itemView
	if v == nil {
		return nil
	}
	// Nobody approves tasks.md before the work, so it need not have been taken in.
	unapproved := v.Graph().Before(v.Node(), nodeTasks) || v.Graph().Before(verdict.NodeComplete, v.Node())
	if unapproved {
		kind := fault.Held
		if v.Status() == verdict.Waiting {
			kind = fault.Waiting
		}
		err := fmt.Errorf("no task was started, because the documents of %s are not approved: at %s, %s; "+
			"go on with git pdca next %[1]s", r.slug, v.Node(), v.Reason())
		return &fault.Error{Kind: kind, Err: err}
	}
	for _, name := range verdict.Approved(v.Snapshot, nodeTasks).Paths() {
		if file := v.Snapshot.PathOf(name); !sameWords(r.committed[file], r.documents[file]) {
			return fault.Heldf("no task was started, because %s has edits that nobody has approved; "+
				"take them in with git pdca next %s, or undo them", file, r.slug)
		}
	}
	return nil
}

// nodeTasks is the first node of a work item that lies past the approvals of its documents.
const nodeTasks record.NodeID = "tasks-breakdown"

// sameWords compares two copies of a file. A checkout may have other line ends than the commit.
func sameWords(a, b []byte) bool {
	return slices.EqualFunc(bytes.Fields(a), bytes.Fields(b), bytes.Equal)
}

// remember keeps a loop's latest view for reportLoops.
func (r *planRun) remember(j *job) {
	if j.view != nil {
		r.views.Store(j.id, j.view)
	}
}

// reportLoops tells the ledger of the item's open loops, so that it waits for them in every clone.
// It begins no ledger for the item, since one may lie unfetched.
func (r *planRun) reportLoops(ctx context.Context, p *load.Project, shared bool) error {
	if r.itemView == nil || len(r.itemView.Snapshot.Item.Ledger) == 0 {
		return nil
	}
	open := slices.DeleteFunc(r.views.All(), func(v *load.View) bool {
		return v.Loop.Landed() || v.Loop.ID.Item() != r.item.ID
	})
	if err := share.ReportLoops(ctx, open); err != nil {
		return fmt.Errorf("report the loops to the ledger: %w", err)
	}
	if !shared {
		return nil
	}
	return share.SyncLedger(ctx, p)
}
