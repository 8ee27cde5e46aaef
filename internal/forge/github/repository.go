package github

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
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

// rules lists the rules of the active rulesets that cover a branch.
func (c *Client) rules(ctx context.Context, branch string) ([]rule, error) {
	all, err := pages[[]rule](ctx, c, c.url("/rules/branches/%s", url.PathEscape(branch)), nil)
	return slices.Concat(all...), namePlan(err)
}

// namePlan turns GitHub's offer of an upgrade, which only its message tells from a missing permission, into ErrPlan.
func namePlan(err error) error {
	if errors.Is(err, forge.ErrForbidden) && strings.Contains(err.Error(), "Upgrade to GitHub") {
		return fault.Heldf("%w; make it public, or move to GitHub Pro or Team", forge.ErrPlan)
	}
	return err
}

// protection is what anyone who can read is told of a branch's classic protection.
type protection struct {
	Enabled bool `json:"enabled"`
	Checks  struct {
		Level    string   `json:"enforcement_level"`
		Contexts []string `json:"contexts"`
	} `json:"required_status_checks"`
}

// protection is the zero value for a branch that does not exist.
func (c *Client) protection(ctx context.Context, branch string) (protection, error) {
	type answer struct{ Protection protection }
	found, err := send[answer](ctx, c, get(c.url("/branches/%s", url.PathEscape(branch))))
	if errors.Is(err, forge.ErrNotFound) {
		return protection{}, nil
	}
	if err != nil {
		return protection{}, err
	}
	return found.Protection, nil
}

// RequiredChecks lists the checks that rulesets and classic protection require on a branch.
func (c *Client) RequiredChecks(ctx context.Context, branch string) ([]string, error) {
	rules, err := c.rules(ctx, branch)
	if err != nil {
		return nil, err
	}
	classic, err := c.protection(ctx, branch)
	if err != nil {
		return nil, err
	}
	var names []string
	if classic.Checks.Level != "off" {
		names = classic.Checks.Contexts
	}
	for _, r := range rules {
		for _, check := range r.Parameters.Checks {
			names = append(names, check.Context)
		}
	}
	return names, nil
}

// PushRules implements forge.Forge.
func (c *Client) PushRules(ctx context.Context, branch string) ([]string, error) {
	rules, err := c.rules(ctx, branch)
	if err != nil {
		return nil, err
	}
	classic, err := c.protection(ctx, branch)
	if err != nil {
		return nil, err
	}
	var names []string
	if classic.Enabled {
		names = append(names, "branch protection")
	}
	for _, r := range rules {
		harmless := r.Type == "deletion" || r.Type == "non_fast_forward" || r.Type == "copilot_code_review"
		if !harmless && !slices.Contains(names, r.Type) {
			names = append(names, r.Type)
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
	return namePlan(err)
}
