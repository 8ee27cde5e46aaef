package driver

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// Size measures the loop's brief. If a sizer is bound and has not seen that brief, it is asked first.
func (l *Loop) Size(ctx context.Context) (v *View, size policy.Size, err error) {
	if v, err = l.Load(ctx); err != nil {
		return nil, size, err
	}
	if !l.Landed && l.Branch.IsLocal() {
		err = l.Drive(ctx, func() error {
			if v, err = l.LoadBriefed(ctx); err != nil {
				return err
			}
			if v.Binding(record.Sizer).Runner.Unattended() && !policy.Sized(v.Snapshot.Current()) {
				v, err = l.askSizer(ctx, v)
			}
			return err
		})
	} else {
		err = v.briefed()
	}
	if err != nil {
		return nil, size, err
	}
	return v, v.Size(), nil
}

// Size measures the brief with what is on record.
func (v *View) Size() policy.Size {
	return policy.Measure(v.Snapshot.Current(), v.Loop.Config.Policy.Sizing)
}

// LoadBriefed loads a loop whose brief, as its author has it, is complete.
func (l *Loop) LoadBriefed(ctx context.Context) (*View, error) {
	v, err := l.Load(ctx)
	if err == nil {
		v, err = l.TakeInBrief(ctx, v)
	}
	if err != nil {
		return nil, err
	}
	return v, v.briefed()
}

func (v *View) briefed() error {
	if len(v.Snapshot.Brief.Missing()) > 0 {
		return fault.Heldf("%s has no complete brief; finish %s/%s first", v.Loop.ID, v.Loop.Dir(), record.FileBriefText)
	}
	return nil
}

func (l *Loop) askSizer(ctx context.Context, v *View) (*View, error) {
	_, after, err := Ask(ctx, v, Question[roles.Size]{Role: record.Sizer, Keep: func(a roles.Size, by record.Author) (record.Files, error) {
		files := record.Files{}
		return files, files.Put(record.FileSizing, &record.Sizing{Brief: v.Snapshot.Binding.Brief, Author: by, Band: record.Band(a.Band), Reasons: a.Reasons})
	}})
	return after, err
}

func (l *Loop) reviewPlan(ctx context.Context, v *View) (*View, error) {
	_, after, err := Ask(ctx, v, Question[roles.Review]{Role: record.PlanReviewer, Keep: func(a roles.Review, by record.Author) (record.Files, error) {
		files := record.Files{}
		return files, files.Put(record.ReviewFile(record.PlanReviewer), a.Record(record.PlanReviewer, by, v.Snapshot.Binding))
	}})
	return after, err
}
