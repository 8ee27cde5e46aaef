package setup

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// checkAction checks a reference to the Action, "<owner>/<repo>@<ref>".
func checkAction(s string) error {
	name, ref, _ := strings.Cut(s, "@")
	_, err := forge.ParseRepo(name)
	if err != nil || slices.ContainsFunc(strings.Split(ref, "/"), func(part string) bool { return !record.IsName(part) }) {
		return fault.Usagef("--action takes OWNER/REPO@REF, the repository and the tag or commit that you got git pdca from, and %q is not that", s)
	}
	return nil
}

// AddWorkflows gathers the two workflows, and a template for descriptions. Of a
// workflow that exists it changes only the Action's reference.
func (s *Setup) AddWorkflows(action string) error {
	if err := checkAction(action); err != nil {
		return err
	}
	for file, fresh := range render.Workflows(action) {
		existing, err := s.Read(file)
		if err != nil {
			return err
		}
		if s.Files[file] = fresh; existing != nil {
			s.Files[file] = render.WithAction(existing, action)
		}
	}
	// GitHub uses the first template that it finds, in any letter case.
	file := render.FilePullTemplate
	for _, dir := range []string{"docs", "", ".github"} {
		err := s.Repo.Walk(s.head.Tip.Tree, dir, func(name string, _ gitstate.Entry) bool {
			if strings.EqualFold(name, path.Base(render.FilePullTemplate)) {
				file = path.Join(dir, name)
			}
			return false
		})
		if err != nil {
			return err
		}
	}
	existing, err := s.Read(file)
	s.Files[file] = render.WithPullTemplate(existing)
	return err
}

// Protect makes pdca/loop a required check on the default branch, unless it is
// one. It reports whether it made the ruleset.
func Protect(ctx context.Context, p *load.Project) (made bool, err error) {
	hub, err := p.Forge(ctx)
	if err != nil {
		return false, err
	}
	if required, err := isRequired(ctx, p, hub); err != nil || required {
		return false, err
	}
	// With nothing to post the status, nothing could be merged, the workflows included.
	if err := p.Repo.Fetch(ctx, gitstate.OriginName, gitstate.Tracking(p.Default.Name)); err != nil {
		return false, err
	}
	pushed, err := p.Repo.FindBranch(p.Default.Name, gitstate.Origin)
	if err != nil {
		return false, err
	}
	if has, err := postsStatus(p, pushed.Tip.Tree); err != nil {
		return false, err
	} else if !has {
		return false, fault.Heldf("no ruleset was made, because no workflow on origin/%s posts %s yet; get the commit of git pdca init --action there, then run git pdca init --protect",
			p.Default.Name, forge.LoopContext)
	}
	err = hub.Protect(ctx)
	if errors.Is(err, forge.ErrForbidden) || errors.Is(err, forge.ErrNotFound) {
		err = fmt.Errorf("a ruleset takes an admin of %s, and a plan that has rulesets: %w", hub.Repo(), err)
	}
	return err == nil, err
}

func isRequired(ctx context.Context, p *load.Project, hub forge.Forge) (bool, error) {
	checks, err := hub.RequiredChecks(ctx, p.Default.Name)
	return slices.ContainsFunc(checks, func(name string) bool { return strings.EqualFold(name, forge.LoopContext) }), err
}

// postsStatus reports whether a tree has a workflow that names us.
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
	hub, err := p.Forge(ctx)
	if errors.Is(err, forge.ErrNoHost) {
		return nil
	}
	var required, posts bool
	if err == nil {
		required, err = isRequired(ctx, p, hub)
	}
	if err == nil {
		posts, err = postsStatus(p, p.Default.Tip.Tree)
	}
	const addAction = "git pdca init --action OWNER/REPO@REF"
	switch {
	case err != nil:
		return weak("the ruleset was not checked: "+err.Error(), "")
	case required && !posts:
		return []Diagnosis{{Name: "github", Health: Broken, Detail: forge.LoopContext + " is required, and no workflow posts it", Fix: addAction}}
	case !posts:
		return weak("no workflow on "+p.Default.Label()+" posts "+forge.LoopContext, addAction)
	case !required:
		return weak("no ruleset requires "+forge.LoopContext+", so an incomplete loop can be merged", "git pdca init --protect")
	}
	return []Diagnosis{{Name: "github", Health: Healthy, Detail: "a ruleset requires " + forge.LoopContext + " on " + p.Default.Name}}
}
