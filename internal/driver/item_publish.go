package driver

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// itemPublishable refuses to push a branch that could not be merged as an item's documents.
func (v *View) itemPublishable() error {
	switch merge := verdict.Mergeable(v.Position, v.Snapshot); {
	case v.Loop.item.visiting || v.Loop.Branch.Name == v.Loop.Target.Name:
		return fault.Heldf("not published: a work item's pull request comes from a branch that holds only its documents and records")
	case merge.Status != verdict.Pass && merge.Status != verdict.Waiting:
		return fault.Heldf("not published: %s", merge.Reason)
	}
	return nil
}

// postToTicket is Publish for an item that is discussed on its ticket: it posts
// what awaits approval, once for each version. It reports whether the item is such a one.
func (l *Loop) postToTicket(ctx context.Context) (_ *View, onTicket bool, err error) {
	if v, err := l.Load(ctx); err != nil || verdict.Surface(v.Snapshot) != record.OnTicket {
		return nil, false, err
	}
	hub, err := l.Hub(ctx)
	if err != nil {
		return nil, true, err
	}
	v, err := l.Next(ctx, RunOptions{NoRunners: true})
	if err != nil {
		return v, true, err
	}
	number := v.ticketNumber(hub)
	switch {
	case number == 0:
		return v, true, fault.Heldf("%s is discussed on its ticket, and has none in %s; add \"- **Ticket:** #N\" to %s/%s", l.ID, hub.Repo(), l.Dir(), record.FileBriefText)
	case !v.Asks():
		return v, true, fault.Heldf("nothing awaits approval: %s", v.Reason)
	}
	files := record.Files{}
	for _, name := range verdict.ToApprove(v.Snapshot, v.Node) {
		if files[name], err = l.Repo.ReadFile(l.Tree(), l.Dir()+"/"+name, record.MaxDocumentSize); err != nil {
			return v, true, err
		}
	}
	if files[record.FileSummaryText] != nil {
		files[record.FileSummaryText] = v.Summary()
	}
	body := render.ApprovalRequest(l.ID, v.Node, files, v.Seal())
	if len(body) > forge.MaxBody {
		return v, true, fault.Heldf("the documents are too long for a comment; discuss them in a pull request: %s", v.Snapshot.Command("graph select --on pr"))
	}
	comments, err := hub.Comments(ctx, number)
	if err == nil && !slices.ContainsFunc(comments, func(c forge.Comment) bool { return c.Body == body }) {
		_, err = hub.AddComment(ctx, number, body)
	}
	if err == nil {
		v.Notes = append(v.Notes, fmt.Sprintf("posted for approval on %s#%d", hub.Repo(), number))
		err = l.SyncLedger(ctx)
	}
	return v, true, err
}
