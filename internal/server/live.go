package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/next"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/loopback"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/report"
)

// livePage keeps the report until a branch moves.
type livePage struct {
	sync.Mutex
	report *report.Report
}

func (l *livePage) current(ctx context.Context, p *load.Project, program string) (*report.Report, error) {
	branches, err := p.Repo.Branches(ctx)
	if err != nil {
		return nil, err
	}
	ledger, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	tips := record.AddList(record.NewFields("report"), ledger.Commits())
	for _, b := range append(branches, p.Head, p.Default, p.Base) {
		tips = tips.Add(b.Ref, string(b.Tip.ID))
	}
	l.Lock()
	defer l.Unlock()
	if l.report == nil || l.report.Version != tips.Digest() {
		fresh, err := report.GatherServed(ctx, p, program)
		if err != nil {
			return nil, err
		}
		fresh.Version, l.report = tips.Digest(), fresh
	}
	return l.report, nil
}

// servePage gives a browser the empty page, which enters by itself, and a program the whole report.
func (s *Server) servePage(w http.ResponseWriter, r *http.Request) {
	browser, token := strings.Contains(r.Header.Get("Accept"), "text/html"), s.IsToken(r.URL.Query().Get("token"))
	switch {
	case browser && token:
		// The token must not stay in the address bar.
		http.Redirect(w, r, s.BriefPath(), http.StatusSeeOther)
	case token:
		s.serveReport(w, r)
	case browser && r.Header.Get("Authorization") == "":
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = report.WriteServed(w, loopback.Script) // It fails only if the client has gone.
	default:
		s.ForPrograms(http.HandlerFunc(s.serveReport)).ServeHTTP(w, r)
	}
}

// serveReport serves the whole page, or the data that the open page asks for again and again.
func (s *Server) serveReport(w http.ResponseWriter, r *http.Request) {
	var current *report.Report
	err := s.checkout.open(r.Context(), func(p *load.Project) (err error) {
		if r.URL.Path == "/" {
			// A program may save this page, so it has the sheets in it.
			current, err = report.Gather(r.Context(), p, s.checkout.Program)
			return err
		}
		current, err = s.page.current(r.Context(), p, s.checkout.Program)
		return err
	})
	// A write fails only if the client has gone.
	switch {
	case err != nil:
		refuse(w, statusOf(err), err)
	case r.URL.Path == "/":
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = current.WriteHTML(w)
	case r.Header.Get("If-None-Match") == strconv.Quote(string(current.Version)):
		w.WriteHeader(http.StatusNotModified)
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(current)
	}
}

// withDelivery makes a verb hand the assignment that it ends with to the listeners.
func withDelivery[Request any](s *Server, do verb[Request]) verb[Request] {
	return func(ctx context.Context, p *load.Project, req Request, a *answer) error {
		stop := do(ctx, p, req, a)
		if a.view == nil {
			return stop
		}
		var err error
		a.Delivery, err = next.Deliver(ctx, a.view, s.listeners.send)
		return fault.Worst(stop, err)
	}
}

// listeners are the open streams of assignments.
type listeners struct {
	sync.Mutex
	streams map[http.ResponseWriter]bool
}

func (l *listeners) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	l.Lock()
	if l.streams == nil {
		l.streams = map[http.ResponseWriter]bool{}
	}
	// Whoever has read this comment misses no later event.
	l.streams[w] = write(w, ": listening\n\n") == nil
	l.Unlock()
	<-r.Context().Done()
	l.Lock()
	delete(l.streams, w)
	l.Unlock()
}

// send delivers an assignment to every listener. It succeeds if any of them took it.
func (l *listeners) send(_ context.Context, loop output.Loop) error {
	data, err := json.Marshal(loop)
	if err != nil {
		return fmt.Errorf("encode the assignment: %w", err)
	}
	l.Lock()
	defer l.Unlock()
	err = errors.New("nobody is listening to /api/v1/assignments")
	for w, open := range l.streams {
		l.streams[w] = open && write(w, fmt.Sprintf("event: assignment\ndata: %s\n\n", data)) == nil
		if l.streams[w] {
			err = nil
		}
	}
	return err
}

// write sends one event, and gives up on a listener that does not read it in time.
func write(w http.ResponseWriter, event string) error {
	stream := http.NewResponseController(w)
	if err := stream.SetWriteDeadline(time.Now().Add(5 * time.Second)); err != nil {
		return fmt.Errorf("set a deadline for the event: %w", err)
	}
	_, err := fmt.Fprint(w, event)
	return errors.Join(err, stream.Flush())
}
