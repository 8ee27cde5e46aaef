// Package report gathers what a lead looks at each morning, and writes it as
// one HTML page that asks for nothing else.
package report

import (
	"cmp"
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/act"
	"github.com/git-pdca/gh-pdca/internal/handler/list"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Report is all that the page shows. Its JSON is for the page alone, and no contract.
type Report struct {
	Repo    string    `json:"repo"`
	Base    string    `json:"base"`
	Commit  string    `json:"commit"`
	Program string    `json:"program"`
	At      time.Time `json:"at"`
	// Version is set by a server, and makes the page ask it for a later one.
	Version record.Digest `json:"version,omitempty"`

	// Graphs lists each graph's nodes on the way to complete.
	Graphs map[record.GraphName][]record.NodeID `json:"graphs"`
	// Loops has the open ones first, and then the latest.
	Loops []*Loop         `json:"loops"`
	Queue []record.LoopID `json:"queue"`
	Items []Item          `json:"items"`
	Act   *act.Report     `json:"act"`
	// Summaries are batches: each a gzipped JSON list of HTML fragments.
	Summaries [][]byte `json:"summaries"`
}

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
}

// maxSignals bounds the signals on the page; `act` lists them all.
const maxSignals = 25

// Gather reads every loop and work item of a project. It uses no network.
func Gather(ctx context.Context, p *load.Project, program string) (*Report, error) {
	r := &Report{
		Repo: repoName(
			p,
		),
		Base:    p.Base.Name,
		Commit:  p.Base.Tip.ID.Short(),
		Program: program,
		At:      time.Now().UTC().Truncate(time.Second),
		Graphs:  map[record.GraphName][]record.NodeID{},
		Loops:   []*Loop{},
		Queue:   []record.LoopID{},
	}
	for _, name := range []record.GraphName{record.PRLoop, record.WorkItemLoop} {
		g := verdict.GraphOf(name)
		r.Graphs[name] = slices.DeleteFunc(g.NodeIDs(), func(id record.NodeID) bool { return !g.OnTheWay(id) })
	}
	loops, err := list.Map(ctx, p, "report", r.describe)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(loops, func(a, b *Loop) int {
		return cmp.Or(a.rank()-b.rank(), b.At.Compare(a.At), cmp.Compare(a.ID, b.ID))
	})
	r.Loops = append(r.Loops, loops...)
	if r.Summaries, err = pack(loops); err != nil {
		return nil, err
	}
	queue, err := list.Queue(ctx, p)
	if err != nil {
		return nil, err
	}
	for _, line := range queue {
		// A branch may have been made since the loops were read.
		if slices.ContainsFunc(loops, func(loop *Loop) bool { return loop.ID == line.ID }) {
			r.Queue = append(r.Queue, line.ID)
		}
	}
	if r.Items, err = items(p, r.Loops); err != nil {
		return nil, err
	}
	if r.Act, err = act.Study(ctx, p); err != nil {
		return nil, err
	}
	r.Act.Signals = r.Act.Signals[:min(len(r.Act.Signals), maxSignals)]
	return r, nil
}

func repoName(p *load.Project) string {
	return filepath.Base(strings.TrimSuffix(p.Repo.CommonDir, string(filepath.Separator)+".git"))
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
	if n := len(v.Path()); n > 0 && !slices.Contains(r.Graphs[s.Graph], v.Node()) {
		loop.Reached = v.Path()[n-1].From
	}
	if b.Publish != nil {
		loop.PR = b.Publish.PR
	}
	if totals := b.Telemetry.Totals(); totals != nil {
		loop.CostUSD = inCents(totals.CostUSD)
	}
	switch {
	case len(b.Decisions) > 0:
		loop.At = b.Decisions[len(b.Decisions)-1].At
	case b.Summary != nil && b.Summary.Outcome != nil:
		loop.At = b.Summary.Outcome.At
	case b.GraphState != nil:
		loop.At = b.GraphState.Started
	}
	if v.Forced() {
		v.Recompute()
		loop.NeverPassed = v.NeverPassed
	}
	if s.Item != nil {
		loop.Inner = verdict.InnerLoops(s)
		for _, node := range v.Nodes() {
			if node.Skipped {
				loop.Skipped = append(loop.Skipped, node.Node)
			}
		}
	}
	loop.HTML = toHTML(v.Summary())
	return loop
}

// title is the start of what the brief says is wrong or wanted.
func title(brief *record.Brief) string {
	const most = 160
	text := []rune(render.Line(strings.NewReplacer("`", "", "**", "").Replace(brief.Get(record.FieldDefect))))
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
