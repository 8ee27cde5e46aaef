package cli

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// progress shows work in hand. On a terminal it redraws a few lines and clears
// them at the end; anywhere else it prints only remarks.
type progress struct {
	mu       sync.Mutex
	out      *printer
	tasks    []task
	attempts map[record.LoopID]load.Attempt
	drawn    int
	ticking  *time.Timer
}

type task struct {
	load.Event
	started time.Time
}

const redrawEvery = 100 * time.Millisecond

func newProgress(out *printer) *progress {
	return &progress{out: out, attempts: map[record.LoopID]load.Attempt{}}
}

func (p *progress) show(e load.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.Attempt != nil {
		p.attempts[e.Loop] = *e.Attempt
		return
	}
	if e.Task == "" {
		p.erase()
		p.out.line(dim(p.out.asCalled(e.Text)))
		_ = p.out.flush() // Progress has nowhere to report a failure.
		return
	}
	if p.out.width == 0 || os.Getenv("TERM") == "dumb" {
		return
	}
	same := func(t task) bool { return t.Loop == e.Loop && t.Task == e.Task }
	switch i := slices.IndexFunc(p.tasks, same); {
	case e.Said != "" && i < 0:
		return
	case e.Said != "":
		p.tasks[i].Said = e.Said
	case e.Done && i >= 0:
		p.tasks[i].Event = e
	default:
		p.tasks = append(slices.DeleteFunc(p.tasks, same), task{e, time.Now()})
	}
	// Work that ends before the first tick never flickers.
	if p.ticking == nil {
		p.ticking = time.AfterFunc(redrawEvery, p.draw)
	}
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ticking == nil {
		return
	}
	p.erase()
	room := max(p.out.height/2, 1)
	for len(p.tasks) > room {
		i := slices.IndexFunc(p.tasks, func(t task) bool { return t.Done })
		if i < 0 {
			break
		}
		p.tasks = slices.Delete(p.tasks, i, i+1)
	}
	many := slices.ContainsFunc(p.tasks, func(t task) bool { return t.Loop != p.tasks[0].Loop })
	for _, t := range p.tasks[:min(room, len(p.tasks))] {
		line := p.out.format(t.spans(many, p.attempts[t.Loop])...)
		p.out.raw(lipgloss.NewStyle().MaxWidth(p.out.width-1).Render(line) + "\n")
		p.drawn++
	}
	_ = p.out.flush()
	p.ticking.Reset(redrawEvery)
}

func (t task) spans(withLoop bool, attempt load.Attempt) []span {
	name := " " + t.Task + "  "
	if withLoop {
		name = " " + t.Loop.Short() + ":" + name
	}
	switch {
	case t.Row != nil:
		return []span{plain("  "), resultSpan(t.Row.Result, t.Row.Gating), plain(name), dim(string(t.Row.Result))}
	case t.Done:
		return []span{dim("  ·"), plain(name), dim(t.Text)}
	default:
		elapsed := time.Since(t.started)
		frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
		frame := frames[int(elapsed/redrawEvery)%len(frames)]
		return []span{
			warn("  " + string(frame)), plain(name), dim(elapsed.Truncate(time.Second).String()),
			plain(describeAttempt(attempt)), dim("  " + render.Line(t.Said)),
		}
	}
}

// describeAttempt reads like "  attempt 2 (test failed)  $0.42". The cost is that of the calls that have ended.
func describeAttempt(a load.Attempt) string {
	var text string
	if a.Number > 0 {
		text = fmt.Sprintf("  attempt %d", a.Number)
	}
	if a.Why != "" {
		text += fmt.Sprintf(" (%.40s)", a.Why)
	}
	if a.Spent != nil && a.Spent.CostUSD != nil {
		text += fmt.Sprintf("  $%.2f", *a.Spent.CostUSD)
	}
	return text
}

func (p *progress) erase() {
	if p.drawn > 0 {
		p.out.raw(fmt.Sprintf("\x1b[%dF\x1b[J", p.drawn))
		p.drawn = 0
	}
}

// stop clears the display. A later event starts it again.
func (p *progress) stop() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ticking != nil {
		p.ticking.Stop()
	}
	p.ticking, p.tasks = nil, nil
	p.erase()
	_ = p.out.flush()
}
