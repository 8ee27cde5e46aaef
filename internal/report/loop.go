package report

import (
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/sheetview"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Loop is a PR loop or a work item. It is kept small, since a page may hold 10,000.
type Loop struct {
	ID     record.LoopID    `json:"id"`
	Title  string           `json:"title,omitempty"`
	Graph  record.GraphName `json:"graph"`
	State  record.State     `json:"state"`
	Node   record.NodeID    `json:"node"`
	Status verdict.Status   `json:"status"`
	Reason string           `json:"reason,omitempty"`
	// Reached is where the loop left the way to complete, if it has.
	Reached record.NodeID   `json:"reached,omitempty"`
	Skipped []record.NodeID `json:"skipped,omitempty"`
	// NeverPassed is set for a forced loop.
	NeverPassed []record.NodeID `json:"never_passed,omitempty"`
	// Under lists the loops below this one that have not landed.
	Under []record.LoopID `json:"under,omitempty"`
	// Unmergeable marks an accepted loop that `check` would hold. Status and Reason are then that check's.
	Unmergeable bool `json:"unmergeable,omitempty"`

	// Gates have run on the loop's content. Red ones did not pass, and a person let the Waived ones of those through.
	Gates  []record.GateID `json:"gates,omitempty"`
	Red    []record.GateID `json:"red,omitempty"`
	Waived []record.Waiver `json:"waived,omitempty"`
	// Signals are places in Act's list.
	Signals []int `json:"signals,omitempty"`
	// Aliases are what else people call it: its brief's slug, its ticket, and its name before an import.
	Aliases []string `json:"aliases,omitempty"`

	Forced     bool      `json:"forced,omitempty"`
	Landed     bool      `json:"landed,omitempty"`
	Imported   bool      `json:"imported,omitempty"`
	Branch     string    `json:"branch,omitempty"`
	PR         int       `json:"pr,omitempty"`
	Findings   int       `json:"findings,omitempty"`
	Files      int       `json:"files,omitempty"`
	Attempt    int       `json:"attempt,omitempty"`
	CostUSD    *float64  `json:"cost,omitempty"`
	At         time.Time `json:"at,omitzero"`
	Assignment string    `json:"assignment,omitempty"`
	Command    string    `json:"command,omitempty"`
	// Summary is a batch of Report.Summaries, and a place in it.
	Summary [2]int `json:"summary"`

	// These are not for the page, but are cached with the rest.
	Needs []record.LoopID    `json:"-"`
	Inner []record.InnerLoop `json:"-"`
	HTML  string             `json:"-"`
	// Tasks is the brief's list of the item's tasks that the loop was begun for.
	Tasks string `json:"-"`

	// view is kept while the report is gathered, for a work item and for a PR loop that has not landed.
	view *load.View
}

// describe returns a loop as the page shows it. One that cannot be read has no view.
func (r *Report) describe(line output.Loop, v *load.View) *Loop {
	loop := &Loop{
		ID:         line.ID,
		Graph:      line.Graph,
		State:      line.State,
		Node:       line.Node,
		Status:     line.Status,
		Reason:     render.Line(line.Reason),
		Forced:     line.Forced,
		Landed:     line.Landed,
		Imported:   line.Imported,
		Branch:     render.Line(line.Branch),
		Findings:   line.OpenFindings,
		Files:      line.ChangedFiles,
		Assignment: render.Terminal(line.Next.Assignment),
		Command:    render.Line(line.Next.Command),
	}
	if v == nil {
		return loop
	}
	s, b := v.Snapshot, v.Snapshot.Bundle
	loop.Title, loop.Attempt, loop.Needs = title(s.Brief), b.AttemptNumber(), verdict.Prerequisites(s.Brief)
	loop.Aliases, loop.Tasks, loop.At = aliases(s), s.Brief.Get(record.FieldTasks), lastMoved(b)
	loop.addGates(s)
	if n := len(v.Path()); n > 0 && !slices.Contains(r.Graphs[s.Graph], v.Node()) {
		loop.Reached = v.Path()[n-1].From
	}
	if b.Publish != nil {
		loop.PR = b.Publish.PR
	}
	if totals := b.Telemetry.Totals(); totals != nil {
		loop.CostUSD = inCents(totals.CostUSD)
	}
	if v.Forced() {
		v.Recompute()
		loop.NeverPassed = v.NeverPassed
	}
	if s.Item != nil {
		loop.view, loop.Inner = v, verdict.InnerLoops(s)
		for _, node := range v.Nodes() {
			if node.Skipped {
				loop.Skipped = append(loop.Skipped, node.Node)
			}
		}
	}
	if s.Subject == verdict.OpenLoop {
		loop.view, loop.Under = v, v.Loop.Under
	}
	loop.HTML = sheetview.Markdown(string(v.Summary()))
	return loop
}

func (l *Loop) addGates(s *verdict.Snapshot) {
	ran := s.Current().Gates
	if ran == nil {
		return
	}
	for _, row := range ran.Rows {
		l.Gates = append(l.Gates, row.ID)
		if row.Result.Red() {
			l.Red = append(l.Red, row.ID)
		}
	}
	if len(l.Red) == 0 {
		return
	}
	for _, waiver := range verdict.Summary(s).Waivers {
		waiver.By, waiver.Reason = render.Line(waiver.By), render.Line(waiver.Reason)
		l.Waived = append(l.Waived, waiver)
	}
}

// judgeMerge gives an accepted loop the verdict on merging it, so that the page calls none ready that `check` holds.
func (l *Loop) judgeMerge(ctx context.Context) error {
	if l.view == nil || l.Graph != record.PRLoop || l.Status != verdict.Pass || l.Forced {
		return nil
	}
	v, err := l.view.ForMerge(ctx)
	if err != nil {
		// check cannot pass it either, as in a shallow clone.
		l.Unmergeable, l.Status, l.Reason = true, verdict.Failed, render.Line(err.Error())
		return context.Cause(ctx)
	}
	if v, err = v.AsMergeable(ctx); err != nil {
		return err
	}
	if v.Status() != verdict.Pass {
		l.Unmergeable, l.Status, l.Reason = true, v.Status(), render.Line(v.Reason())
		l.Assignment, l.Command = render.Terminal(v.Step().Assignment), render.Line(v.Step().Command)
	}
	return nil
}

func aliases(s *verdict.Snapshot) (names []string) {
	add := func(name string) {
		if name = clip(name); name != "" && name != s.ID.Short() && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	add(s.Brief.Get(record.FieldSlug))
	add(s.Brief.Get(record.FieldTicket))
	if _, number := intake.Ticket(s.Brief.Get(record.FieldTicket)); number > 0 {
		add("#" + strconv.Itoa(number))
	}
	if imported := s.Bundle.Imported; imported != nil {
		add(imported.Bundle)
	}
	return names
}

// lastMoved is when a loop was last decided on, or else begun.
func lastMoved(b *record.Bundle) time.Time {
	switch {
	case len(b.Decisions) > 0:
		return b.Decisions[len(b.Decisions)-1].At
	case b.Summary != nil && b.Summary.Outcome != nil:
		return b.Summary.Outcome.At
	case b.GraphState != nil:
		return b.GraphState.Started
	}
	return time.Time{}
}

// title is the start of what the brief says is wrong or wanted.
func title(brief *record.Brief) string { return clip(brief.Get(record.FieldDefect)) }

// clip makes a field of a brief one short line of plain text.
func clip(field string) string {
	const most = 160
	text := []rune(render.Line(strings.ReplaceAll(strings.ReplaceAll(field, "`", ""), "**", "")))
	if len(text) > most {
		return string(text[:most]) + "…"
	}
	return string(text)
}

// rank puts open loops first, then imported ones that can go on, then those that are over.
func (l *Loop) rank() int {
	switch {
	case l.Imported && l.Command != "":
		return 1
	case l.Landed || l.State == record.Discontinued || l.State == record.Resolved:
		return 2
	}
	return 0
}

// inCents rounds dollars as the page shows them, which keeps it small. An unknown cost stays unknown.
func inCents(dollars *float64) *float64 {
	if dollars == nil {
		return nil
	}
	return new(math.Round(*dollars*100) / 100)
}
