// Package report gathers what a lead looks at each morning, and writes it as
// one HTML page that asks for nothing else.
package report

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/handler/list"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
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
	// Words has what a person reads for each state and node.
	Words map[string]string `json:"words"`
	// Loops has the open ones first, and then the latest.
	Loops []*Loop         `json:"-"`
	Queue []record.LoopID `json:"queue"`
	Items []Item          `json:"items"`
	Act   *Act            `json:"act"`

	// First and Rest are Loops as the page gets them: most of them are packed, which leaves room for code.
	First []*Loop `json:"loops"`
	Rest  packed  `json:"more_loops,omitempty"`
	// Summaries are batches, each a list of HTML fragments.
	Summaries []packed `json:"summaries"`
	// Sheets has an entry for each open loop that can be read.
	Sheets map[record.LoopID]Sheet `json:"sheets"`
}

// Gather reads every loop and work item of a project, and as much of the open loops' sheets as a page has room for.
func Gather(ctx context.Context, p *load.Project, program string) (*Report, error) {
	r, err := gather(ctx, p, program)
	if err != nil {
		return nil, err
	}
	sheets, err := readSheets(ctx, p, r.Loops)
	if err != nil {
		return nil, err
	}
	if err := r.packLoops(); err != nil {
		return nil, err
	}
	room, err := r.roomForSheets()
	if err != nil {
		return nil, err
	}
	r.Sheets = allot(sheets, r.Queue, room)
	return r, nil
}

// GatherServed is Gather for a page that asks its server for the SheetOf a loop when that is opened.
func GatherServed(ctx context.Context, p *load.Project, program string) (*Report, error) {
	r, err := gather(ctx, p, program)
	if err != nil {
		return nil, err
	}
	r.Sheets = map[record.LoopID]Sheet{}
	for _, loop := range withSheets(r.Loops) {
		r.Sheets[loop.ID] = Sheet{OnRequest: true}
	}
	return r, r.packLoops()
}

func gather(ctx context.Context, p *load.Project, program string) (*Report, error) {
	r := &Report{
		Repo:    repoName(p),
		Base:    p.Base.Name,
		Commit:  p.Base.Tip.ID.Short(),
		Program: program,
		At:      time.Now().UTC().Truncate(time.Second),
		Graphs:  map[record.GraphName][]record.NodeID{},
		Words:   map[string]string{},
	}
	for _, state := range record.States {
		r.Words[string(state)] = state.Words()
	}
	for _, name := range []record.GraphName{record.PRLoop, record.WorkItemLoop} {
		g := verdict.GraphOf(name)
		r.Graphs[name] = slices.DeleteFunc(g.NodeIDs(), func(id record.NodeID) bool { return !g.OnTheWay(id) })
		for _, node := range g.Nodes {
			r.Words[string(node.ID)] = node.ID.Words()
		}
	}
	open, err := p.OpenLoops(ctx)
	if err != nil {
		return nil, err
	}
	// Act comes first: it needs the views as they were loaded, and is done with its memory before the summaries come.
	if r.Act, err = study(ctx, p, open); err != nil {
		return nil, err
	}
	if r.Loops, err = r.readLoops(ctx, p, open); err != nil {
		return nil, err
	}
	r.Act.markSignals(r.Loops)
	if r.Queue, err = queueAmong(ctx, p, r.Loops); err != nil {
		return nil, err
	}
	if r.Items, err = items(p, r.Loops); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Report) readLoops(ctx context.Context, p *load.Project, open load.OpenLoops) ([]*Loop, error) {
	loops, err := list.Map(ctx, p, open, "report", r.describe)
	if err != nil {
		return nil, err
	}
	for _, loop := range loops {
		if err := loop.judgeMerge(ctx); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(loops, func(a, b *Loop) int {
		return cmp.Or(a.rank()-b.rank(), b.At.Compare(a.At), cmp.Compare(a.ID, b.ID))
	})
	return loops, nil
}

func queueAmong(ctx context.Context, p *load.Project, loops []*Loop) ([]record.LoopID, error) {
	lines, err := list.Queue(ctx, p)
	queue := []record.LoopID{}
	for _, line := range lines {
		// A branch may have been made since the loops were read.
		if slices.ContainsFunc(loops, func(loop *Loop) bool { return loop.ID == line.ID }) {
			queue = append(queue, line.ID)
		}
	}
	return queue, err
}

func repoName(p *load.Project) string {
	return filepath.Base(strings.TrimSuffix(p.Repo.CommonDir, string(filepath.Separator)+".git"))
}
