// Package loopback serves a page to the person who ran the command, and to nobody else.
//
// Other users of the machine lack the secrets. Other sites in the person's browser are given
// away by their Origin, or by their Host if they have pointed their own name at loopback.
//
// The address that a person opens holds a ticket, which works once. The page trades it for
// a pass, and keeps that in the browser's storage, which belongs to one port. So the address bar,
// the history and a process's arguments hold nothing that still works. A cookie would not do,
// since a browser sends it to every port of the host.
package loopback

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"
)

// Server listens on 127.0.0.1.
type Server struct {
	// URL has no path.
	URL string
	// Token is for programs, and opens every route. No browser is given it.
	Token string

	// pass is for the page, and opens only the routes behind ForPage.
	pass     string
	tickets  tickets
	listener net.Listener
	options  Options
}

// Options say where to listen, and how to refuse.
type Options struct {
	// Port is 0 for any free one.
	Port uint16
	// Command is what the person ran, such as "git pdca serve". Refusals name it.
	Command string
	// Refuse writes a refusal as a JSON object with a "reason", which the page shows.
	Refuse func(w http.ResponseWriter, code int, why error)
}

// Listen takes the port, and makes this run's secrets.
func Listen(options Options) (*Server, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(int(options.Port)))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another --port", err)
	}
	return &Server{
		URL:      "http://" + listener.Addr().String(),
		Token:    rand.Text(),
		pass:     rand.Text(),
		tickets:  tickets{expiry: map[string]time.Time{}, spent: make(chan struct{}, 1)},
		listener: listener,
		options:  options,
	}, nil
}

// Serve answers until ctx ends, which also interrupts the requests in hand. It checks the Host
// and the Origin of every request. A route needs a secret only if it is behind ForPage or ForPrograms.
func (s *Server) Serve(ctx context.Context, routes http.Handler) error {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /enter", s.enter)
	mux.Handle("/", routes)
	web := &http.Server{
		Handler:           s.guard(mux),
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
	// Give interrupted requests a moment to end, then drop the connections that remain.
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
