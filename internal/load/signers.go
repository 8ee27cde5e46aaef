package load

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// verifyItem checks a work item's decisions. An item can outlast the people who
// approved it, so it also takes a signer who was listed when a decision reached the default branch.
func verifyItem(ctx context.Context, v *View) error {
	l, s := v.Loop, v.Snapshot
	s.Signatures = history.Verify(l.Project.Signers, s.Bundle.Decisions)
	if err := readFetched(ctx, v); err != nil {
		return err
	}
	tip := l.Project.Default.Tip
	for i, d := range s.Bundle.Decisions {
		if s.Signed(i) {
			continue
		}
		file := l.Dir() + "/" + d.File
		landed, err := l.Repo.Lookup(tip.Tree, file)
		if err != nil {
			return err
		}
		if landed.ID == "" || landed.ID != v.Records[d.File] {
			continue
		}
		then, err := history.SignersBefore(ctx, l.Repo, tip.ID, file)
		if err != nil && !errors.Is(err, history.ErrShallow) {
			return err
		}
		s.Signatures[i] = history.Verify(then, []*record.Decision{d})[0]
	}
	return markFormerSigners(ctx, v)
}
