package delegate

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// Measure returns the loop with the size of its brief. If a sizer is bound and
// has not seen that brief, it is asked first.
func Measure(ctx context.Context, l *load.Loop) (*load.View, policy.Size, error) {
	v, err := sized(ctx, l)
	if err != nil {
		return nil, policy.Size{}, err
	}
	return v, v.Size(), nil
}

func sized(ctx context.Context, l *load.Loop) (*load.View, error) {
	if l.Landed() || !l.Branch.IsLocal() {
		v, err := l.Load(ctx)
		if err != nil {
			return nil, err
		}
		return v, v.RequireBrief()
	}
	return drive.Run(ctx, l, func(t *drive.Txn) error {
		if err := drive.TakeInBrief(ctx, t); err != nil {
			return err
		}
		if err := t.View.RequireBrief(); err != nil {
			return err
		}
		if !t.View.RoleBinding(record.Sizer).Runner.Unattended() || policy.Sized(t.View.Snapshot.Current()) {
			return nil
		}
		return Size(ctx, t)
	})
}

// Size has the sizer judge the brief.
func Size(ctx context.Context, t *drive.Txn) error {
	brief := t.View.Snapshot.Binding.Brief
	keep := func(a roles.Size, by record.Author) (record.Files, error) {
		return oneFile(
			record.FileSizing,
			&record.Sizing{Brief: brief, Author: by, Band: record.Band(a.Band), Reasons: a.Reasons},
		)
	}
	_, err := Ask(ctx, t, Question[roles.Size]{Role: record.Sizer, Keep: keep})
	return err
}
