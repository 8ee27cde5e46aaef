package decide

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// TakeSigned records a force or a skip that was signed elsewhere. It must be
// the very decision that signing it here and now would make.
func TakeSigned(
	ctx context.Context, l *load.Loop, kind record.DecisionKind, signed *record.Decision,
) (*load.View, error) {
	if signed.Kind != kind || len(signed.Nodes) == 0 {
		return nil, fault.Usagef("the decision is not a %s; make one with git pdca graph %[1]s --sign-only", kind)
	}
	if err := l.Project.Signers.Verify(signed); err != nil {
		return nil, fault.Heldf("the decision does not count: %w", err)
	}
	if signed.Loop != l.ID {
		return nil, fault.Heldf("the decision is about %s, and not %s", signed.Loop.Short(), l.ID.Short())
	}
	return drive.Run(ctx, l, func(t *drive.Txn) error {
		d, err := redraft(t.View, signed)
		if err != nil {
			return err
		}
		if d == nil {
			return nil
		}
		d.After = record.OrderOf(t.View.Snapshot.Bundle.Decisions).Latest()
		d.Note, d.Signature = signed.Note, signed.Signature
		if d.Hash() != signed.Hash() {
			return fault.Heldf("%s has changed since the decision was signed; sign it again", l.ID.Short())
		}
		return commit(ctx, t, d)
	})
}

// redraft drafts anew the force or the skip that a signed decision stands for.
func redraft(v *load.View, signed *record.Decision) (*record.Decision, error) {
	if signed.Kind == record.KindForce {
		return Force(v, signed.Nodes[0], signed.Reason)
	}
	names := make([]string, len(signed.Nodes))
	for i, node := range signed.Nodes {
		names[i] = string(node)
	}
	return Skip(v, names, signed.Reason)
}
