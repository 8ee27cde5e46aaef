package githubtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// refusal is an answer other than success.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status: status, message: fmt.Sprintf(format, args...)}
}

var (
	errNotFound  = refuse(404, "Not Found")
	errForbidden = refuse(403, "Resource not accessible by this token")
)

// request is an authorised API request.
type request struct {
	*http.Request
	actor
	repo   *Repo
	body   []byte
	header http.Header
}

func (h *Hub) handler() http.Handler {
	mux := http.NewServeMux()
	for _, route := range routes() {
		method, path, _ := strings.Cut(route.pattern, " ")
		mux.HandleFunc(method+" /api/v3/repos/{owner}/{repo}"+path, func(w http.ResponseWriter, r *http.Request) {
			h.serveAPI(w, r, route)
		})
	}
	mux.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, r *http.Request) {
		h.serveAPI(w, r, route{status: http.StatusOK, serve: h.graphQL})
	})
	mux.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		h.t.Errorf("fake GitHub: no route for %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	})
	mux.HandleFunc("/", h.serveFiles)
	return mux
}

// serveAPI answers a request, and fails the test if the exchange is not as GitHub describes it.
func (h *Hub) serveAPI(w http.ResponseWriter, r *http.Request, route route) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	defer h.lock()()
	status := route.status
	answer, err := h.answer(&request{Request: r, body: body, header: w.Header()}, route)
	if refused, ok := errors.AsType[*refusal](err); ok {
		status, answer = refused.status, object{"message": refused.message, "documentation_url": h.URL}
	} else if err != nil {
		h.t.Errorf("fake GitHub: %s %s: %v", r.Method, r.URL, err)
		status = http.StatusInternalServerError
	}
	data, err := json.Marshal(answer)
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if err == nil && route.pattern != "" {
		err = conforms(r, body, status, w.Header(), data)
	}
	if err != nil {
		h.t.Errorf("fake GitHub: %s %s does not fit GitHub's description: %v", r.Method, r.URL, err)
	}
	w.WriteHeader(status)
	_, _ = w.Write(data) // The client may have gone.
}

// answer counts a request, applies what the test has arranged for it, authorises it, and serves it.
func (h *Hub) answer(r *request, route route) (reply, error) {
	call := r.Method + " " + strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/api"), "/v3")
	h.calls = append(h.calls, call)
	h.runMeanwhile(call)
	if f := h.failure(call); f != nil {
		for key, value := range f.Header {
			r.header.Set(key, value)
		}
		return nil, refuse(f.Status, "%s", http.StatusText(f.Status))
	}
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	var ok bool
	if r.actor, ok = h.actor(token); !ok {
		return nil, refuse(401, "Bad credentials")
	}
	if route.pattern != "" {
		r.repo = h.repos[strings.ToLower(r.PathValue("owner")+"/"+r.PathValue("repo"))]
		if r.repo == nil {
			return nil, errNotFound
		}
		if !r.may(r.repo, route.role, route.scope) {
			return nil, errForbidden
		}
	}
	return route.serve(r)
}

func (r *request) decode(into any) error {
	if err := json.Unmarshal(r.body, into); err != nil {
		return refuse(400, "Problems parsing JSON")
	}
	return nil
}

func (r *request) number(name string) int {
	n, _ := strconv.Atoi(cmp.Or(r.PathValue(name), r.URL.Query().Get(name)))
	return n
}

// page renders the requested page of items and links the next.
func page[T any](r *request, items []T, render func(T) object) objects {
	size, n := min(cmp.Or(r.number("per_page"), 30), 100), max(r.number("page"), 1)
	if n*size < len(items) {
		next := r.URL.Query()
		next.Set("page", strconv.Itoa(n+1))
		r.header.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, next.Encode()))
	}
	rendered := []object{}
	for _, item := range items[min((n-1)*size, len(items)):min(n*size, len(items))] {
		rendered = append(rendered, render(item))
	}
	return rendered
}
