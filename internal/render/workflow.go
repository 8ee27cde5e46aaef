package render

import (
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
