package driver

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// TakeSigned records a force or a skip that was signed elsewhere. It must be
// the very decision that signing it here and now would make.
func (l *Loop) TakeSigned(ctx context.Context, kind record.DecisionKind, signed *record.Decision) (v *View, err error) {
	if signed.Kind != kind || len(signed.Nodes) == 0 {
		return nil, fault.Usagef("the decision is not a %s; make one with git pdca graph %[1]s --sign-only", kind)
	}
	if err := l.Signers.Verify(signed); err != nil {
		return nil, fault.Heldf("the decision does not count: %w", err)
	}
	if signed.Loop != l.ID {
		return nil, fault.Heldf("the decision is about %s, and not %s", signed.Loop, l.ID)
	}
	err = l.Drive(ctx, func() error {
		if v, err = l.Load(ctx); err != nil {
			return err
		}
		d, err := v.redraft(signed)
		if err != nil || d == nil {
			return err
		}
		_, d.Previous = v.Snapshot.Bundle.NextDecision(kind)
		if d.Note, d.Signature = signed.Note, signed.Signature; d.Hash() != signed.Hash() {
			return fault.Heldf("%s has changed since the decision was signed; sign it again", l.ID)
		}
		after, err := l.RecordDecision(ctx, v, d)
		if err == nil {
			v = after
		}
		return err
	})
	return v, err
}

func (v *View) redraft(signed *record.Decision) (*record.Decision, error) {
	if signed.Kind == record.KindForce {
		return v.Force(signed.Nodes[0], signed.Reason)
	}
	names := make([]string, len(signed.Nodes))
	for i, node := range signed.Nodes {
		names[i] = string(node)
	}
	return v.Skip(names, signed.Reason)
}
