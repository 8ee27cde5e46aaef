package proc_test

import (
	"slices"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

func TestGatesReachGitHubsCacheOnlyWhereItIsTheirOwn(t *testing.T) {
	t.Setenv("ACTIONS_RUNTIME_TOKEN", "cache")
	t.Setenv("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "identity")
	for event, want := range map[string]bool{"pull_request": true, "issue_comment": false, "workflow_dispatch": false} {
		t.Setenv("GITHUB_EVENT_NAME", event)
		env := proc.UntrustedEnv()
		if slices.Contains(env, "ACTIONS_RUNTIME_TOKEN=cache") != want {
			t.Errorf("on %s, want the cache's token: %v", event, want)
		}
		if slices.Contains(env, "ACTIONS_ID_TOKEN_REQUEST_TOKEN=identity") {
			t.Errorf("on %s, a gate can speak for the workflow", event)
		}
	}
}
