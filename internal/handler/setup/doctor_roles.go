package setup

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/runner"
)

// DiagnoseRoles examines each role that has a binding or a folder. It starts no runner.
func DiagnoseRoles(p *load.Project) (all []Diagnosis) {
	names := slices.Collect(maps.Keys(p.Config.Roles))
	if err := p.Repo.Walk(p.PolicyTree, roles.Dir, func(name string, e gitstate.Entry) bool {
		if e.IsTree() {
			names = append(names, record.Role(name))
		}
		return false
	}); err != nil {
		return []Diagnosis{{Name: "roles", Health: Broken, Detail: err.Error()}}
	}
	slices.Sort(names)
	unattended := false
	for _, name := range slices.Compact(names) {
		all = append(all, diagnoseRole(p, name))
		unattended = unattended || p.Config.Binding(name, nil, 1).Runner.Unattended()
	}
	switch {
	case !unattended:
	case proc.CanConfine():
		all = append(
			all,
			Diagnosis{Name: "confinement", Health: Healthy, Detail: "Landlock keeps reviewers from the records"},
		)
	default:
		all = append(all, Diagnosis{
			Name: "confinement", Health: Weak,
			Detail: "there is no Landlock here, so " + vendorsWithoutSandbox() +
				" review without a shell, and a command could read the builder's notes",
		})
	}
	return all
}

// vendorsWithoutSandbox names the vendors whose shell only the kernel can confine.
func vendorsWithoutSandbox() string {
	var titles []string
	for _, vendor := range agent.All() {
		if !vendor.OwnSandbox {
			titles = append(titles, vendor.Title)
		}
	}
	return strings.Join(titles, " and ")
}

func diagnoseRole(p *load.Project, name record.Role) Diagnosis {
	d, binding := Diagnosis{Name: string(name), Health: Broken}, p.Config.Binding(name, nil, 1)
	if _, err := p.Role(name); err != nil {
		d.Detail = err.Error()
		return d
	}
	for _, b := range p.Config.Bindings(name) {
		if !b.Runner.Unattended() {
			continue
		}
		if err := canStart(p, runner.Program(b.Runner, b.Argv)[0]); err != nil {
			d.Detail = err.Error()
			if len(b.Argv) == 0 {
				d.Detail, d.Fix = string(b.Runner)+" is not on PATH", runner.InstallHint(b.Runner)
			}
			if errors.Is(err, runner.ErrNotInstalled) {
				d.Detail += "; until then, next and signoff can go on with --no-agents"
			}
			return d
		}
	}
	if binding.Runner == "" {
		d.Health, d.Detail = Weak, "it has a folder and is bound to nothing, so it never runs"
		d.Fix = fmt.Sprintf("add [roles.%s] to %s", name, record.FileConfig)
		return d
	}
	d.Health, d.Detail = Healthy, describeBinding(binding)
	if builder := p.Config.Binding(
		record.Builder,
		nil,
		1,
	); name == record.Reviewer && binding.Runner.IsVendor() &&
		binding.Runner == builder.Runner {
		d.Health, d.Detail = Weak, d.Detail+"; it shares a vendor with the builder, and so may share its blind spots"
	}
	return d
}

func describeBinding(b config.Role) string {
	text := strings.TrimSpace(string(b.Runner) + " " + b.Model)
	if !b.Runner.Unattended() {
		return text
	}
	text += fmt.Sprintf(", at most %d s, %d turns and $%g", b.TimeoutSecs, b.MaxTurns, b.MaxBudgetUSD)
	if gap := runner.Unenforced(b.Runner); gap != "" {
		text += " (" + gap + ")"
	}
	return text
}

// canStart looks where a runner will: among what is committed, then on this machine.
func canStart(p *load.Project, program string) error {
	if strings.Contains(program, "/") && !path.IsAbs(program) {
		entry, err := p.Repo.Lookup(p.PolicyTree, path.Clean(program))
		switch {
		case err != nil:
			return err
		case entry.Mode == record.ModeFile && runtime.GOOS != "windows":
			return runner.NotExecutable(program)
		case entry.ID != "":
			return nil
		}
	}
	return runner.CanStart(p.Repo.Top, program)
}
