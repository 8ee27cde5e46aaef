package githubtest

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
)

func permission(r *request) (reply, error) {
	role := cmp.Or(r.repo.roles[r.PathValue("username")], Read)
	return object{"permission": role, "role_name": role, "user": nil}, nil
}

func setStatus(r *request) (reply, error) {
	s := status{stamp: r.repo.hub.stamp(), by: r.login}
	var in struct {
		forge.Status
		URL string `json:"target_url"`
	}
	if err := r.decode(&in); err != nil {
		return nil, err
	}
	s.Status, s.TargetURL = in.Status, in.URL
	commit := r.repo.tip(r.PathValue("sha"))
	switch {
	case commit == "":
		return nil, refuse(422, "Validation Failed: no such commit")
	case utf8.RuneCountInString(s.Description) > github.MaxDescription:
		return nil, refuse(422, "Validation Failed: the description is too long")
	case strings.ContainsFunc(s.Description, func(c rune) bool { return c > 0xFFFF }):
		return nil, refuse(422, "Validation Failed: the description has 4-byte characters")
	}
	r.repo.statuses[commit] = append(r.repo.statuses[commit], s)
	return r.repo.statusJSON(s), nil
}

func listStatuses(r *request) (reply, error) {
	statuses := slices.Clone(r.repo.statuses[r.repo.tip(r.PathValue("ref"))])
	slices.Reverse(statuses)
	return page(r, statuses, r.repo.statusJSON), nil
}

func listCheckRuns(r *request) (reply, error) {
	runs := r.repo.checkRuns(r.repo.tip(r.PathValue("ref")))
	return object{"total_count": len(runs), "check_runs": page(r, runs, r.repo.checkRunJSON)}, nil
}

var errUpgrade = refuse(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.")

func listRules(r *request) (reply, error) {
	if r.repo.free {
		return nil, errUpgrade
	}
	rules, checks := objects{}, objects{}
	for _, name := range r.repo.required {
		checks = append(checks, object{"context": name})
	}
	if r.repo.allRuled {
		rules = append(rules, object{"type": "required_signatures"})
	}
	if len(checks) > 0 && r.PathValue("branch") == DefaultBranch && !r.repo.classic {
		rules = append(rules, object{
			"type":       "required_status_checks",
			"parameters": object{"strict_required_status_checks_policy": false, "required_status_checks": checks},
		})
	}
	return rules, nil
}

func getBranch(r *request) (reply, error) {
	name, address := r.PathValue("branch"), r.repo.url()
	tip := r.repo.tip("refs/heads/" + name)
	if tip == "" {
		return nil, errNotFound
	}
	protected := r.repo.classic && name == DefaultBranch
	checks := object{"enforcement_level": "off", "contexts": []string{}, "checks": objects{}}
	if protected {
		checks["enforcement_level"], checks["contexts"] = "non_admins", append([]string{}, r.repo.required...)
	}
	inner := object{"url": address, "message": "", "comment_count": 0, "tree": object{"sha": tip, "url": address}}
	commit := object{"sha": tip, "commit": inner.with(nil, "author committer"), "parents": objects{}}
	return object{
		"name":           name,
		"commit":         commit.with(nil, "author committer").resource(r.repo.stamp, address, "comments"),
		"protected":      protected,
		"protection":     object{"enabled": protected, "required_status_checks": checks},
		"protection_url": address,
		"_links":         object{}.with(address, "html self"),
	}, nil
}

func createRuleset(r *request) (reply, error) {
	if r.repo.free {
		return nil, errUpgrade
	}
	var in struct {
		Name, Enforcement string
		Bypass            []object `json:"bypass_actors"`
		Rules             []struct {
			Parameters struct {
				Checks []struct{ Context string } `json:"required_status_checks"`
			}
		}
	}
	if err := r.decode(&in); err != nil {
		return nil, err
	}
	var checks []string
	for _, rule := range in.Rules {
		for _, check := range rule.Parameters.Checks {
			checks = append(checks, check.Context)
		}
	}
	r.repo.bypass = len(in.Bypass) > 0
	if err := r.repo.require(checks); err != nil {
		return nil, err
	}
	id := r.repo.hub.stamp().id
	return object{"id": id, "name": in.Name, "source": r.repo.Name, "enforcement": in.Enforcement}, nil
}
