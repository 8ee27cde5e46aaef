// Package handover shows sheets in a browser, and hands each answer to the terminal.
//
// The page can only propose. It holds no key, and no request leads to a signature: an answer
// waits in a session until the terminal takes it, shows it and has the person confirm it.
package handover

import (
	"context"
	"sync"
	"time"

	"github.com/git-pdca/gh-pdca/internal/draft"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/loopback"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// outcome is what became of an answer.
type outcome string

// The outcomes.
const (
	signed outcome = "signed"
	// postponed is an answer with nothing to sign. Its words are kept.
	postponed outcome = "postponed"
	// declined is a no in the terminal.
	declined outcome = "declined"
	// changed is an answer about content that the loop no longer has.
	changed outcome = "changed"
	// failed is an answer that was refused, or a command that could not go on.
	failed outcome = "failed"
	// stopped is Ctrl-C in the terminal.
	stopped outcome = "stopped"
)

// result is what the page is told about its last answer.
type result struct {
	Outcome outcome `json:"outcome,omitempty"`
	// Message says the same in a sentence or two.
	Message string `json:"message,omitempty"`
}

// phase says whose move it is.
type phase string

const (
	reading    phase = "reading"
	confirming phase = "confirming"
	finished   phase = "finished"
)

// state is what every open tab follows.
type state struct {
	// Turn counts the changes of state.
	Turn    int           `json:"turn"`
	Phase   phase         `json:"phase"`
	Loop    record.LoopID `json:"loop"`
	Content record.Seal   `json:"content"`
	// Place says where the loop is in a queue, such as "2 of 5".
	Place string `json:"place,omitempty"`
	result
}

// offer is a sheet, and the loop that it was made of.
type offer struct {
	view  *load.View
	sheet *sheet.Sheet
}

// session is one run of the page. The terminal takes one of the answers, and then calls show or close.
type session struct {
	*loopback.Server

	program, stateDir string
	drafts            draft.Store
	// answers gives at most one answer for each call of show, about the content of that sheet.
	answers chan sheet.Answer
	// told receives when a page has heard that the session is finished.
	told chan struct{}
	stop func() error

	mu    sync.Mutex
	shown offer
	state state
	// moved is closed at the next change of state.
	moved chan struct{}
	// followed is set once a page follows the state.
	followed bool
}

// open serves the first sheet on a free port, until close.
func open(ctx context.Context, first offer, place string) (*session, error) {
	p := first.view.Loop.Project
	local, err := loopback.Listen(loopback.Options{Command: p.Program + " signoff --web", Refuse: refuse})
	if err != nil {
		return nil, err
	}
	s := &session{
		Server:   local,
		program:  p.Program,
		stateDir: p.Repo.StateDir(),
		drafts:   draft.In(p.Repo.StateDir()),
		answers:  make(chan sheet.Answer, 1),
		told:     make(chan struct{}, 1),
		moved:    make(chan struct{}),
	}
	s.show(first, place, result{})
	// The server outlasts an interrupt, so that the page hears of it.
	serving, cancel := context.WithCancel(context.WithoutCancel(ctx))
	ended := make(chan error, 1)
	go func() { ended <- local.Serve(serving, s.routes()) }()
	s.stop = func() error {
		cancel()
		return <-ended
	}
	return s, nil
}

// show offers a sheet for an answer, and tells the page what became of the last one.
func (s *session) show(shown offer, place string, last result) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.shown = shown
	s.state.Loop, s.state.Content, s.state.Place = shown.sheet.Loop, shown.sheet.Content, place
	s.move(reading, last)
}

// close tells the page how the session ended, and stops serving.
func (s *session) close(last result) error {
	s.mu.Lock()
	s.move(finished, last)
	followed := s.followed
	s.mu.Unlock()
	if followed {
		select {
		case <-s.told:
		case <-time.After(time.Second): // The tab has been closed.
		}
	}
	return s.stop()
}

// move begins a phase, and wakes the pages. The caller holds the lock.
func (s *session) move(to phase, last result) {
	s.state.Turn++
	s.state.Phase, s.state.result = to, last
	close(s.moved)
	s.moved = make(chan struct{})
}

var (
	errConfirming = fault.Heldf("The terminal is asking about an earlier answer. Reply to it there first.")
	errMovedOn    = fault.Heldf("The terminal has gone on from what this tab shows. Reload the page.")
)

// keep saves an answer's words. It may be about older content, which a later reading carries over.
func (s *session) keep(loop record.LoopID, a sheet.Answer) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.keepLocked(loop, a)
}

// keepLocked refuses once an answer is handed over, so that a late save cannot bring back comments that were signed.
func (s *session) keepLocked(loop record.LoopID, a sheet.Answer) error {
	switch {
	case s.state.Phase == confirming:
		return errConfirming
	case s.state.Phase == finished, loop != s.shown.sheet.Loop:
		return errMovedOn
	}
	return s.drafts.Save(loop, a)
}

// handOver passes an answer to the terminal, and takes no other until the next show.
func (s *session) handOver(loop record.LoopID, a sheet.Answer) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.keepLocked(loop, a); err != nil {
		return err
	}
	if a.Content != s.shown.sheet.Content {
		return errMovedOn
	}
	s.move(confirming, result{})
	s.answers <- a
	return nil
}

// await returns the state, once its turn is not the one that the page has seen.
func (s *session) await(ctx context.Context, seen int) state {
	s.mu.Lock()
	now, moved := s.state, s.moved
	s.followed = true
	s.mu.Unlock()
	if now.Turn != seen {
		return now
	}
	select {
	case <-moved:
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

func (s *session) offered() offer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shown
}
