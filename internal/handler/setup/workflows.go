package setup

import (
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// PlanWorkflow returns the workflow that runs a plan on many runners, with the Action at "<owner>/<repo>@<ref>".
func PlanWorkflow(action string) (string, error) {
	if action == "" {
		return "", fault.Usagef("name the repository that you built this from, with --action OWNER/REPO@REF")
	}
	return render.PlanWorkflow(action), checkAction(action)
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
		s.Files[file] = fresh
		if existing != nil {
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

// checkAction checks a reference to the Action, "<owner>/<repo>@<ref>".
func checkAction(s string) error {
	name, ref, _ := strings.Cut(s, "@")
	_, err := forge.ParseRepo(name)
	badRepo := err != nil
	badRef := slices.ContainsFunc(strings.Split(ref, "/"), func(part string) bool { return !record.IsName(part) })
	if badRepo || badRef {
		return fault.Usagef(
			"--action takes OWNER/REPO@REF, "+
				"the repository and the tag or commit that you got git pdca from, and %q is not that",
			s,
		)
	}
	return nil
}
