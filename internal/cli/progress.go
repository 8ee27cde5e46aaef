package cli

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"charm.land/lipgloss/v2"

	"github.com/git-pdca/gh-pdca/internal/load"
)

// progress shows work in hand. On a terminal it redraws a few lines and clears
// them at the end; anywhere else it prints only remarks.
type progress struct {
	mu      sync.Mutex
	out     *printer
	tasks   []task
	drawn   int
	ticking *time.Timer
}

type task struct {
	load.Event
	started time.Time
}

const redrawEvery = 100 * time.Millisecond

func newProgress(out *printer) *progress { return &progress{out: out} }

func (p *progress) show(e load.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.Task == "" {
		p.erase()
		p.out.line(dim(e.Text))
		_ = p.out.flush() // Progress has nowhere to report a failure.
		return
	}
	if p.out.width == 0 || os.Getenv("TERM") == "dumb" {
		return
	}
	if i := slices.IndexFunc(
		p.tasks,
		func(t task) bool { return t.Loop == e.Loop && t.Task == e.Task },
	); i >= 0 &&
		e.Done {
		p.tasks[i].Event = e
	} else {
		p.tasks = append(
			slices.DeleteFunc(p.tasks, func(t task) bool { return t.Loop == e.Loop && t.Task == e.Task }),
			task{e, time.Now()},
		)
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
		p.out.raw(lipgloss.NewStyle().MaxWidth(p.out.width-1).Render(p.out.format(t.spans(many)...)) + "\n")
		p.drawn++
	}
	_ = p.out.flush()
	p.ticking.Reset(redrawEvery)
}

func (t task) spans(withLoop bool) []span {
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
		return []span{warn("  " + string(frame)), plain(name), dim(elapsed.Truncate(time.Second).String())}
	}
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
