package record

import "fmt"

// GateID names a gate.
type GateID string

// AcceptanceGate is the id of the gate that runs a brief's Acceptance command.
const AcceptanceGate GateID = "acceptance"

// Result is what a gate said.
type Result string

// The results of a gate.
const (
	Pass         Result = "pass"
	Fail         Result = "fail"
	Unverifiable Result = "unverifiable"
	Deferred     Result = "deferred"
	// NoVerdict is a gate that ran past its limit or could not start.
	NoVerdict Result = "no-verdict"
	// Blocked is a gate that did not run because one that it needs is red.
	Blocked Result = "blocked"
)

// Red reports whether the result stops a loop when the gate is gating.
func (r Result) Red() bool { return r == Fail || r == NoVerdict || r == Blocked }

// GateResult is one gate's row.
type GateResult struct {
	ID     GateID  `json:"id"`
	Tier   Element `json:"tier"`
	Gating bool    `json:"gating"`
	Cmd    string  `json:"cmd"`
	// Builtin names the way in which the command was run, if it was not the plain one.
	Builtin string `json:"builtin,omitempty"`
	// Definition is the digest of the gate as configured.
	Definition Digest `json:"definition"`
	// Tree is the digest of the whole tree that the gate ran on.
	Tree Digest `json:"tree"`
	// Inputs is the digest of the gate's declared inputs, if it has any.
	Inputs   Digest `json:"inputs,omitempty"`
	Result   Result `json:"result"`
	Evidence string `json:"evidence"`
	// Tail is the end of a red run's output, with secrets masked.
	Tail string `json:"tail,omitempty"`
	// Flaky is the evidence of an earlier failure on the same content.
	Flaky string `json:"flaky,omitempty"`
	// FailedTests have failed on this content, in this run or an earlier one. In a row that is not red, they are flaky.
	FailedTests []string `json:"failed_tests,omitempty"`
	// Lacked lists the entries of `[worktree] copy` for which the run had no file.
	Lacked []string `json:"lacked,omitempty"`
	// Findings are what the run found beside its result.
	Findings []GateFinding `json:"findings,omitempty"`
	// Uncovered are changed lines that no test ran, for the margin of a diff. They decide nothing.
	Uncovered []LineRange `json:"uncovered,omitempty"`
}

// IsEvidence reports whether the row is of a built-in gate whose result holds nothing.
func (r GateResult) IsEvidence() bool { return r.Builtin != "" && !r.Gating }

// Gates is check-gates.json.
type Gates struct {
	Header
	Rows []GateResult `json:"rows,omitempty"`
}

// Row returns a gate's row, or nil. A nil Gates has none.
func (g *Gates) Row(id GateID) *GateResult {
	if g == nil {
		return nil
	}
	for i := range g.Rows {
		if g.Rows[i].ID == id {
			return &g.Rows[i]
		}
	}
	return nil
}

// Validate implements Record.
func (g *Gates) Validate() error {
	seen := make(map[GateID]bool, len(g.Rows))
	for _, row := range g.Rows {
		if !IsName(string(row.ID)) || seen[row.ID] {
			return fmt.Errorf("gate id %q is invalid or repeated", row.ID)
		}
		seen[row.ID] = true
		if err := oneOf("result", row.Result, Pass, Fail, Unverifiable, Deferred, NoVerdict, Blocked); err != nil {
			return fmt.Errorf("gate %q: %w", row.ID, err)
		}
		if err := validateGateFindings(row.Findings); err != nil {
			return fmt.Errorf("gate %q: %w", row.ID, err)
		}
	}
	return nil
}
