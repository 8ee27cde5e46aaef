package github

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/forge"
)

// CanWrite implements forge.Forge.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	type answer struct{ Permission string }
	user, err := send[answer](ctx, c, get(c.url("/collaborators/%s/permission", url.PathEscape(login))))
	if errors.Is(err, forge.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return user.Permission == "write" || user.Permission == "admin", nil
}

const requiredChecksRule = "required_status_checks"

type rule struct {
	Type       string         `json:"type"`
	Parameters ruleParameters `json:"parameters"`
}

type ruleParameters struct {
	Strict bool            `json:"strict_required_status_checks_policy"`
	Checks []requiredCheck `json:"required_status_checks"`
}

type requiredCheck struct {
	Context string `json:"context"`
}

// RequiredChecks lists the checks that active rulesets require on a branch.
func (c *Client) RequiredChecks(ctx context.Context, branch string) ([]string, error) {
	rules, err := pages[[]rule](ctx, c, c.url("/rules/branches/%s", url.PathEscape(branch)), nil)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, r := range slices.Concat(rules...) {
		if r.Type != requiredChecksRule {
			continue
		}
		for _, check := range r.Parameters.Checks {
			names = append(names, check.Context)
		}
	}
	return names, nil
}

// adminRole is the id of the repository role "admin" in a ruleset's bypass list.
const adminRole = 5

// Protect implements forge.Forge, with a ruleset.
func (c *Client) Protect(ctx context.Context) error {
	type object = map[string]any
	ruleset := object{
		"name":        "pdca",
		"target":      "branch",
		"enforcement": "active",
		"bypass_actors": []object{
			{"actor_type": "RepositoryRole", "actor_id": adminRole, "bypass_mode": "pull_request"},
		},
		"conditions": object{
			"ref_name": object{"include": []string{"~DEFAULT_BRANCH"}, "exclude": []string{}},
		},
		"rules": []rule{{
			Type:       requiredChecksRule,
			Parameters: ruleParameters{Checks: []requiredCheck{{Context: forge.LoopContext}}},
		}},
	}
	_, err := send[struct{}](ctx, c, post(c.url("/rulesets"), ruleset))
	return err
}
