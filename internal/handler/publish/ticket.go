package publish

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// discussedOnTicket reports whether the loop is a work item that has no pull request for its documents.
func discussedOnTicket(ctx context.Context, l *load.Loop) (bool, error) {
	if l.Subject != verdict.WorkItem {
		return false, nil
	}
	v, err := l.Load(ctx)
	if err != nil {
		return false, err
	}
	return verdict.Surface(v.Snapshot) == record.OnTicket, nil
}

// postToTicket posts what awaits approval on a work item's ticket, once for each version.
func postToTicket(ctx context.Context, l *load.Loop) (*load.View, error) {
	hub, err := l.Project.Forge(ctx)
	if err != nil {
		return nil, err
	}
	v, err := next.Run(ctx, l, next.Options{NoRunners: true})
	if err != nil {
		return v, err
	}
	number := hosted.TicketNumber(v, hub)
	if number == 0 {
		return v, fault.Heldf("%s is discussed on its ticket, and has none in %s; add \"- **Ticket:** #N\" to %s/%s",
			l.ID.Short(), hub.Repo(), l.Dir(), record.FileBriefText)
	}
	body, err := approvalRequest(v)
	if err != nil {
		return v, err
	}
	comments, err := hub.Comments(ctx, number)
	if err != nil {
		return v, err
	}
	if !slices.ContainsFunc(comments, func(c forge.Comment) bool { return c.Body == body }) {
		if _, err := hub.AddComment(ctx, number, body); err != nil {
			return v, err
		}
	}
	v.Notes = append(v.Notes, fmt.Sprintf("posted for approval on %s#%d", hub.Repo(), number))
	return v, share.SyncLedger(ctx, l.Project)
}

// approvalRequest is the comment that shows the documents which await approval.
func approvalRequest(v *load.View) (_ string, err error) {
	if !v.Asks() {
		return "", fault.Heldf("nothing awaits approval: %s", v.Reason())
	}
	l, files := v.Loop, record.Files{}
	for _, name := range verdict.ToApprove(v.Snapshot, v.Node()) {
		if files[name], err = l.Repo.ReadFile(l.Tree(), v.Snapshot.PathOf(name), record.MaxDocumentSize); err != nil {
			return "", err
		}
	}
	if files[record.FileSummaryText] != nil {
		files[record.FileSummaryText] = v.Summary()
	}
	body := render.ApprovalRequest(l.ID, v.Node(), files, v.Seal())
	if len(body) > forge.MaxBody {
		return "", fault.Heldf("the documents are too long for a comment; discuss them in a pull request: %s",
			v.Snapshot.Command("graph select --on pr"))
	}
	return body, nil
}
