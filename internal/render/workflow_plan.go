package render

import (
	_ "embed" // For the workflow.
	"strings"
)

// FilePlanWorkflow fans a plan's waves out over runners.
const FilePlanWorkflow = ".github/workflows/pdca-plan.yml"

//go:embed workflows/pdca-plan.yml
var planWorkflow string

// PlanWorkflow returns that workflow, which uses the Action at "<owner>/<repo>@<ref>".
func PlanWorkflow(action string) string {
	return strings.ReplaceAll(planWorkflow, "OWNER/REPO@REF", action)
}
