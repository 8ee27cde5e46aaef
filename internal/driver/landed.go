package driver

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

func (l *Loop) loadRecorded(ctx context.Context, v *View) error {
	if v.asRecorded(); len(v.Snapshot.Bundle.Decisions) == 0 {
		return nil
	}
	return l.loadSigners(ctx, v, arrival{})
}

// asRecorded fills a landed loop's snapshot with what it recorded, since
// today's tree and policy never judged it.
func (v *View) asRecorded() {
	s, b := v.Snapshot, v.Snapshot.Bundle
	s.Config = config.Default()
	s.Config.Project = v.Loop.Config.Project
	if b.Summary != nil {
		s.Binding.Change, s.Target = b.Summary.Change, b.Summary.Target
	}
	if b.Attempt != nil && (b.Summary == nil || b.Attempt.Change == s.Binding.Change) {
		s.Binding.Change, s.Change = b.Attempt.Change, b.Attempt.Files
	}
	if b.Gates != nil {
		for _, row := range b.Gates.Rows {
			gate := config.Gate{ID: row.ID, Cmd: row.Cmd, Tier: row.Tier, Gating: &row.Gating}
			s.Gates = append(s.Gates, verdict.Gate{Gate: gate, Digest: row.Definition, InputsDigest: row.Inputs})
			if row.Inputs == "" {
				s.Tree = row.Tree
			}
		}
	}
}

func (l *Loop) loadSigners(ctx context.Context, v *View, known arrival) error {
	signers, err := l.signersWhenLanded(ctx, l.ID, known)
	v.Snapshot.Verify = checkedOnce(signers.Verify)
	return err
}
