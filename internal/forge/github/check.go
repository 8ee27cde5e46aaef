package github

import (
	"context"
	"net/http"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// MaxDescription is the most characters that a status's description may hold.
const MaxDescription = 140

// SetStatus posts a status on a commit.
func (c *Client) SetStatus(ctx context.Context, commit record.ObjectID, status forge.Status) error {
	// The latest status wins, so this is an update: posting it twice does no harm.
	_, err := send[struct{}](ctx, c, update(http.MethodPost, c.url("/statuses/%s", commit), statusJSON(status)))
	return err
}

// Statuses implements forge.Forge.
func (c *Client) Statuses(ctx context.Context, commit record.ObjectID) ([]forge.Status, error) {
	return list[statusJSON](ctx, c, c.url("/commits/%s/statuses", commit), nil)
}

// Checks lists the latest status of each context, and the latest check run of each name.
func (c *Client) Checks(ctx context.Context, commit record.ObjectID) ([]forge.Check, error) {
	statuses, err := c.Statuses(ctx, commit)
	if err != nil {
		return nil, err
	}
	var checks []forge.Check
	seen := map[string]bool{}
	for _, s := range statuses {
		name := strings.ToLower(s.Context)
		if !seen[name] {
			checks = append(checks, forge.Check{Name: s.Context, State: s.State})
		}
		seen[name] = true
	}

	type page struct {
		Runs []checkRunJSON `json:"check_runs"`
	}
	all, err := pages[page](ctx, c, c.url("/commits/%s/check-runs", commit), nil)
	if err != nil {
		return nil, err
	}
	for _, p := range all {
		checks = append(checks, plainAll(p.Runs)...)
	}
	return checks, nil
}
