package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/loopback"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// maxBody leaves room for a role's answer once it is quoted.
const maxBody = 4 * roles.MaxAnswer

// Server serves the report and the API of specs/openapi.yaml, on loopback only.
type Server struct {
	*loopback.Server

	checkout  Checkout
	page      livePage
	listeners listeners
}

// Listen takes a port, or any free one for 0.
func Listen(checkout Checkout, port uint16) (*Server, error) {
	local, err := loopback.Listen(loopback.Options{Port: port, Command: checkout.Program + " serve", Refuse: refuse})
	if err != nil {
		return nil, err
	}
	return &Server{Server: local, checkout: checkout}, nil
}

// Serve answers until ctx ends, which also interrupts the requests in hand.
func (s *Server) Serve(ctx context.Context) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.servePage)
	// A browser can read, and only a program can run anything.
	mux.Handle("GET /report.json", s.ForPage(http.HandlerFunc(s.serveReport)))
	mux.Handle("GET /sheet.json", s.ForPage(http.HandlerFunc(s.serveSheet)))
	mux.Handle("GET /lines.json", s.ForPage(http.HandlerFunc(s.serveLines)))
	mux.Handle("/", s.ForPrograms(s.api()))
	return s.Server.Serve(ctx, mux)
}

func (s *Server) api() http.Handler {
	const api = "/api/v1/"
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+api+"assignments", s.listeners.serve)
	mux.Handle("GET "+api+"loops", handle(s, listLoops))
	mux.Handle("GET "+api+"graph", handle(s, show))
	mux.Handle("POST "+api+"graph/status", handle(s, status))
	mux.Handle("POST "+api+"graph/check", handle(s, checkLoop))
	mux.Handle("POST "+api+"graph/advance", handle(s, withDelivery(s, advance)))
	mux.Handle("POST "+api+"graph/complete", handle(s, withDelivery(s, complete)))
	mux.Handle("POST "+api+"graph/force", handle(s, withDelivery(s, takeSigned(record.KindForce))))
	mux.Handle("POST "+api+"graph/skip", handle(s, withDelivery(s, takeSigned(record.KindSkip))))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(
			w,
			http.StatusNotFound,
			fault.Usagef("there is no %s %s; specs/openapi.yaml lists what there is", r.Method, r.URL.Path),
		)
	})
	return mux
}

func handle[Request any](s *Server, do verb[Request]) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var req Request
		if err := decode(w, r, &req); err != nil {
			refuse(w, http.StatusBadRequest, fault.Usagef("cannot read the request: %w", err))
			return
		}
		a, err := do.run(r.Context(), s.checkout, req)
		reply(w, statusOf(err), a)
	}
}

// decode reads a request from the body of a POST, or else from the query. It
// refuses an unknown key, since a misspelt address would mean the current branch.
func decode[Request any](w http.ResponseWriter, r *http.Request, req *Request) error {
	var body io.Reader = http.MaxBytesReader(w, r.Body, maxBody)
	query, err := url.ParseQuery(r.URL.RawQuery)
	switch {
	case err != nil:
		return err
	case r.Method == http.MethodPost && len(query) > 0:
		return errors.New("it has a query, and a POST takes only a body")
	case r.Method != http.MethodPost:
		fields := map[string]any{} // pr is a number, and the others are strings.
		for key := range query {
			fields[key] = query.Get(key)
			if key == "pr" {
				fields[key] = json.Number(query.Get(key))
			}
		}
		data, err := json.Marshal(fields)
		if err != nil {
			return errors.New("pr is not a number")
		}
		body = strings.NewReader(string(data))
	}
	dec := json.NewDecoder(body)
	dec.DisallowUnknownFields()
	err = dec.Decode(req)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf(
			"%s cannot be a JSON %s",
			cmp.Or(strings.TrimPrefix(wrong.Field, "address."), "the body"),
			wrong.Value,
		)
	} else if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	if _, err := dec.Token(); !errors.Is(err, io.EOF) {
		return errors.New("it is more than one JSON object")
	}
	return nil
}

func statusOf(err error) int {
	switch {
	case err == nil:
		return http.StatusOK
	case errors.Is(err, load.ErrNoLoop):
		return http.StatusNotFound
	}
	return map[fault.Kind]int{
		fault.Waiting: http.StatusAccepted,
		fault.Held:    http.StatusConflict,
		fault.Usage:   http.StatusBadRequest,
		fault.Infra:   http.StatusInternalServerError,
	}[fault.KindOf(err)]
}

func refuse(w http.ResponseWriter, code int, why error) {
	a := &answer{}
	a.Conclude(why)
	reply(w, code, a)
}

func reply(w http.ResponseWriter, code int, a *answer) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(a) // It fails only if the client has gone.
}
