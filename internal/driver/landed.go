package driver

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/machine"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// loadRecorded fills a landed loop's snapshot with what it recorded, since
// today's tree and policy never judged it.
func (l *Loop) loadRecorded(ctx context.Context, v *View) error {
	s, b := v.Snapshot, v.Snapshot.Bundle
	s.Config = config.Default()
	s.Config.Project = l.Config.Project
	if b.Summary != nil {
		s.Binding.Change, s.Target = b.Summary.Change, b.Summary.Target
	}
	if b.Attempt != nil && (b.Summary == nil || b.Attempt.Change == s.Binding.Change) {
		s.Binding.Change, s.Change = b.Attempt.Change, b.Attempt.Files
	}
	if b.Gates != nil {
		for _, row := range b.Gates.Rows {
			gate := config.Gate{ID: row.ID, Cmd: row.Cmd, Tier: row.Tier, Gating: &row.Gating}
			s.Gates = append(s.Gates, machine.Gate{Gate: gate, Digest: row.Definition, InputsDigest: row.Inputs})
			if row.Inputs == "" {
				s.Tree = row.Tree
			}
		}
	}
	if len(b.Decisions) == 0 {
		return nil
	}
	signers, err := l.signersWhenLanded(ctx, l.ID)
	s.Verify = signers.Verify
	return err
}

// signerEpoch ends with a commit that changed the signers.
type signerEpoch struct {
	// tree is that commit's, so it has every loop that landed in the epoch.
	tree    record.ObjectID
	signers sign.Signers
}

// signersWhenLanded returns who could accept when a loop landed.
func (p *Project) signersWhenLanded(ctx context.Context, id record.LoopID) (sign.Signers, error) {
	epochs, err := p.signerEpochs(ctx)
	if err != nil {
		return nil, err
	}
	for _, epoch := range epochs {
		if has, err := p.Has(epoch.tree, id); err != nil || has {
			return epoch.signers, err
		}
	}
	return p.Signers, nil
}

func (p *Project) signerEpochs(ctx context.Context) ([]signerEpoch, error) {
	history := &p.signerHistory
	history.Lock()
	defer history.Unlock()
	if history.read {
		return history.epochs, nil
	}
	changes, err := p.Repo.Touching(ctx, p.Default.Tip.ID, record.FileSigners)
	if err != nil {
		return nil, err
	}
	var (
		epochs []signerEpoch
		before sign.Signers
	)
	for i, id := range changes {
		c, err := p.Repo.Commit(id)
		if err != nil {
			return nil, err
		}
		after, err := p.readSigners(c.Tree)
		if err != nil && fault.KindOf(err) != fault.Usage { // A broken file listed nobody.
			return nil, err
		}
		if i == 0 {
			before = after // The loop that brought the first signers was judged by them.
		}
		epochs, before = append(epochs, signerEpoch{tree: c.Tree, signers: before}), after
	}
	history.epochs, history.read = epochs, true
	return epochs, nil
}
