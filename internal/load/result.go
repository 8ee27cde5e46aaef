package load

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Line returns the loop as a listing shows it.
func (v *View) Line() output.Loop {
	s := v.Snapshot
	r := output.Loop{
		ID:           s.ID,
		Graph:        s.Graph,
		State:        v.State(),
		Node:         v.Node(),
		Forced:       v.Forced(),
		Landed:       s.Subject.Landed(),
		Imported:     v.Imported(),
		Status:       v.Status(),
		Reason:       v.Reason(),
		OpenFindings: len(v.Open()),
		ChangedFiles: len(s.Change),
		Next:         v.next(),
	}
	r.Reported = reportResult(v)
	if !s.Subject.Landed() {
		r.Branch, r.DependsOn = v.Loop.Branch.Name, verdict.Prerequisites(s.Brief)
		r.Telemetry, r.Failure = s.Bundle.Telemetry.Totals(), v.failedCall()
	}
	return r
}

// Result returns the loop with its evidence.
func (v *View) Result() output.Loop {
	s, r := v.Snapshot, v.Line()
	r.LoopDetail = &output.LoopDetail{
		Change:      s.Binding.Change,
		Attempt:     s.Bundle.AttemptNumber(),
		Enforced:    s.Enforced,
		NeverPassed: v.NeverPassed,
		Notes:       append([]string{}, v.Notes...),
		Gates:       gateResults(v),
		Findings:    append([]record.Finding{}, v.Findings()...),
		Comments:    verdict.Comments(s),
		Brief: output.Brief{
			Slug:             s.Brief.Get(record.FieldSlug),
			Defect:           s.Brief.Get(record.FieldDefect),
			Scope:            s.Brief.Get(record.FieldScope),
			SuccessCriterion: s.Brief.Get(record.FieldSuccess),
			DependsOn:        append([]record.LoopID{}, verdict.Prerequisites(s.Brief)...),
		},
	}
	r.Item = itemResult(v)
	r.Telemetry, r.Next.Work = s.Bundle.Telemetry.Totals(), v.Assignment
	if s.Brief != nil {
		r.Brief.Target = s.Brief.Branch
	}
	iterations := s.Bundle.Iterations
	if len(iterations) > 0 && (v.State() == record.Planned || v.State() == record.Unplanned) {
		r.Next.Assignment += "\n\n" + strings.TrimSpace(string(render.CarryForward(iterations)))
	}
	return r
}

func itemResult(v *View) *output.Item {
	s := v.Snapshot
	if s.Item == nil {
		return nil
	}
	r := &output.Item{
		Surface:   verdict.Surface(s),
		Documents: []string{},
		Loops:     append([]record.InnerLoop{}, verdict.InnerLoops(s)...),
		Ledger:    append([]record.ObjectID{}, s.Item.Ledger...),
	}
	for _, name := range s.Item.Names() {
		r.Documents = append(r.Documents, s.PathOf(name))
	}
	if kind := v.AwaitedDocument(); kind != nil {
		r.Template = string(render.DocumentTemplate(kind, s.ID))
	}
	return r
}

func reportResult(v *View) *output.Reported {
	r := v.Reported
	if r == nil {
		return nil
	}
	result := &output.Reported{
		Reporter: r.Reporter,
		Event:    r.Event,
		State:    r.State,
		At:       r.At,
		URL:      r.URL,
		Current:  v.Snapshot.IsContent(r.Binding),
	}
	if r.Merge != nil {
		result.MergedBy = r.Merge.By
	}
	return result
}

func gateResults(v *View) []output.Gate {
	results := []output.Gate{}
	for _, g := range v.Snapshot.Gates {
		row, cached := v.Snapshot.Row(g), true
		for _, ran := range v.Ran {
			if ran.ID == g.ID && ran.Tree == v.Snapshot.Tree {
				row, cached = &ran.GateResult, ran.Cached
			}
		}
		if row != nil {
			results = append(results, output.Gate{
				ID:       g.ID,
				Result:   row.Result,
				Evidence: row.Evidence,
				Cached:   cached,
				Gating:   g.IsGating(),
				Tail:     row.Tail,
				Advice:   v.AdviceFor(g.ID),
			})
		}
	}
	return results
}

// RanGate reports whether this command ran a gate, or found it cached.
func (v *View) RanGate(id record.GateID) bool {
	return slices.ContainsFunc(v.Ran, func(r gates.Row) bool { return r.ID == id })
}

// GateLog returns the file with a gate's full output, if this machine ran it.
func (v *View) GateLog(id record.GateID) string {
	if i := slices.IndexFunc(v.Ran, func(r gates.Row) bool { return r.ID == id }); i >= 0 && v.Ran[i].Log != "" {
		return v.Ran[i].Log
	}
	if row := v.Snapshot.Bundle.Gates.Row(id); row != nil {
		return gates.LogPath(v.Loop.Project.GateDir(), *row)
	}
	return ""
}
