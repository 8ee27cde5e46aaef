package next

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/delegate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Claim says that a node's work is done.
type Claim struct {
	// Node is the current node when empty.
	Node record.NodeID
	// Answer is what the role produced, if it is more than commits: a brief,
	// a builder's notes or a review. AnswerName is what errors call it.
	Answer     []byte
	AnswerName string
}

// Complete takes in a claim, then every step that needs nobody. A claim
// decides nothing: it is refused unless the graph gets past its node.
func Complete(ctx context.Context, l *load.Loop, claim Claim, opts Options) (*load.View, error) {
	return drive.Run(ctx, l, func(t *drive.Txn) error {
		g := t.View.Graph()
		claim.Node = cmp.Or(claim.Node, t.View.Node())
		if g.Node(claim.Node) == nil {
			return fault.Usagef("there is no node %q%s", claim.Node, suggest.Hint(claim.Node, g.NodeIDs()))
		}
		// The plan's review comes before the rest of its node.
		reviewsPlan := claim.Answer != nil && slices.Contains(t.View.Step().Roles, record.PlanReviewer)
		if err := takeClaim(ctx, t, claim); err != nil {
			return err
		}
		if err := Advance(ctx, t, opts); err != nil {
			return err
		}
		v := t.View
		if v.Status() == verdict.Failed {
			return v.Err()
		}
		// Another role's review may still be owed at the node that took this one.
		moreReviews := claim.Answer != nil && v.Node() == claim.Node && len(v.Step().Roles) > 0 &&
			v.State() == record.Built
		if v.Passed(claim.Node) || moreReviews || reviewsPlan {
			return nil
		}
		return fault.Heldf("%s is not complete: %s", claim.Node, v.Reason())
	})
}

// takeClaim records what a claim hands in, as whatever its node asks for.
func takeClaim(ctx context.Context, t *drive.Txn, claim Claim) error {
	v := t.View
	owed, here := v.Step().Roles, claim.Node == v.Node()
	switch {
	case claim.Answer == nil && claim.Node == verdict.NodePlanning:
		return confirmDraft(ctx, t)
	case claim.Answer == nil:
		return nil
	case len(claim.Answer) > roles.MaxAnswer:
		return fault.Usagef("%s is larger than %d MiB", claim.AnswerName, roles.MaxAnswer>>20)
	case t.Loop.Subject == verdict.WorkItem && (!here || len(owed) == 0 || owed[0] == record.Writer):
		return takeWriting(ctx, t, claim)
	case here && claim.Node == verdict.NodePlanning:
		return takeBrief(ctx, t, claim)
	case here && v.Status() == verdict.Waiting &&
		(v.State() == record.Built || slices.Contains(owed, record.PlanReviewer)):
		return takeReview(ctx, t, claim)
	case claim.Node == verdict.NodePlanning, v.Graph().Before(verdict.NodeSelfReview, claim.Node):
		return fault.Heldf("%s takes no answer now: the loop is at %s, where %s", claim.Node, v.Node(), v.Reason())
	case !v.Passed(verdict.NodeImplementation):
		return fault.Heldf("%s is not complete: %s", verdict.NodeImplementation, v.Reason())
	}
	said, err := decodeAnswer[roles.Build](t.View, record.Builder, claim)
	if err != nil {
		return err
	}
	return recordAttempt(ctx, t, said)
}

// decodeAnswer holds a manual role's answer to the same schema as a runner's.
func decodeAnswer[A any](v *load.View, name record.Role, claim Claim) (answer A, err error) {
	role, err := v.Loop.Project.Role(name)
	if err != nil {
		return answer, err
	}
	if answer, err = roles.Decode[A](role, claim.Answer); err != nil {
		return answer, fault.Heldf("%s is not an answer of the %s: %w; %s shows its schema",
			claim.AnswerName, name, err, v.Snapshot.Command("next --json"))
	}
	return answer, nil
}

// confirmDraft deletes the field that holds a planner's draft, and keeps the person's edits.
func confirmDraft(ctx context.Context, t *drive.Txn) error {
	if err := drive.TakeInBrief(ctx, t); err != nil {
		return err
	}
	brief := t.View.Snapshot.Brief
	if brief.Get(verdict.FieldUnconfirmed) == "" {
		return nil
	}
	return drive.RecordBrief(ctx, t, "confirm the brief", newloop.Without(brief, verdict.FieldUnconfirmed))
}

func takeBrief(ctx context.Context, t *drive.Txn, claim Claim) error {
	// An edit that was never committed goes on the record before it is replaced.
	if err := drive.TakeInBrief(ctx, t); err != nil {
		return err
	}
	req := newloop.Request{ID: t.Loop.ID, Brief: claim.Answer, BriefName: claim.AnswerName}
	files, _, err := req.Bundle(t.Loop.Target.Name)
	if err != nil {
		return err
	}
	delete(files, record.FileGraphState)
	return t.Record(ctx, "take in the brief", files)
}

func takeReview(ctx context.Context, t *drive.Txn, claim Claim) error {
	role := t.View.Step().Roles[0]
	answer, err := decodeAnswer[roles.Review](t.View, role, claim)
	if err != nil {
		return err
	}
	by, err := t.Loop.Repo.Identity(ctx)
	if err != nil {
		return err
	}
	review := answer.Record(role, record.Author{Runner: record.Manual, By: by}, t.View.Snapshot.Binding)
	if role != record.PlanReviewer {
		review.Files = t.View.Snapshot.UnlistedFiles()
	}
	return t.RecordOne(ctx, "record the review by "+string(role), record.ReviewFile(role), review)
}

// takeWriting records the answer at a work item's node that asks for text.
func takeWriting(ctx context.Context, t *drive.Txn, claim Claim) error {
	v := t.View
	selfReview := claim.Node == verdict.NodeSelfReview && !v.Graph().Before(v.Node(), claim.Node)
	if v.Graph().Node(claim.Node).Produces == "" && !selfReview {
		return fault.Heldf("%s takes no answer now: the item is at %s, where %s", claim.Node, v.Node(), v.Reason())
	}
	// An agent may answer as the writer or a builder does.
	var answer struct{ Document, Notes string }
	text := claim.Answer
	if json.Unmarshal(text, &answer) == nil {
		text = []byte(answer.Document + answer.Notes)
	}
	if err := delegate.CheckWriting(text); err != nil {
		return fault.Heldf("%s does not complete %s: %w", claim.AnswerName, claim.Node, err)
	}
	by, err := t.Loop.Repo.Identity(ctx)
	if err != nil {
		return err
	}
	// An edit that was never committed goes on the record before it is replaced.
	if err := drive.TakeInDocuments(ctx, t); err != nil {
		return err
	}
	files, err := delegate.WritingFiles(t.View, claim.Node, text, record.Author{Runner: record.Manual, By: by})
	if err != nil {
		return err
	}
	return t.Record(ctx, "complete "+string(claim.Node), files)
}
