package github

import (
	"context"
	"net/http"
	"net/url"
)

// Repository is what GitHub says of a repository.
type Repository struct {
	// FullName is "<owner>/<repo>".
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

// CanWrite reports whether a user has write permission or more.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	answer, err := get[struct{ Permission string }](ctx, c, c.url("/collaborators/%s/permission", url.PathEscape(login)))
	if StatusCode(err) == http.StatusNotFound {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return answer.Permission == "write" || answer.Permission == "admin", nil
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
	rules, err := list[rule](ctx, c, c.url("/rules/branches/%s", url.PathEscape(branch)), nil)
	var names []string
	for _, r := range rules {
		if r.Type == requiredChecksRule {
			for _, check := range r.Parameters.Checks {
				names = append(names, check.Context)
			}
		}
	}
	return names, err
}

// adminRole is the id of the repository role "admin" in a ruleset's bypass list.
const adminRole = 5

// Protect creates a ruleset that requires LoopContext on the default branch.
// Admins may bypass it in a pull request, which is how a broken policy is repaired.
func (c *Client) Protect(ctx context.Context) error {
	_, err := call[struct{}](ctx, c, http.MethodPost, c.url("/rulesets"), map[string]any{
		"name": "pdca", "target": "branch", "enforcement": "active",
		"bypass_actors": []map[string]any{{"actor_type": "RepositoryRole", "actor_id": adminRole, "bypass_mode": "pull_request"}},
		"conditions":    map[string]any{"ref_name": map[string][]string{"include": {"~DEFAULT_BRANCH"}, "exclude": {}}},
		"rules":         []rule{{Type: requiredChecksRule, Parameters: ruleParameters{Checks: []requiredCheck{{Context: LoopContext}}}}},
	})
	return err
}
