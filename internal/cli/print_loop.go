package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// replyLoop makes a loop the command's reply, below a line that says what the
// command did. A nil view leaves only the error to report.
func (a *app) replyLoop(v *load.View, did ...span) {
	if v != nil {
		a.replyLoopAs(v, resultAlone(v), did...)
	}
}

// replyLoopAs is replyLoop with the loop's result in hand.
func (a *app) replyLoopAs(v *load.View, r output.Loop, did ...span) {
	data := &output.Result{}
	if v.Snapshot.ID != "" {
		data.Loops = []output.Loop{r}
	}
	if v.Status() == verdict.Pass {
		data.Reason = v.Reason()
	}
	a.reply(data, func(p *printer) {
		if len(did) > 0 {
			p.line(did...)
			p.line()
		}
		p.loopAs(v, r)
	})
}

// loop prints where a loop stands, its evidence, and what comes next.
func (p *printer) loop(v *load.View) { p.loopAs(v, resultAlone(v)) }

func (p *printer) loopAs(v *load.View, r output.Loop) {
	if r.ID != "" {
		p.line(bold(r.ID.Short()), plain("  "), stateSpan(r))
		p.innerLoops(r.Item)
		// An item that was sent back keeps its rows, which say nothing until it is built again.
		if r.Item == nil || len(v.Ran) > 0 ||
			slices.ContainsFunc(v.Path(), func(e verdict.Edge) bool { return e.From == verdict.NodeImplementation }) {
			p.gates(v, slices.DeleteFunc(slices.Clone(r.Gates), saysNothing))
		}
		p.findings(r.Findings)
		r = p.feedback(v, r)
		if r.Telemetry != nil {
			p.line(dim("  runners: " + r.Telemetry.String()))
		}
	}
	for _, note := range r.Notes {
		p.line(dim("  note: "), plain(note))
	}
	if r.ID != "" {
		p.line()
	}
	if p.activity(r) {
		return
	}
	if branch := v.Snapshot.Elsewhere; branch != "" && r.Next.Actor == verdict.Agent {
		p.line(plain("Its branch is not checked out. To work on it: "), command("git switch "+phrase.ShellWord(branch)))
	}
	p.verdict(r)
	p.onward(v)
}

// standingWords says in a few words how a loop stands. A work item's step goes by its id,
// since people type that to select, skip and complete steps.
func standingWords(r output.Loop) string {
	isItem := r.Graph == record.WorkItemLoop
	switch {
	case r.Imported || r.State == record.Discontinued || r.State == record.Resolved:
		return r.State.Words()
	case r.Landed && r.State == record.Complete:
		return "landed"
	case r.Node == verdict.NodeEscalated:
		return "escalated"
	case r.State == record.Complete || r.Node == verdict.NodeHumanApproval:
		return r.State.Words()
	case isItem && r.State == record.AwaitingSignoff:
		return r.State.Words() + " at " + string(r.Node)
	case isItem:
		return "in progress at " + string(r.Node)
	case r.State == record.Built && r.Status == verdict.Held:
		return "needs work"
	}
	return r.State.Words()
}

func stateSpan(r output.Loop) span {
	words := standingWords(r)
	switch {
	case r.Imported:
		return dim(words + " (imported)")
	case r.Forced:
		return warn(words + " (forced)")
	case r.Status == verdict.Pass:
		return good(words)
	case r.Status == verdict.Held || r.Status == verdict.Failed:
		return bad(words)
	}
	return warn(words)
}

func (p *printer) verdict(r output.Loop) {
	switch r.Status {
	case verdict.Pass:
		if r.Reason == "" {
			p.line(good("Accepted:"), plain(" this exact content is ready to merge."))
		} else {
			p.line(plain(sentence(r.Reason)))
		}
		return
	case verdict.Waiting:
		p.line(warn("Waiting:"), plain(" "+r.Reason))
	case verdict.Failed:
		p.line(bad("No verdict:"), plain(" "+r.Reason))
	case verdict.Owed:
		p.line(warn("To do:"), plain(" "+r.Reason))
	default:
		if r.Imported {
			p.line(plain(sentence(r.Reason)))
		} else {
			p.line(bad("Held:"), plain(" "+r.Reason))
		}
	}
	p.step(r.Next)
}

func sentence(s string) string { return strings.ToUpper(s[:1]) + s[1:] + "." }

func resultSpan(result record.Result, gating bool) span {
	switch {
	case result == record.Pass:
		return good("✓")
	case !result.Red():
		return warn("?")
	case gating:
		return bad("✗")
	}
	return warn("✗")
}

// saysNothing reports whether a row is that of a gate which had nothing to do, and holds nothing up.
func saysNothing(row output.Gate) bool {
	return gates.HadNothingToDo(row.Evidence) && (!row.Gating || row.Result == record.Pass)
}

func (p *printer) gates(v *load.View, rows []output.Gate) {
	width := 0
	for _, row := range rows {
		width = max(width, len(row.ID))
	}
	for _, row := range rows {
		result := string(row.Result)
		if !row.Gating {
			result += " (advisory)"
		}
		if row.Cached && v.RanGate(row.ID) {
			result += " (cached)"
		}
		hasTail := row.Result.Red() && strings.TrimSpace(row.Tail) != row.Evidence
		// The tail and the reason for the hold would both repeat it.
		repeated := hasTail && row.Gating && strings.Contains(row.Tail, row.Evidence)
		if repeated || row.Evidence == gates.NoOutput(0) {
			row.Evidence = ""
		}
		p.line(plain("  "), resultSpan(row.Result, row.Gating),
			plain(fmt.Sprintf(" %-*s  %s  ", width, row.ID, result)), dim(row.Evidence))
		if !row.Result.Red() {
			continue
		}
		if hasTail {
			p.block("      ", dim(row.Tail))
		}
		if _, err := os.Stat(v.GateLog(row.ID)); err == nil {
			p.line(dim("      full log: " + relative(v.GateLog(row.ID))))
		}
		p.block("      ", plain(p.asCalled(row.Advice)))
	}
}

func (p *printer) findings(findings []record.Finding) {
	for _, f := range findings {
		mark := warn("!")
		if !f.Blocks() {
			mark = dim("·")
		}
		label := string(f.Kind)
		if !f.Open {
			label = "cleared"
		}
		first, rest, _ := strings.Cut(f.Words(), "\n")
		p.line(plain("  "), mark, plain(" "), bold(string(f.ID)), dim("  "+label+"  "), plain(first))
		p.block("      ", plain(rest))
		if f.Blocks() && f.Evidence != record.FileGates && !strings.Contains(f.Text, f.Evidence) {
			p.line(dim("      " + f.Evidence))
		}
	}
}

// loops prints a listing.
func (p *printer) loops(lines []output.Loop) {
	rows := make([][]span, len(lines))
	listed := make(map[record.LoopID]bool, len(lines))
	for _, r := range lines {
		listed[r.ID] = true
	}
	for i, r := range lines {
		name := r.ID.Short()
		// The bare name would mean a work item, or a later loop.
		if !r.ID.IsItem() && name == string(r.ID.Item()) && (listed[r.ID.Item()] || listed[r.ID.Use(2)]) {
			name += "@1"
		}
		rows[i] = []span{bold(name), stateSpan(r), plain(r.Branch), whySpan(r)}
	}
	p.table([]string{"LOOP", "STATE", "BRANCH", "WHY"}, rows)
}

// relative shortens a path below the working directory.
func relative(path string) string {
	if dir, err := os.Getwd(); err == nil {
		return strings.TrimPrefix(path, dir+string(os.PathSeparator))
	}
	return path
}
