package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/load"
)

// Protect makes pdca/loop a required check on the default branch, unless it is
// one. It reports whether it made the ruleset.
func Protect(ctx context.Context, p *load.Project) (made bool, err error) {
	host, err := p.Forge(ctx)
	if err != nil {
		return false, err
	}
	required, posted, err := Requirement(ctx, p, host)
	if err != nil {
		return false, err
	}
	if required {
		return false, nil
	}
	// With nothing to post the status, nothing could be merged, the workflows included.
	if !posted {
		return false, fault.Heldf(
			"no ruleset was made, because no workflow on origin/%s posts %s yet; run %s --protect", p.Default.Name,
			forge.LoopContext, addAction)
	}
	err = host.Protect(ctx)
	if errors.Is(err, forge.ErrForbidden) || errors.Is(err, forge.ErrNotFound) {
		err = fmt.Errorf("a ruleset takes an admin of %s: %w", host.Repo(), err)
	}
	return err == nil, err
}

func isRequired(ctx context.Context, p *load.Project, host forge.Forge) (bool, error) {
	checks, err := host.RequiredChecks(ctx, p.Default.Name)
	return slices.ContainsFunc(
		checks,
		func(name string) bool { return strings.EqualFold(name, forge.LoopContext) },
	), err
}

// Requirement reports whether origin's default branch requires pdca/loop, and whether a workflow there posts it.
func Requirement(ctx context.Context, p *load.Project, host forge.Forge) (required, posted bool, err error) {
	if required, err = isRequired(ctx, p, host); err != nil {
		return false, false, err
	}
	found, err := pushedWorkflows(ctx, p)
	return required, found.verdict != "", err
}
