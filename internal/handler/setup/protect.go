package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Protect makes pdca/loop a required check on the default branch, unless it is
// one. It reports whether it made the ruleset.
func Protect(ctx context.Context, p *load.Project) (made bool, err error) {
	host, err := p.Forge(ctx)
	if err != nil {
		return false, err
	}
	required, err := isRequired(ctx, p, host)
	if err != nil {
		return false, err
	}
	if required {
		return false, nil
	}
	// With nothing to post the status, nothing could be merged, the workflows included.
	if err := p.Repo.Fetch(ctx, gitstate.OriginName, gitstate.Tracking(p.Default.Name)); err != nil {
		return false, err
	}
	pushed, err := p.Repo.FindBranch(p.Default.Name, gitstate.Origin)
	if err != nil {
		return false, err
	}
	has, err := postsStatus(p, pushed.Tip.Tree)
	if err != nil {
		return false, err
	}
	if !has {
		return false, fault.Heldf(
			"no ruleset was made, because no workflow on origin/%s posts %s yet; "+
				"get the commit of git pdca init --action there, then run git pdca init --protect",
			p.Default.Name,
			forge.LoopContext,
		)
	}
	err = host.Protect(ctx)
	if errors.Is(err, forge.ErrForbidden) || errors.Is(err, forge.ErrNotFound) {
		err = fmt.Errorf("a ruleset takes an admin of %s, and a plan that has rulesets: %w", host.Repo(), err)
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

// postsStatus reports whether a tree has a workflow that mentions pdca.
func postsStatus(p *load.Project, tree record.ObjectID) (found bool, err error) {
	var workflows []record.ObjectID
	err = p.Repo.Walk(tree, ".github/workflows", func(_ string, e gitstate.Entry) bool {
		if e.Mode == record.ModeFile {
			workflows = append(workflows, e.ID)
		}
		return false
	})
	err = errors.Join(err, p.Repo.Blobs(workflows, record.MaxSize, func(_ int, data []byte) {
		found = found || strings.Contains(string(data), "pdca")
	}))
	return found, err
}

// DiagnoseGitHub says whether GitHub blocks a merge until the loop is complete.
// It says nothing of a repository that is not there.
func DiagnoseGitHub(ctx context.Context, p *load.Project) []Diagnosis {
	weak := func(detail, fix string) []Diagnosis {
		return []Diagnosis{{Name: "github", Health: Weak, Detail: detail, Fix: fix}}
	}
	host, err := p.Forge(ctx)
	if errors.Is(err, forge.ErrNoHost) {
		return nil
	}
	var required, posts bool
	if err == nil {
		required, err = isRequired(ctx, p, host)
	}
	if err == nil {
		posts, err = postsStatus(p, p.Default.Tip.Tree)
	}
	const addAction = "git pdca init --action OWNER/REPO@REF"
	switch {
	case err != nil:
		return weak("the ruleset was not checked: "+err.Error(), "")
	case required && !posts:
		return []Diagnosis{
			{
				Name:   "github",
				Health: Broken,
				Detail: forge.LoopContext + " is required, and no workflow posts it",
				Fix:    addAction,
			},
		}
	case !posts:
		return weak("no workflow on "+p.Default.Label()+" posts "+forge.LoopContext, addAction)
	case !required:
		return weak(
			"no ruleset requires "+forge.LoopContext+", so an incomplete loop can be merged",
			"git pdca init --protect",
		)
	}
	return []Diagnosis{
		{Name: "github", Health: Healthy, Detail: "a ruleset requires " + forge.LoopContext + " on " + p.Default.Name},
	}
}
