package github_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// clientOf returns a client whose GitHub is serve.
func clientOf(t *testing.T, serve http.HandlerFunc) *github.Client {
	t.Helper()
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	client := must(github.New(server.URL, "made-up", forge.Repo{Owner: "acme", Name: "app"}))(t)
	client.CountWaits()
	return client
}

func TestGraphQLsRefusalComesWithTheStatusOK(t *testing.T) {
	client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"errors":[{"type":"FORBIDDEN","message":"Resource not accessible by integration"}]}`)
	})
	if _, err := client.Jobs(t.Context(), forge.Run{}); !errors.Is(err, forge.ErrForbidden) {
		t.Errorf("got %v", err)
	}
}

func TestAMergeWhoseAnswerWasLostIsAMerge(t *testing.T) {
	head, other, merge := strings.Repeat("a", 40), strings.Repeat("b", 40), strings.Repeat("c", 40)
	for _, mergedHead := range []string{head, other} {
		var tries atomic.Int32
		client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodGet:
				fmt.Fprintf(w, `{"state":"closed","merged":true,"merged_at":"2026-01-01T00:00:00Z",`+
					`"merge_commit_sha":%q,"head":{"sha":%q}}`, merge, mergedHead)
			case tries.Add(1) == 1:
				w.WriteHeader(http.StatusBadGateway)
			default:
				w.WriteHeader(http.StatusMethodNotAllowed)
			}
		})
		got, err := client.Merge(t.Context(), 1, record.ObjectID(head), "squash")
		if mergedHead == head && string(got) != merge || mergedHead == other && fault.KindOf(err) != fault.Held {
			t.Errorf("with %s merged, got %q, %v", mergedHead, got, err)
		}
	}
}
