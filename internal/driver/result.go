package driver

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Outcome is how a command ended.
type Outcome string

// The outcomes.
const (
	OK          Outcome = "ok"
	Held        Outcome = "held"
	FailedInfra Outcome = "failed-infra"
)

// Result is the object that every front end gives to programs. A command with
// more to say embeds it. specs/schemas/output.schema.json is the contract.
type Result struct {
	Outcome Outcome      `json:"outcome"`
	Reason  string       `json:"reason"`
	Loops   []LoopResult `json:"loops"`
}

// Conclude sets the outcome from the error that the command ends with.
func (r *Result) Conclude(err error) {
	if r.Loops == nil {
		r.Loops = []LoopResult{}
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

// LoopResult is where one loop stands. A listing leaves out LoopDetail.
type LoopResult struct {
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
	Next         NextResult     `json:"next"`
	Reported     *ReportResult  `json:"reported,omitempty"`
	*LoopDetail
}

// LoopDetail is the evidence on one loop.
type LoopDetail struct {
	// Change is the digest that evidence and decisions are bound to.
	Change      record.Digest    `json:"change"`
	Attempt     int              `json:"attempt"`
	Enforced    bool             `json:"enforced"`
	Notes       []string         `json:"notes"`
	Brief       BriefResult      `json:"brief"`
	Gates       []GateResult     `json:"gates"`
	Findings    []record.Finding `json:"findings"`
	NeverPassed []record.NodeID  `json:"never_passed,omitempty"`
	// Item is absent for a PR loop.
	Item *ItemResult `json:"item,omitempty"`
	// Telemetry is absent until a runner has been called.
	Telemetry *record.Totals `json:"telemetry,omitempty"`
}

// BriefResult is a brief's main fields.
type BriefResult struct {
	Slug             string          `json:"slug"`
	Defect           string          `json:"defect"`
	SuccessCriterion string          `json:"success_criterion"`
	Scope            string          `json:"scope"`
	Target           string          `json:"target"`
	DependsOn        []record.LoopID `json:"depends_on"`
}

// GateResult is a gate's row for today's content.
type GateResult struct {
	ID       record.GateID `json:"id"`
	Result   record.Result `json:"result"`
	Evidence string        `json:"evidence"`
	// Cached is set when this command did not run the gate.
	Cached bool   `json:"cached"`
	Gating bool   `json:"gating"`
	Tail   string `json:"tail,omitempty"`
}

// NextResult says who acts next, on what, and the command that follows.
type NextResult struct {
	Actor      verdict.Actor `json:"actor"`
	Assignment string        `json:"assignment"`
	Command    string        `json:"command"`
	// Work is given by next and complete, for a manual role.
	Work *Assignment `json:"work,omitempty"`
}

// Line returns the loop as a listing shows it.
func (v *View) Line() LoopResult {
	s := v.Snapshot
	r := LoopResult{
		ID: s.ID, Graph: s.Graph, State: v.State, Node: v.Node, Forced: v.Forced, Landed: s.Landed, Imported: v.Imported,
		Status: v.Status, Reason: v.Reason, OpenFindings: len(v.Open()), ChangedFiles: len(s.Change),
		Next: NextResult{Actor: v.Step.Actor, Assignment: v.Step.Assignment, Command: v.Step.Command},
	}
	if r.Reported = v.reportResult(); !s.Landed {
		r.Branch = v.Loop.Branch.Name
	}
	return r
}

// Result returns the loop with its evidence.
func (v *View) Result() LoopResult {
	s, r := v.Snapshot, v.Line()
	r.LoopDetail = &LoopDetail{
		Change: s.Binding.Change, Attempt: s.Bundle.AttemptNumber(), Enforced: s.Enforced, NeverPassed: v.NeverPassed,
		Notes: append([]string{}, v.Notes...), Gates: v.gateResults(), Findings: append([]record.Finding{}, v.Findings...),
		Brief: BriefResult{
			Slug: s.Brief.Get(record.FieldSlug), Defect: s.Brief.Get(record.FieldDefect), Scope: s.Brief.Get(record.FieldScope),
			SuccessCriterion: s.Brief.Get(record.FieldSuccess), DependsOn: append([]record.LoopID{}, verdict.Prerequisites(s.Brief)...),
		},
	}
	r.Item = v.itemResult()
	r.Telemetry, r.Next.Work = s.Bundle.Telemetry.Totals(), v.Assignment
	if s.Brief != nil {
		r.Brief.Target = s.Brief.Branch
	}
	if iterations := s.Bundle.Iterations; len(iterations) > 0 && (v.State == record.Planned || v.State == record.Unplanned) {
		r.Next.Assignment += "\n\n" + strings.TrimSpace(string(render.CarryForward(iterations)))
	}
	return r
}

func (v *View) gateResults() []GateResult {
	results := []GateResult{}
	for _, g := range v.Snapshot.Gates {
		row, cached := v.Snapshot.Row(g), true
		for _, ran := range v.Ran {
			if ran.ID == g.ID && ran.Tree == v.Snapshot.Tree {
				row, cached = &ran.GateResult, ran.Cached
			}
		}
		if row != nil {
			results = append(results, GateResult{ID: g.ID, Result: row.Result, Evidence: row.Evidence, Cached: cached, Gating: g.IsGating(), Tail: row.Tail})
		}
	}
	return results
}

// RanGate reports whether this command ran a gate, or found it cached.
func (v *View) RanGate(id record.GateID) bool {
	return slices.ContainsFunc(v.Ran, func(r gates.Row) bool { return r.ID == id })
}

// Log returns the file with a gate's full output, if this machine ran it.
func (v *View) Log(id record.GateID) string {
	if i := slices.IndexFunc(v.Ran, func(r gates.Row) bool { return r.ID == id }); i >= 0 && v.Ran[i].Log != "" {
		return v.Ran[i].Log
	}
	if row := v.Snapshot.Bundle.Gates.Row(id); row != nil {
		return gates.LogPath(v.Loop.GateDir(), *row)
	}
	return ""
}

// Stop is the error of a verdict that does not pass. Its kind is the exit code.
type Stop struct{ Reason string }

func (s *Stop) Error() string { return s.Reason }

// Err returns nil for a verdict that passes, and otherwise a Stop.
func Err(v verdict.Verdict) error {
	kinds := map[verdict.Status]fault.Kind{verdict.Waiting: fault.Waiting, verdict.Failed: fault.Infra}
	if v.Status == verdict.Pass {
		return nil
	}
	kind, ok := kinds[v.Status]
	if !ok {
		kind = fault.Held
	}
	return &fault.Error{Kind: kind, Err: &Stop{Reason: v.Reason}}
}

// Worst returns the error that decides a command over many loops: a failure,
// then a mistake, then a hold, then a wait.
func Worst(errs ...error) error {
	order := []fault.Kind{fault.Infra, fault.Usage, fault.Held, fault.Waiting}
	errs = slices.DeleteFunc(slices.Clone(errs), func(err error) bool { return err == nil })
	if len(errs) == 0 {
		return nil
	}
	return slices.MinFunc(errs, func(a, b error) int {
		return cmp.Compare(slices.Index(order, fault.KindOf(a)), slices.Index(order, fault.KindOf(b)))
	})
}
