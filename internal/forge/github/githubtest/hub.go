// Package githubtest is a fake GitHub for tests: an HTTP server on loopback
// over real bare repositories. It serves git and the parts of the API that the
// client uses, at the addresses of a GitHub Enterprise Server.
//
// A test plays the people through a Hub's methods, or through the testscript
// command in Script. Those methods end the test if git fails. When the variable
// PDCA_OPENAPI names GitHub's OpenAPI description, every exchange is checked
// against it.
package githubtest

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// T is the part of testing.TB that a Hub needs.
type T interface {
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
	TempDir() string
}

// Bot is the account that a workflow's token acts as.
const Bot = "github-actions[bot]"

// Hub is one fake GitHub.
type Hub struct {
	// URL is the server's address, and API that of its REST API.
	URL, API string

	t   T
	dir string

	mu    sync.Mutex
	repos map[string]*Repo
	jobs  map[string]actor
	calls []string
	// told is how many of the calls Calls has returned.
	told     int
	failures []*Failure
	// meanwhile holds what happens just before a request, by a part of its "METHOD /path".
	meanwhile map[string]func()
	serial    int64
	// sent counts the bytes that fetches were sent.
	sent atomic.Int64
}

// New starts a Hub that stops with the test.
func New(t T) *Hub {
	h := &Hub{
		t:         t,
		dir:       t.TempDir(),
		repos:     map[string]*Repo{},
		jobs:      map[string]actor{},
		meanwhile: map[string]func(){},
	}
	server := httptest.NewServer(h.handler())
	t.Cleanup(server.Close)
	h.URL, h.API = server.URL, server.URL+"/api/v3"
	return h
}

// Token is a person's token. Every login has an account.
func Token(login string) string { return "token-" + login }

// Env is the environment in which gh and git pdca use the hub as login.
func (h *Hub) Env(login string) []string {
	return []string{"GH_HOST=" + strings.TrimPrefix(h.URL, "http://"), "GH_ENTERPRISE_TOKEN=" + Token(login)}
}

// Calls returns the API requests since it was last called, as "METHOD /path".
func (h *Hub) Calls() []string {
	defer h.lock()()
	calls := slices.Clone(h.calls[h.told:])
	h.told = len(h.calls)
	return calls
}

// Served counts all API requests.
func (h *Hub) Served() int {
	defer h.lock()()
	return len(h.calls)
}

// Sent counts the bytes that git has fetched.
func (h *Hub) Sent() int64 { return h.sent.Load() }

// Failure answers API requests in the hub's place.
type Failure struct {
	// Call is a part of "METHOD /path". Empty matches every request.
	Call   string
	Status int
	Header map[string]string
	// Times is how many requests fail. 0 means all of them, until Mend.
	Times int
}

// Fail makes requests fail.
func (h *Hub) Fail(f Failure) {
	defer h.lock()()
	h.failures = append(h.failures, &f)
}

// Mend ends every Failure.
func (h *Hub) Mend() {
	defer h.lock()()
	h.failures = nil
}

// Meanwhile runs git in the repository just before the next request that
// matches call, as someone does who wins a race with it.
func (r *Repo) Meanwhile(call string, args ...string) {
	defer r.hub.lock()()
	r.hub.meanwhile[call] = func() {
		r.Git(args...)
		r.hub.must(r.hub.pushed())
	}
}

func (h *Hub) runMeanwhile(call string) {
	for part, happen := range h.meanwhile {
		if strings.Contains(call, part) {
			delete(h.meanwhile, part)
			happen()
		}
	}
}

// failure returns the Failure that answers a call, or nil, and counts its use.
func (h *Hub) failure(call string) *Failure {
	for i, f := range h.failures {
		if strings.Contains(call, f.Call) {
			f.Times--
			if f.Times == 0 {
				h.failures = slices.Delete(h.failures, i, i+1)
			}
			return f
		}
	}
	return nil
}

// lock guards all of the hub and its repositories. Exported methods take it, and the others expect it.
func (h *Hub) lock() (unlock func()) {
	h.mu.Lock()
	return h.mu.Unlock
}

// stamp is an id and a time. No two share a second, so their order is plain.
type stamp struct {
	id int64
	at time.Time
}

func (h *Hub) stamp() stamp {
	h.serial++
	return stamp{id: h.serial, at: time.Date(2026, 1, 1, 0, 0, int(h.serial), 0, time.UTC)}
}

// Role is a person's permission on a repository.
type Role string

// The roles. Everyone may read.
const (
	Read  Role = "read"
	Write Role = "write"
	Admin Role = "admin"
)

func (r Role) allows(need Role) bool { return need == Read || r == need || r == Admin }

// actor is whoever holds a token.
type actor struct {
	login string
	// repo and scopes limit a workflow's token.
	repo   *Repo
	scopes []string
}

func (h *Hub) actor(token string) (actor, bool) {
	if login, ok := strings.CutPrefix(token, Token("")); ok {
		return actor{login: login}, true
	}
	job, ok := h.jobs[token]
	return job, ok
}

// may reports whether the actor has a person's role, or a workflow's scope.
func (a actor) may(r *Repo, role Role, scope string) bool {
	if a.repo == nil {
		return r.roles[a.login].allows(role)
	}
	name, _, _ := strings.Cut(scope, ":")
	return a.repo == r && (scope == "" || slices.Contains(a.scopes, scope) || slices.Contains(a.scopes, name+":write"))
}

// git runs git in dir with no config of the user's, and trims its output.
func git(dir string, args ...string) (string, error) {
	cmd := proc.Cmd{Argv: append([]string{"git"}, args...), Dir: dir, Env: gitEnv()}
	out, err := proc.Output(context.Background(), cmd)
	if err != nil {
		err = fmt.Errorf("git %s: %w", strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(out)), err
}

func gitEnv() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=GitHub", "GIT_AUTHOR_EMAIL=github@example.com",
		"GIT_COMMITTER_NAME=GitHub", "GIT_COMMITTER_EMAIL=github@example.com",
	}
}

func (h *Hub) must(err error) {
	if err != nil {
		h.t.Fatalf("fake GitHub: %v", err)
	}
}

func (h *Hub) path(name string) string { return filepath.Join(h.dir, filepath.FromSlash(name)) }
