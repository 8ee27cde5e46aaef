package setup

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// diagnoseNeeds reports what the policy asks for and does not have.
func diagnoseNeeds(p *load.Project) []Diagnosis {
	var all []Diagnosis
	if absent := gating.AbsentCopies(p); len(absent) > 0 {
		all = append(all, Diagnosis{
			Name: "copy", Health: Weak,
			Detail: "this checkout lacks " + phrase.List(absent) + ", which [worktree] copy names",
			Fix:    "create what the gates need, or take it out of " + record.FileConfig,
		})
	}
	// With no signers, all decide on GitHub. With some, people there may still make up the number.
	if unmet := p.Config.Approval.Unmet(namesOf(p.Signers)); len(unmet) > 0 && len(p.Signers) > 0 {
		all = append(all, Diagnosis{
			Name: "approval", Health: Weak,
			Detail: "unless others approve on GitHub, the signers are too few for " + strings.Join(unmet, "; "),
			Fix:    load.Program + " signers add KEY, or ask for fewer in [approval]",
		})
	}
	return all
}
