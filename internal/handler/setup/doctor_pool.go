package setup

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

// DiagnosePool says how much room the repository's workspaces take.
func DiagnosePool(p *load.Project) Diagnosis {
	d := Diagnosis{Name: "pool", Health: Healthy, Detail: "no workspaces"}
	usage, err := workspace.Measure(p.Repo)
	switch {
	case err != nil:
		d.Health, d.Detail, d.Fix = Broken, err.Error(), "set HOME or XDG_CACHE_HOME"
	case usage.Workspaces > 0:
		d.Detail = fmt.Sprintf("%s, %.1f MiB, in %s",
			phrase.Count(usage.Workspaces, "workspace"), float64(usage.Bytes)/(1<<20), usage.Dir)
	}
	if usage.Bytes > workspace.MaxPoolBytes {
		d.Health, d.Fix = Weak, p.Program+" doctor --empty-pool"
	}
	return d
}

// EmptyPool removes the repository's workspaces that are not in use.
func EmptyPool(ctx context.Context, p *load.Project) error { return workspace.EmptyPools(ctx, p.Repo) }
