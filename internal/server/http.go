package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// maxBody leaves room for a role's answer once it is quoted.
const maxBody = 4 * roles.MaxAnswer

// Server serves the report and the API of specs/openapi.yaml, on loopback only.
type Server struct {
	// URL has no path. Token is made for this run.
	URL, Token string

	checkout  Checkout
	listener  net.Listener
	page      livePage
	listeners listeners
}

// Listen takes a port, or any free one for 0.
func Listen(checkout Checkout, port uint16) (*Server, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(int(port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --port", err)
	}
	return &Server{
		URL:      "http://" + listener.Addr().String(),
		Token:    rand.Text(),
		checkout: checkout,
		listener: listener,
	}, nil
}

// Serve answers until ctx ends, which also interrupts the requests in hand.
func (s *Server) Serve(ctx context.Context) error {
	web := &http.Server{
		Handler:           s.guard(s.routes()),
		ReadHeaderTimeout: 10 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(s.listener) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve %s: %w", s.URL, err)
	case <-ctx.Done():
	}
	// Give interrupted gates a moment to end, then drop the connections that remain.
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
	defer cancel()
	err := web.Shutdown(grace)
	if errors.Is(err, context.DeadlineExceeded) {
		err = web.Close()
	}
	if err != nil {
		return fmt.Errorf("stop the server: %w", err)
	}
	return nil
}

func (s *Server) routes() http.Handler {
	const api = "/api/v1/"
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.serveReport)
	mux.HandleFunc("GET /report.json", s.serveReport)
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

// guard keeps out other users of this machine, who lack the token, and other
// sites in the user's browser, whose Origin or rebound Host gives them away.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("X-Frame-Options", "DENY")
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") {
			token = ""
		}
		if r.URL.Path == "/" {
			// A browser cannot add a header, and a cookie would go to every port of the host.
			token = cmp.Or(r.URL.Query().Get("token"), token)
		}
		// Any port will do, so that a tunnel may use its own.
		host, origin := strings.ToLower((&url.URL{Host: r.Host}).Hostname()), r.Header.Get("Origin")
		switch {
		case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
			refuse(w, http.StatusForbidden, fault.Usagef("the Host %q is not loopback", r.Host))
		case origin != "" && origin != "http://"+r.Host:
			refuse(w, http.StatusForbidden, fault.Usagef("the Origin %q is not this server", origin))
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.Token)) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(
				w,
				http.StatusUnauthorized,
				fault.Usagef("this needs the token that git pdca serve printed when it started"),
			)
		default:
			next.ServeHTTP(w, r)
		}
	})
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
