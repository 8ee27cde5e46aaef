package driver

import (
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// MaxAnswer bounds what a manual role hands in.
const MaxAnswer = roles.MaxAnswer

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
func (l *Loop) Complete(ctx context.Context, claim Claim, opts RunOptions) (v *View, err error) {
	err = l.Drive(ctx, func() error {
		if v, err = l.Load(ctx); err != nil {
			return err
		}
		g := verdict.GraphOf(v.Snapshot.Graph)
		if claim.Node == "" {
			claim.Node = v.Node
		}
		if g.Node(claim.Node) == nil {
			return fault.Usagef("there is no node %q%s", claim.Node, suggest.Hint(claim.Node, g.NodeIDs()))
		}
		// The plan's review comes before the rest of its node.
		planReviewed := claim.Answer != nil && slices.Contains(v.Step.Roles, record.PlanReviewer)
		if claim.Answer != nil {
			if claim.Node, err = l.takeAnswer(ctx, v, claim); err != nil {
				return err
			}
		} else if claim.Node == verdict.NodePlanning {
			if err := l.confirmDraft(ctx, v); err != nil {
				return err
			}
		}
		if v, err = l.Next(ctx, opts); err != nil {
			return err
		}
		if v.Status == verdict.Failed {
			return Err(v.Verdict)
		}
		// Another role's review may still be owed at the node that took this one.
		if v.Passed(claim.Node) || claim.Answer != nil && v.Node == claim.Node && len(v.Step.Roles) > 0 && v.State == record.Built || planReviewed {
			return nil
		}
		return fault.Heldf("%s is not complete: %s", claim.Node, v.Reason)
	})
	return v, err
}

// takeAnswer records an answer and returns the node that it answers.
func (l *Loop) takeAnswer(ctx context.Context, v *View, claim Claim) (record.NodeID, error) {
	g := verdict.GraphOf(v.Snapshot.Graph)
	switch {
	case len(claim.Answer) > MaxAnswer:
		return "", fault.Usagef("%s is larger than %d MiB", claim.AnswerName, MaxAnswer>>20)
	case l.IsItem() && (claim.Node != v.Node || len(v.Step.Roles) == 0 || v.Step.Roles[0] == record.Writer):
		return claim.Node, l.takeWriting(ctx, v, claim)
	case claim.Node == verdict.NodePlanning && v.Node == claim.Node:
		return claim.Node, l.takeBrief(ctx, v, claim)
	case claim.Node == v.Node && v.Status == verdict.Waiting && (v.State == record.Built || slices.Contains(v.Step.Roles, record.PlanReviewer)):
		return claim.Node, l.takeReview(ctx, v, claim)
	case claim.Node == verdict.NodePlanning, g.Before(verdict.NodeSelfReview, claim.Node):
		return "", fault.Heldf("%s takes no answer now: the loop is at %s, where %s", claim.Node, v.Node, v.Reason)
	case !v.Passed(verdict.NodeImplementation):
		return "", fault.Heldf("%s is not complete: %s", verdict.NodeImplementation, v.Reason)
	}
	answer, err := decodeClaim[roles.Build](l.Project, record.Builder, claim)
	if err != nil {
		return "", err
	}
	_, err = l.recordAttempt(ctx, v, record.Attempt{Notes: answer.Notes, MissingDependencies: answer.MissingDependencies})
	return claim.Node, err
}

func (l *Loop) takeBrief(ctx context.Context, v *View, claim Claim) error {
	// An edit that was never committed goes on the record before it is replaced.
	v, err := l.TakeInBrief(ctx, v)
	if err != nil {
		return err
	}
	files, _, err := StartRequest{ID: l.ID, Brief: claim.Answer, BriefName: claim.AnswerName}.Bundle(l.Target.Name)
	if err != nil {
		return err
	}
	delete(files, record.FileGraphState)
	_, err = l.Record(ctx, v, "take in the brief", files)
	return err
}

func (l *Loop) takeReview(ctx context.Context, v *View, claim Claim) error {
	role := v.Step.Roles[0]
	answer, err := decodeClaim[roles.Review](l.Project, role, claim)
	if err != nil {
		return err
	}
	by, err := l.Repo.Identity(ctx)
	if err != nil {
		return err
	}
	files := record.Files{}
	review := answer.Record(role, record.Author{Runner: record.Manual, By: by}, v.Snapshot.Binding)
	if err := files.Put(record.ReviewFile(role), review); err != nil {
		return err
	}
	_, err = l.Record(ctx, v, "record the review by "+string(role), files)
	return err
}
