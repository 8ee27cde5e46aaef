package action

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/driver"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// report does all that follows the status: the step's summary, and each pull
// request's comment and records. One failure stops none of the rest.
func (j *job) report(ctx context.Context, answers []*answer) error {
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
	if v.view == nil || !v.view.Loop.IsItem() {
		return j.comment(ctx, v)
	}
	deliver := func(ctx context.Context, _ driver.LoopResult) error { return j.comment(ctx, v) }
	delivery, err := v.view.Assign(ctx, deliver)
	if delivery == nil {
		return errors.Join(err, j.comment(ctx, v))
	}
	if delivery.Error != "" {
		j.log.annotate("warning", fmt.Sprintf("%s: %s", delivery.Event, delivery.Error), nil)
	}
	return err
}

// comment keeps one comment up to date.
func (j *job) comment(ctx context.Context, v *answer) error {
	said, err := j.conversation(ctx, v)
	if err != nil {
		return err
	}
	if err := j.writeComment(ctx, v, said); err != nil {
		return fmt.Errorf("comment, which takes the permission pull-requests: write: %w", err)
	}
	return nil
}

// conversation returns a pull request's comments, which the verdict has read if there was one.
func (j *job) conversation(ctx context.Context, v *answer) (*driver.Conversation, error) {
	if v.view != nil {
		return v.view.Loop.Pull.Conversation, nil
	}
	return driver.ReadComments(ctx, j.hub, v.pull.Number)
}

// writeComment edits our comment, or adds it. A change that needs no loop gets none.
func (j *job) writeComment(ctx context.Context, v *answer, said *driver.Conversation) error {
	ours, err := said.OurComment(ctx)
	if err != nil {
		return err
	}
	body := render.Clip(render.CommentMarker+"\n"+render.Comment(v.page()), forge.MaxBody)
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
	if j.commit == toBranch && v.view.MayPushRecords() {
		head, err := v.view.Loop.PushRecords(ctx)
		if err != nil {
			return err
		}
		if head == "" {
			return nil // Nothing was pushed.
		}
		// It has the same content, so the same verdict.
		return j.post(ctx, head, all)
	}
	if err := v.view.Share(ctx, record.ByAction); err != nil {
		return fmt.Errorf("write the ledger, which takes the permission contents: write, or else commit: none: %w", err)
	}
	return nil
}
