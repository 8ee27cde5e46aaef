package output

import (
	"encoding/json"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Loop is where one loop stands. A listing leaves out LoopDetail.
type Loop struct {
	ID     record.LoopID    `json:"id"`
	Graph  record.GraphName `json:"graph"`
	State  record.State     `json:"state"`
	Node   record.NodeID    `json:"node"`
	Forced bool             `json:"forced"`
	Landed bool             `json:"landed"`
	// Imported marks another tool's history, which is Landed too and never passes.
	Imported bool   `json:"imported,omitempty"`
	Branch   string `json:"branch,omitempty"`
	// Status is the verdict of the node, and Reason says why.
	Status       verdict.Status `json:"status"`
	Reason       string         `json:"reason"`
	OpenFindings int            `json:"open_findings"`
	ChangedFiles int            `json:"changed_files"`
	Next         Next           `json:"next"`
	Reported     *Reported      `json:"reported,omitempty"`
	// DependsOn lists the prerequisites of a loop that has not landed.
	DependsOn []record.LoopID `json:"depends_on,omitempty"`
	// Telemetry is absent until a runner has been called, and from a listing's line for a landed loop.
	Telemetry *record.Totals `json:"telemetry,omitempty"`
	// Failure says why the step that the loop still owes did not succeed when it was last taken.
	Failure string   `json:"failure,omitempty"`
	Running *Running `json:"running,omitempty"`
	*LoopDetail
}

// LoopDetail is the evidence on one loop.
type LoopDetail struct {
	// Change is the digest that evidence and decisions are bound to.
	Change      record.Digest    `json:"change"`
	Attempt     int              `json:"attempt"`
	Enforced    bool             `json:"enforced"`
	Notes       []string         `json:"notes"`
	Brief       Brief            `json:"brief"`
	Gates       []Gate           `json:"gates"`
	Findings    []record.Finding `json:"findings"`
	NeverPassed []record.NodeID  `json:"never_passed,omitempty"`
	// Comments are those of the decisions that stand, until an archive carries them into Next.Assignment.
	Comments []verdict.Comment `json:"comments,omitempty"`
	// Item is absent for a PR loop.
	Item *Item `json:"item,omitempty"`
}

// Assignment is all that whoever does a manual role needs for its next piece of work.
type Assignment struct {
	Role record.Role `json:"role"`
	// Prompt is the role's instructions, with its inputs.
	Prompt string `json:"prompt"`
	// Schema is that of the answer, which Claim reads from FILE.
	Schema json.RawMessage `json:"schema"`
	Claim  string          `json:"claim"`
}

// Item is what a work item adds to LoopDetail.
type Item struct {
	Surface record.Surface `json:"surface"`
	// Documents are paths from the repository's root.
	Documents []string           `json:"documents"`
	Loops     []record.InnerLoop `json:"inner_loops"`
	// Ledger lists the ledger commits that Loops were read from.
	Ledger []record.ObjectID `json:"ledger"`
	// Template is that of the document that the item waits for.
	Template string `json:"template,omitempty"`
}

// Reported is the ledger's report of a loop. It is for information, and grants nothing.
type Reported struct {
	Reporter record.Reporter    `json:"reporter"`
	Event    record.ReportEvent `json:"event"`
	State    record.State       `json:"state"`
	At       time.Time          `json:"at"`
	// Current is set when the report is of the content in hand.
	Current  bool   `json:"current"`
	URL      string `json:"url,omitempty"`
	MergedBy string `json:"merged_by,omitempty"`
}

// Brief is a brief's main fields.
type Brief struct {
	Slug             string          `json:"slug"`
	Defect           string          `json:"defect"`
	SuccessCriterion string          `json:"success_criterion"`
	Scope            string          `json:"scope"`
	Target           string          `json:"target"`
	DependsOn        []record.LoopID `json:"depends_on"`
}

// Gate is a gate's row for today's content.
type Gate struct {
	ID       record.GateID `json:"id"`
	Result   record.Result `json:"result"`
	Evidence string        `json:"evidence"`
	// Cached is set when this command did not run the gate.
	Cached bool   `json:"cached"`
	Gating bool   `json:"gating"`
	Tail   string `json:"tail,omitempty"`
	// Advice says how to supply what a gate that this command ran seems to have lacked.
	Advice string `json:"advice,omitempty"`
}

// Next says who acts next, on what, and the command that follows.
type Next struct {
	Actor      verdict.Actor `json:"actor"`
	Assignment string        `json:"assignment"`
	Command    string        `json:"command"`
	// Work is given by next and complete, for a manual role.
	Work *Assignment `json:"work,omitempty"`
}

// Comparison is a gate's result today, beside the one that a landed loop recorded.
type Comparison struct {
	Gate
	// Recorded is empty for a gate that the loop never ran.
	Recorded record.Result `json:"recorded"`
	// Regression marks a failure that the loop did not land with.
	Regression bool `json:"regression"`
}
