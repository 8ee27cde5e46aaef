package load

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// markFormerSigners marks the signatures by keys that the default branch once listed, and no longer does.
func markFormerSigners(ctx context.Context, v *View) error {
	l, s := v.Loop, v.Snapshot
	for i, d := range s.Bundle.Decisions {
		if s.Signatures[i].Valid || !sign.Intact(d) {
			continue
		}
		former, err := history.EverListed(ctx, l.Repo, l.Project.Default.Tip.ID, d)
		if err != nil {
			return err
		}
		s.Signatures[i].Former = former
		if l.Repo.Shallow && d.Token.Refuses() && !s.Signatures[i].Former {
			const format = "this shallow clone cannot tell whether %s could once decide; run git fetch --unshallow"
			s.Problems = append(slices.Clip(s.Problems), fmt.Sprintf(format, d.By))
		}
	}
	return nil
}
