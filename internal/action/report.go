package action

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/handler/publish"
	"github.com/git-pdca/gh-pdca/internal/handler/share"
	"github.com/git-pdca/gh-pdca/internal/hosted"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// report does all that follows the status: the step's summary, and each pull
// request's comment and records. One failure stops none of the rest.
func (j *job) report(ctx context.Context, answers []*answer) error {
	j.markReady(ctx, answers[0])
	for _, v := range answers {
		j.addSince(ctx, v)
	}
	errs := []error{j.conclude(answers[0])}
	for _, v := range answers {
		errs = append(errs, j.notify(ctx, v), j.saveRecords(ctx, v, answers))
		// What an author can mend is in the status of an open pull request, and does not fail the job.
		if fault.KindOf(v.err) == fault.Infra || !v.pull.Open() {
			errs = append(errs, v.err)
		}
	}
	return errors.Join(errs...)
}

// conclude writes an answer to the step's annotations, summary and outputs.
func (j *job) conclude(v *answer) error {
	if v.view != nil && j.mode == modeAll {
		j.log.findings(v.view)
	}
	return j.log.conclude(render.Comment(v.page()), string(v.state), v.view, v.stop())
}

// notify comments. For a work item the comment also delivers the assignment,
// and a failure to deliver that is only a warning.
func (j *job) notify(ctx context.Context, v *answer) error {
	if v.view == nil || v.view.Loop.Subject != verdict.WorkItem {
		return j.comment(ctx, v)
	}
	deliver := func(ctx context.Context, _ output.Loop) error { return j.comment(ctx, v) }
	delivery, err := next.Deliver(ctx, v.view, deliver)
	if delivery == nil {
		return errors.Join(err, j.comment(ctx, v))
	}
	if delivery.Error != "" {
		j.log.annotate("warning", fmt.Sprintf("%s: %s", delivery.Event, delivery.Error), nil)
	}
	return err
}

// comment keeps one comment up to date.
func (j *job) comment(ctx context.Context, v *answer) (err error) {
	// The verdict has read the comments, if there was one.
	read := &load.Pull{}
	if v.view != nil {
		read = v.view.Loop.Pull
	} else if read.Comments, err = j.hub.Comments(ctx, v.pull.Number); err != nil {
		return err
	}
	if err := j.writeComment(ctx, v, read); err != nil {
		return fmt.Errorf("comment, which takes the permission pull-requests: write: %w", err)
	}
	return nil
}

// writeComment edits our comment, or adds it. A change that needs no loop gets none.
func (j *job) writeComment(ctx context.Context, v *answer, read *load.Pull) error {
	ours, err := hosted.OurComment(ctx, j.hub, read.Comments, read.Permissions)
	if err != nil {
		return err
	}
	var gated *load.View
	if v.gated {
		gated = v.view
	}
	head, err := hosted.CommentHead(ours, gated)
	if err != nil {
		return err
	}
	body := render.Clip(head+render.Comment(v.page()), forge.MaxBody)
	needsNoLoop := v.state == forge.Success && v.view.Snapshot.ID == ""
	switch {
	case ours != nil && ours.Body != body:
		_, err = j.hub.EditComment(ctx, ours.ID, body)
	case ours == nil && v.pull.Open() && !needsNoLoop:
		_, err = j.hub.AddComment(ctx, v.pull.Number, body)
	}
	return err
}

// saveRecords commits v's records where the input says. all are the answers that share its head.
func (j *job) saveRecords(ctx context.Context, v *answer, all []*answer) error {
	awaitsGates := v.pull.Open() && !v.gated
	if j.commit == toNowhere || v.view == nil || awaitsGates {
		return nil
	}
	if j.commit == toBranch && publish.MayPushRecords(v.view) {
		head, err := publish.PushRecords(ctx, v.view.Loop)
		if err != nil {
			return err
		}
		if head == "" {
			return nil // Nothing was pushed.
		}
		// It has the same content, so the same verdict.
		return j.post(ctx, head, all)
	}
	err := share.Send(ctx, v.view, record.ByAction)
	// The next event reports an open pull request again. The report of a merge would be lost.
	if errors.Is(err, ledger.ErrRefused) && v.pull.Open() {
		j.log.annotate("warning", "The verdict stands, but is not in the ledger: "+err.Error(), nil)
		return nil
	}
	if err != nil {
		return fmt.Errorf("write the ledger: %w; then run this job again", err)
	}
	return nil
}

// markReady takes a pull request that `publish` opened out of draft once it has passed, as the
// next `publish` would. A draft that a person opened is theirs to mark.
func (j *job) markReady(ctx context.Context, v *answer) {
	passed := v.pull.Open() && v.state == forge.Success
	if !passed || !v.pull.Draft || v.view.Snapshot.ID == "" || v.view.Loop.Pull.Described {
		return
	}
	if err := j.hub.SetDraft(ctx, v.pull, false); err != nil {
		j.log.annotate("warning", "The pull request was not marked ready: "+err.Error(), nil)
		return
	}
	v.pull.Draft = false
}
