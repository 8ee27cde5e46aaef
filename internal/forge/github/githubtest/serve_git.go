package githubtest

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/cgi"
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
	role, scope := Read, "contents:read"
	if strings.Contains(r.URL.RequestURI(), "git-receive-pack") {
		role, scope = Write, "contents:write"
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
	program, err := proc.LookPath("git")
	body, readErr := io.ReadAll(r.Body)
	if err = errors.Join(err, readErr); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	// CGI takes no chunked body.
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	r.URL.Path = "/" + repo.Name + ".git/" + parts[3]
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Dir: h.dir, Stderr: io.Discard,
		Env: append(gitEnv(), "GIT_PROJECT_ROOT="+h.dir, "GIT_HTTP_EXPORT_ALL=1")}
	if role != Write || r.Method != http.MethodPost {
		backend.ServeHTTP(countingWriter{ResponseWriter: w, count: &h.sent}, r)
		return
	}
	// Whoever sees the push end sees the pull requests follow it.
	defer h.lock()()
	backend.ServeHTTP(w, r)
	if err := h.pushed(); err != nil {
		h.t.Errorf("fake GitHub: %v", err)
	}
}

type countingWriter struct {
	http.ResponseWriter
	count *atomic.Int64
}

func (w countingWriter) Write(data []byte) (int, error) {
	w.count.Add(int64(len(data)))
	return w.ResponseWriter.Write(data)
}
