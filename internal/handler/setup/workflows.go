package setup

import (
	"context"
	"path"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/workflow"
)

// PlanWorkflow returns the workflow that runs a plan on many runners.
func PlanWorkflow(action Action) (string, error) {
	if action == (Action{}) {
		return "", fault.Usagef("name the repository that you built this from, with --action OWNER/REPO@REF")
	}
	return string(workflow.New(render.FilePlanWorkflow, workflow.Site{Action: action.String()})), nil
}

// AddWorkflows gathers the two workflows, and a template for descriptions. It brings those that
// exist up to date, the plan's too, and returns by file the settings that it left as their owner has them.
func (s *Setup) AddWorkflows(ctx context.Context, action Action, selfHosted bool) (map[string][]string, error) {
	projects, err := s.Detect(ctx)
	if err != nil {
		return nil, err
	}
	site := workflow.Site{Action: action.String(), Projects: projects, SelfHosted: selfHosted}
	kept := map[string][]string{}
	for _, file := range []string{render.FileGatesWorkflow, render.FileVerdictWorkflow, render.FilePlanWorkflow} {
		existing, err := s.Read(file)
		switch {
		case err != nil:
			return nil, err
		case existing != nil:
			s.Files[file], kept[file] = workflow.Update(file, existing, site)
		case file != render.FilePlanWorkflow:
			s.Files[file] = workflow.New(file, site)
		}
	}
	return kept, s.addPullTemplate()
}

func (s *Setup) addPullTemplate() error {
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
