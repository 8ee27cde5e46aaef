package driver

import (
	"encoding/json"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Assignment is all that whoever does a manual role needs for its next piece of work.
type Assignment struct {
	Role record.Role `json:"role"`
	// Prompt is the role's instructions, with its inputs.
	Prompt string `json:"prompt"`
	// Schema is that of the answer, which Claim reads from FILE.
	Schema json.RawMessage `json:"schema"`
	Claim  string          `json:"claim"`
}

// assign gives a view its Assignment, if a manual role is next.
func (l *Loop) assign(v *View) error {
	if v.Step.Actor != verdict.Agent || v.Snapshot.Graph != record.PRLoop {
		return nil
	}
	// A red gate names no role, and is the builder's to mend.
	name := record.Builder
	if len(v.Step.Roles) > 0 {
		name = v.Step.Roles[0]
	}
	role, err := l.Role(name)
	if err != nil {
		return err
	}
	inputs, err := v.inputs(name)
	if err != nil {
		return err
	}
	inputs[roles.Diff] = roles.Input{Text: fmt.Sprintf("Read the change with: git diff %s %s -- :/ %s",
		l.MergeBase.ID, l.Branch.Tip.ID, verdict.ShellWord(":(top,exclude)"+l.Dir()))}
	prompt, err := role.Prompt(record.Manual, inputs)
	v.Assignment = &Assignment{
		Role: name, Prompt: prompt, Schema: role.Schema(), Claim: v.Snapshot.Command(fmt.Sprintf("complete --node %s --from FILE", v.Node)),
	}
	return err
}

// decodeClaim holds a manual role's answer to the same schema as a runner's.
func decodeClaim[A any](p *Project, name record.Role, claim Claim) (answer A, err error) {
	role, err := p.Role(name)
	if err != nil {
		return answer, err
	}
	if answer, err = roles.Decode[A](role, claim.Answer); err != nil {
		err = fault.Heldf("%s is not an answer of the %s: %w; %s shows its schema", claim.AnswerName, name, err, p.program+" next --json")
	}
	return answer, err
}
