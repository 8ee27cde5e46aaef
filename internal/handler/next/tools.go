package next

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// probes reports whether this is a run that builds, on a loop that waits for a build.
func (o Options) probes(v *load.View) bool {
	return !o.NoRunners && !o.NoGates && v.Node() == verdict.NodeImplementation && v.Snapshot.Brief != nil
}

// liftHalt looks again for the tools that halted the builder.
func (o Options) liftHalt(ctx context.Context, t *drive.Txn) (err error) {
	attempt := t.View.Snapshot.Current().Attempt
	if !o.probes(t.View) || attempt == nil || len(attempt.ConfirmedMissing) == 0 {
		return nil
	}
	now := *attempt
	if now.ConfirmedMissing, err = gating.AbsentTools(ctx, t.Loop.Project, attempt.ConfirmedMissing); err != nil {
		return err
	}
	return t.RecordOne(ctx, "note the tools that are now here", record.FileAttempt, &now)
}

// probeTools tells the policies which of the brief's tools this machine lacks,
// before a builder is asked to work. That is a fact of this step only.
func (o Options) probeTools(ctx context.Context, t *drive.Txn) error {
	l, brief := t.Loop, t.View.Snapshot.Brief
	settings := l.Project.Config
	if !o.probes(t.View) || settings.Policy.Plan.Tools == config.Off || brief.Get(record.FieldExternal) == "" {
		return nil
	}
	absent, err := gating.AbsentTools(ctx, l.Project, policy.Tools(brief, settings.Doctor))
	if len(absent) == 0 {
		return err
	}
	l.Outside.AbsentTools = absent
	defer func() { l.Outside.AbsentTools = nil }()
	return t.Reload(ctx)
}
