package setup

import (
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// PlanWorkflow returns the workflow that runs a plan on many runners, with the Action at "<owner>/<repo>@<ref>".
func PlanWorkflow(action string) (string, error) {
	if action == "" {
		return "", fault.Usagef("name the repository that you built this from, with --action OWNER/REPO@REF")
	}
	return render.PlanWorkflow(action), checkAction(action)
}
