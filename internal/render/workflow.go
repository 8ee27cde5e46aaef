package render

import (
	_ "embed" // For the workflows.
	"regexp"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// The files that connect a repository to GitHub.
const (
	FileGatesWorkflow   = ".github/workflows/pdca-gates.yml"
	FileVerdictWorkflow = ".github/workflows/pdca.yml"
	FilePullTemplate    = ".github/pull_request_template.md"
	// FilePlanWorkflow fans a plan's waves out over runners.
	FilePlanWorkflow = ".github/workflows/pdca-plan.yml"
)

// actionPlaceholder stands for the Action in the embedded workflows.
const actionPlaceholder = "OWNER/REPO@REF"

var (
	//go:embed workflows/pdca-gates.yml
	gatesWorkflow string
	//go:embed workflows/pdca.yml
	verdictWorkflow string
	//go:embed workflows/pdca-plan.yml
	planWorkflow string
)

// Workflows returns the two workflows, which use the Action at "<owner>/<repo>@<ref>".
func Workflows(action string) record.Files {
	using := func(workflow string) []byte { return []byte(strings.ReplaceAll(workflow, actionPlaceholder, action)) }
	return record.Files{FileGatesWorkflow: using(gatesWorkflow), FileVerdictWorkflow: using(verdictWorkflow)}
}

// WithAction returns one of our workflows, as its owner has edited it, with another reference to the Action.
func WithAction(workflow []byte, action string) []byte {
	ours := regexp.MustCompile(`(uses: *)\S+(.*\s+with:\s+mode: *(gates|verdict))`)
	return ours.ReplaceAll(workflow, []byte("${1}"+action+"${2}"))
}

// WithPullTemplate returns a template for descriptions that has our fields above the existing one's text.
func WithPullTemplate(existing []byte) []byte {
	text := string(existing)
	if strings.Contains(strings.ToLower(text), strings.ToLower(string(record.FieldSuccess))) {
		return existing
	}
	text = strings.TrimPrefix(text, "\uFEFF")
	if text == "" {
		return []byte(PullTemplate)
	}
	fields := PullTemplate + "\n"
	if strings.Contains(text, "\r\n") {
		fields = strings.ReplaceAll(fields, "\n", "\r\n")
	}
	return []byte(fields + text)
}

// PullTemplate is the part of a description that makes it a brief. Its hint is
// a comment, which GitHub shows only while the description is edited.
const PullTemplate = `<!-- Say what is wrong or missing today, what can be observed once this is merged, and what may change. -->

- **Defect:**
- **Success criterion:**
- **Scope:**
`

// PlanWorkflow returns FilePlanWorkflow, which uses the Action at "<owner>/<repo>@<ref>".
func PlanWorkflow(action string) string {
	return strings.ReplaceAll(planWorkflow, actionPlaceholder, action)
}
