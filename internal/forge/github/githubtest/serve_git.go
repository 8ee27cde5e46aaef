package githubtest

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// serveFiles serves what lies below /<owner>/<repo>/: releases, and git.
func (h *Hub) serveFiles(w http.ResponseWriter, r *http.Request) {
	switch parts := strings.SplitN(r.URL.Path, "/", 4); {
	case len(parts) < 4:
		http.NotFound(w, r)
	case strings.HasPrefix(parts[3], "releases/download/"):
		http.FileServer(http.Dir(h.dir)).ServeHTTP(w, r)
	default:
		h.serveGit(w, r, parts)
	}
}

// serveGit speaks git's HTTP protocol. Fetching needs a token too, as in a private repository.
func (h *Hub) serveGit(w http.ResponseWriter, r *http.Request, parts []string) {
	service, role, scope := fetchService, Read, "contents:read"
	if strings.Contains(r.URL.RequestURI(), pushService) {
		service, role, scope = pushService, Write, "contents:write"
	}
	_, token, _ := r.BasicAuth()
	unlock := h.lock()
	repo := h.repos[strings.ToLower(parts[1]+"/"+strings.TrimSuffix(parts[2], ".git"))]
	who, known := h.actor(token)
	allowed := repo != nil && (repo.public && role == Read || who.may(repo, role, scope))
	unlock()
	if !known || len(r.Header.Values("Authorization")) > 1 {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Bad credentials", http.StatusUnauthorized)
		return
	}
	if !allowed {
		http.Error(w, "Permission denied", http.StatusForbidden)
		return
	}
	switch {
	case r.Method == http.MethodGet && parts[3] == "info/refs" && r.URL.Query().Get("service") == service:
		h.advertise(w, r, repo, service)
	case r.Method == http.MethodPost && parts[3] == service:
		h.exchange(w, r, repo, service)
	default:
		http.NotFound(w, r)
	}
}

// The services of gitprotocol-http(5). They are started here, since git http-backend
// would put two more processes in front of each, and tests make thousands of requests.
const (
	fetchService = "git-upload-pack"
	pushService  = "git-receive-pack"
)

// advertise answers a client's first request, with the repository's refs or capabilities.
func (h *Hub) advertise(w http.ResponseWriter, r *http.Request, repo *Repo, service string) {
	refs, err := advertisement(r, repo, service)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	// A packet's length counts its own four digits, and "0000" ends a section.
	title := "# service=" + service + "\n"
	w.Header().Set("Content-Type", "application/x-"+service+"-advertisement")
	h.send(w, service, fmt.Appendf(nil, "%04x%s0000%s", len(title)+4, title, refs))
}

// capabilities is all that version 2 of the protocol advertises to a fetch.
// Every repository here has the same config, and so the same ones.
var capabilities atomic.Pointer[[]byte]

func advertisement(r *http.Request, repo *Repo, service string) ([]byte, error) {
	onlyCapabilities := service == fetchService && r.Header.Get("Git-Protocol") == "version=2"
	if known := capabilities.Load(); onlyCapabilities && known != nil {
		return *known, nil
	}
	answer, err := proc.Output(r.Context(), serviceCmd(r, service, "--advertise-refs", repo.Dir))
	if onlyCapabilities && err == nil {
		capabilities.Store(&answer)
	}
	return answer, err
}

// exchange gives a request's body to a service, and sends back its answer.
func (h *Hub) exchange(w http.ResponseWriter, r *http.Request, repo *Repo, service string) {
	body, err := plainBody(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	cmd := serviceCmd(r, service, repo.Dir)
	cmd.Stdin = bytes.NewReader(body)
	if service == pushService {
		// Whoever sees the push end sees the pull requests follow it.
		defer h.lock()()
	}
	// The service finishes even if the client has gone. If it refuses, its answer says why.
	answer, err := proc.Output(context.WithoutCancel(r.Context()), cmd)
	if err != nil && proc.ExitCode(err) < 0 {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	if service == pushService {
		if err := h.pushed(); err != nil {
			h.t.Errorf("fake GitHub: %v", err)
		}
	}
	w.Header().Set("Content-Type", "application/x-"+service+"-result")
	h.send(w, service, answer)
}

func serviceCmd(r *http.Request, service string, args ...string) proc.Cmd {
	return proc.Cmd{
		Argv: append([]string{"git", strings.TrimPrefix(service, "git-"), "--stateless-rpc"}, args...),
		Env:  append(gitEnv(), "GIT_PROTOCOL="+r.Header.Get("Git-Protocol")),
	}
}

// plainBody reads a request's body, which git compresses when it is long.
func plainBody(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "gzip" {
		return io.ReadAll(r.Body)
	}
	plain, err := gzip.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(plain)
}

// send writes an answer, and counts its bytes if it is to a fetch.
func (h *Hub) send(w http.ResponseWriter, service string, answer []byte) {
	if service == fetchService {
		h.sent.Add(int64(len(answer)))
	}
	_, _ = w.Write(answer) // The client may have gone.
}
