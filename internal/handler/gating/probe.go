package gating

import (
	"context"
	"fmt"
	"time"

	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/load"
)

// ProbeTimeout bounds a doctor check.
const ProbeTimeout = time.Minute

// Probe is gates.Probe with the project's secrets masked.
func Probe(
	ctx context.Context, p *load.Project, dir, cmd string, timeout time.Duration,
) (ok bool, evidence string, err error) {
	secrets, err := p.Secrets()
	if err != nil {
		return false, "", err
	}
	return gates.Probe(ctx, dir, cmd, timeout, secrets)
}

// preflight runs the required doctor checks, so that a broken host is not
// blamed on a change.
func preflight(ctx context.Context, p *load.Project, dir string) error {
	for _, probe := range p.Config.Doctor.Checks {
		if !probe.Required {
			continue
		}
		ok, evidence, err := Probe(ctx, p, dir, probe.Cmd, ProbeTimeout)
		if err != nil {
			return fmt.Errorf("run the doctor check %s: %w", probe.ID, err)
		}
		if !ok {
			return fmt.Errorf("no gate ran, because this machine fails the doctor check %s (%s); %s",
				probe.ID, evidence, probe.Advice())
		}
	}
	return nil
}

// ConfirmMissing returns those of a builder's missing tools that halt the loop.
func ConfirmMissing(ctx context.Context, p *load.Project, tools []string) ([]string, error) {
	if !p.Config.Policy.DependencyHalt.Enabled {
		return nil, nil
	}
	return AbsentTools(ctx, p, tools)
}

// AbsentTools returns the tools whose doctor check fails. A name only picks a
// command from the default branch's config, so no agent chooses what runs.
func AbsentTools(ctx context.Context, p *load.Project, tools []string) ([]string, error) {
	var absent []string
	works := map[string]bool{}
	for _, tool := range tools {
		probe := p.Config.Doctor.ProbeFor(tool)
		if probe == nil {
			continue
		}
		if _, probed := works[probe.ID]; !probed {
			ok, _, err := Probe(ctx, p, p.Repo.Top, probe.Cmd, ProbeTimeout)
			if err != nil {
				return nil, fmt.Errorf("run the doctor check %s: %w", probe.ID, err)
			}
			works[probe.ID] = ok
		}
		if !works[probe.ID] {
			absent = append(absent, tool)
		}
	}
	return absent, nil
}
