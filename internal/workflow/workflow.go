// Package workflow writes the GitHub workflows that use the Action, and brings
// those that a repository already has up to date. It does no I/O.
package workflow

import (
	_ "embed"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/detect"
	"github.com/git-pdca/gh-pdca/internal/render"
)

var (
	//go:embed templates/pdca-gates.yml
	gatesTemplate string
	//go:embed templates/pdca.yml
	verdictTemplate string
	//go:embed templates/pdca-plan.yml
	planTemplate string
)

var templates = map[string]string{
	render.FileGatesWorkflow:   gatesTemplate,
	render.FileVerdictWorkflow: verdictTemplate,
	render.FilePlanWorkflow:    planTemplate,
}

// Site is what differs between the workflows of two repositories.
type Site struct {
	// Action is "<owner>/<repo>@<ref>". A comment that names its version may follow.
	Action string
	// Projects get steps that install their toolchains and cache their downloads.
	Projects []detect.Project
	// SelfHosted is for a server that has no hosted runners.
	SelfHosted bool
}

// New returns the workflow that belongs at file, which is one of the three that package render names.
func New(file string, site Site) []byte {
	text := strings.ReplaceAll(templates[file], "OWNER/REPO@REF", site.Action)
	if site.SelfHosted {
		text = strings.ReplaceAll(text, "runs-on: ubuntu-latest", "runs-on: [self-hosted, linux]")
	}
	return []byte(withTools(text, site.Projects))
}
