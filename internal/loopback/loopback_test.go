package loopback

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

// start serves /page for the page, /api for programs, and /open for anyone.
func start(t *testing.T) *Server {
	t.Helper()
	refuse := func(w http.ResponseWriter, code int, why error) { http.Error(w, why.Error(), code) }
	s, err := Listen(Options{Command: "gh pdca serve", Refuse: refuse})
	if err != nil {
		t.Fatal(err)
	}
	ok := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	mux := http.NewServeMux()
	mux.Handle("/open", ok)
	mux.Handle("/page", s.ForPage(ok))
	mux.Handle("/api", s.ForPrograms(ok))
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx, mux) }()
	t.Cleanup(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return s
}

// ask sends a request such as "GET /page", with headers such as "Host: localhost".
func ask(t *testing.T, s *Server, request string, headers ...string) (code int, body string) {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	if len(resp.Cookies()) > 0 || resp.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("%s may leave something in the browser: %v", request, resp.Header)
	}
	return resp.StatusCode, string(data)
}

func bearing(secret string) string { return "Authorization: Bearer " + secret }

func ticketOf(address string) string {
	_, ticket, _ := strings.Cut(address, "ticket=")
	return ticket
}

func enter(t *testing.T, s *Server, ticket string, headers ...string) (pass string) {
	t.Helper()
	var reply struct{ Pass string }
	_, body := ask(t, s, "POST /enter", append(headers, bearing(ticket))...)
	_ = json.Unmarshal([]byte(body), &reply) // A refusal has no pass.
	return reply.Pass
}

func TestGuard(t *testing.T) {
	s, other := start(t), start(t)
	pass, token := bearing(enter(t, s, ticketOf(s.Address()))), bearing(s.Token)
	for _, c := range []struct {
		name, request string
		headers       []string
		want          int
	}{
		{"an open route", "GET /open", nil, 200},
		{"the page", "GET /page", []string{pass}, 200},
		{"a program reads the page's data", "GET /page", []string{token}, 200},
		{"a program", "POST /api", []string{token}, 200},
		{"the page cannot run anything", "POST /api", []string{pass}, 401},
		{"no secret", "GET /page", nil, 401},
		{"an empty secret", "GET /page", []string{bearing("")}, 401},
		{"a ticket is no pass", "GET /page", []string{bearing(ticketOf(s.Address()))}, 401},
		{"another run's pass", "GET /page", []string{bearing(enter(t, other, ticketOf(other.Address())))}, 401},
		{"a cookie", "GET /page", []string{"Cookie: pdca-pass=" + s.pass}, 401},
		{"its own origin", "POST /page", []string{pass, "Origin: " + s.URL}, 200},
		{"a tunnel", "POST /page", []string{pass, "Host: localhost:9", "Origin: http://localhost:9"}, 200},
		{"another port", "POST /page", []string{pass, "Origin: " + other.URL}, 403},
		{"a sandboxed frame", "POST /page", []string{pass, "Origin: null"}, 403},
		{"a rebound name", "GET /open", []string{"Host: rebound.example"}, 403},
		{"a name that begins like loopback", "GET /page", []string{pass, "Host: localhost.example"}, 403},
	} {
		if got, body := ask(t, s, c.request, c.headers...); got != c.want {
			t.Errorf("%s: got %d %s, want %d", c.name, got, body, c.want)
		}
	}
	if _, body := ask(t, s, "GET /page"); !strings.Contains(body, "address that gh pdca serve printed") {
		t.Errorf("a page is told %q", body)
	}
}

func TestATicketWorksOnce(t *testing.T) {
	s := start(t)
	for _, address := range []string{s.BriefPath(), s.Address()} {
		ticket := ticketOf(address)
		ask(t, s, "GET /enter", bearing(ticket))
		if enter(t, s, ticket, "Origin: https://other.example") != "" {
			t.Error("another site has entered")
		}
		if len(s.AddressUsed()) > 0 {
			t.Error("the printed address counts as used, and is not")
		}
		if pass := enter(t, s, ticket); pass == "" || pass == s.Token {
			t.Errorf("the first use gave %q", pass)
		}
		if enter(t, s, ticket) != "" {
			t.Error("the second use gave a pass")
		}
	}
	if len(s.AddressUsed()) == 0 {
		t.Error("nobody hears that the printed address is used")
	}
	if enter(t, s, "") != "" {
		t.Error("no ticket gave a pass")
	}
	later := time.Now().Add(2 * time.Minute)
	if s.tickets.spend(ticketOf(s.BriefPath()), later) || !s.tickets.spend(ticketOf(s.Address()), later) {
		t.Error("only a brief ticket must expire")
	}
}
