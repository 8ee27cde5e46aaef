// Package output holds the JSON objects that every front end gives to programs.
package output

import "github.com/git-pdca/gh-pdca/internal/fault"

// Result is the object that every front end gives to programs. A command with
// more to say embeds it. specs/schemas/output.schema.json is the contract.
type Result struct {
	Outcome Outcome `json:"outcome"`
	Reason  string  `json:"reason"`
	Loops   []Loop  `json:"loops"`
}

// Outcome is how a command ended.
type Outcome string

// The outcomes.
const (
	OK          Outcome = "ok"
	Held        Outcome = "held"
	FailedInfra Outcome = "failed-infra"
)

// Conclude sets the outcome from the error that the command ends with.
func (r *Result) Conclude(err error) {
	if r.Loops == nil {
		r.Loops = []Loop{}
	}
	switch {
	case err == nil:
		r.Outcome = OK
	case fault.KindOf(err) == fault.Infra:
		r.Outcome, r.Reason = FailedInfra, err.Error()
	default:
		r.Outcome, r.Reason = Held, err.Error()
	}
}
