package githubtest

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// route is an operation below /repos/{owner}/{repo}, named as in GitHub's
// description, with the role that a person and the scope that a workflow needs.
type route struct {
	pattern string
	role    Role
	scope   string
	status  int
	serve   func(*request) (reply, error)
}

func routes() []route {
	return []route{
		{"POST /issues", Read, "issues:write", 201, createIssue},
		{"GET /issues/{issue_number}", Read, "issues:read", 200, onIssue(func(_ *request, i *Issue) (reply, error) { return i.json(), nil })},
		{"GET /issues/{issue_number}/sub_issues", Read, "issues:read", 200, onIssue(func(r *request, i *Issue) (reply, error) { return page(r, i.children, (*Issue).json), nil })},
		{"POST /issues/{issue_number}/sub_issues", Write, "issues:write", 201, onIssue(addSubIssue)},
		{"GET /issues/{issue_number}/comments", Read, "", 200, onIssue(listComments)},
		{"POST /issues/{issue_number}/comments", Read, "", 201, onIssue(addComment)},
		{"PATCH /issues/comments/{comment_id}", Read, "", 200, editComment},
		{"GET /pulls", Read, "pull-requests:read", 200, listPulls},
		{"POST /pulls", Read, "pull-requests:write", 201, createPull},
		{"GET /pulls/{pull_number}", Read, "pull-requests:read", 200, onPull(func(_ *request, p *Pull) (reply, error) { return p.json(), nil })},
		{"PATCH /pulls/{pull_number}", Read, "pull-requests:write", 200, onPull(editPull)},
		{"PUT /pulls/{pull_number}/merge", Write, "contents:write", 200, onPull(mergePull)},
		{"GET /pulls/{pull_number}/reviews", Read, "pull-requests:read", 200, onPull(func(r *request, p *Pull) (reply, error) { return page(r, p.reviews, p.reviewJSON), nil })},
		{"GET /pulls/{pull_number}/comments", Read, "pull-requests:read", 200, onPull(func(r *request, p *Pull) (reply, error) { return page(r, p.onDiff, p.diffCommentJSON), nil })},
		{"GET /collaborators/{username}/permission", Write, "", 200, permission},
		{"POST /statuses/{sha}", Write, "statuses:write", 201, setStatus},
		{"GET /commits/{ref}/statuses", Read, "statuses:read", 200, listStatuses},
		{"GET /commits/{ref}/check-runs", Read, "checks:read", 200, listCheckRuns},
		{"GET /actions/runs", Read, "actions:read", 200, listRuns},
		{"GET /rules/branches/{branch}", Read, "", 200, listRules},
		{"POST /rulesets", Admin, "administration:write", 201, createRuleset},
	}
}

func onIssue(serve func(*request, *Issue) (reply, error)) func(*request) (reply, error) {
	return func(r *request) (reply, error) {
		if issue := r.repo.issue(r.number("issue_number")); issue != nil {
			return serve(r, issue)
		}
		return nil, errNotFound
	}
}

func onPull(serve func(*request, *Pull) (reply, error)) func(*request) (reply, error) {
	return func(r *request) (reply, error) {
		if issue := r.repo.issue(r.number("pull_number")); issue != nil && issue.pull != nil {
			return serve(r, issue.pull)
		}
		return nil, errNotFound
	}
}

// text reads a request's title and body.
func (r *request) text() (title, body string, err error) {
	var in struct{ Title, Body string }
	if err := r.decode(&in); err != nil {
		return "", "", err
	}
	if utf8.RuneCountInString(in.Body) > forge.MaxBody || utf8.RuneCountInString(in.Title) > 256 {
		return "", "", refuse(422, "Validation Failed: the title or the body is too long")
	}
	return in.Title, in.Body, nil
}

// mayTalk checks a workflow's scope for a conversation, and that a person who
// changes another's words can write.
func (r *request) mayTalk(i *Issue, level, author string) error {
	scope, role := "issues:", Read
	if i.pull != nil {
		scope = "pull-requests:"
	}
	if author != r.login {
		role = Write
	}
	if !r.may(i.repo, role, scope+level) {
		return refuse(403, "Resource not accessible by this token")
	}
	return nil
}

func createIssue(r *request) (reply, error) {
	title, body, err := r.text()
	if err != nil {
		return nil, err
	}
	return r.repo.openIssue(r.login, title, body).json(), nil
}

func addSubIssue(r *request, parent *Issue) (reply, error) {
	var in struct {
		ID int64 `json:"sub_issue_id"`
	}
	if err := r.decode(&in); err != nil {
		return nil, err
	}
	for _, child := range r.repo.issues {
		if child.stamp.id == in.ID && !slices.Contains(parent.children, child) {
			parent.children = append(parent.children, child)
			return parent.json(), nil
		}
	}
	return nil, refuse(422, "Validation Failed: the sub-issue is unknown or a duplicate")
}

func listComments(r *request, i *Issue) (reply, error) {
	return page(r, i.comments, i.commentJSON), r.mayTalk(i, "read", r.login)
}

func addComment(r *request, i *Issue) (reply, error) {
	_, body, err := r.text()
	if err = cmp.Or(err, r.mayTalk(i, "write", r.login)); err != nil {
		return nil, err
	}
	return i.commentJSON(i.comment(r.login, body)), nil
}

func editComment(r *request) (reply, error) {
	for _, i := range r.repo.issues {
		for _, c := range i.comments {
			if c.id != int64(r.number("comment_id")) {
				continue
			}
			_, body, err := r.text()
			if err = cmp.Or(err, r.mayTalk(i, "write", c.author)); err != nil {
				return nil, err
			}
			c.body, c.edited = body, i.repo.hub.stamp().at
			return i.commentJSON(c), nil
		}
	}
	return nil, errNotFound
}

func listPulls(r *request) (reply, error) {
	head, state := r.URL.Query().Get("head"), cmp.Or(r.URL.Query().Get("state"), "open")
	pulls := slices.DeleteFunc(r.repo.pulls(), func(p *Pull) bool {
		return head != "" && head != p.from.owner()+":"+p.branch || state != "all" && p.closed.IsZero() != (state == "open")
	})
	slices.Reverse(pulls)
	return page(r, pulls, func(p *Pull) object {
		o := p.json()
		delete(o, "merged_by")
		return o
	}), nil
}

func createPull(r *request) (reply, error) {
	var ask forge.NewPull
	_, _, err := r.text()
	if err = cmp.Or(err, r.decode(&ask)); err != nil {
		return nil, err
	}
	p, err := r.repo.openPull(r.login, ask)
	if err != nil {
		return nil, err
	}
	return p.json(), nil
}

func editPull(r *request, p *Pull) (reply, error) {
	var edit forge.PullEdit
	_, _, err := r.text()
	if err = cmp.Or(err, r.decode(&edit), r.mayTalk(p.Issue, "write", p.author)); err != nil {
		return nil, err
	}
	if edit.Body != "" && edit.Body != p.body {
		p.edit(edit.Body)
	}
	if edit.Base != "" && edit.Base != p.base {
		err = p.retarget(edit.Base)
	}
	return p.json(), err
}

func mergePull(r *request, p *Pull) (reply, error) {
	var in struct {
		SHA    record.ObjectID
		Method forge.MergeMethod `json:"merge_method"`
	}
	if err := r.decode(&in); err != nil {
		return nil, err
	}
	if in.SHA != "" && in.SHA != p.head {
		return nil, refuse(409, "Head branch was modified. Review and try the merge again.")
	}
	err := p.merge(r.login, in.Method, false)
	return object{"sha": p.mergeCommit, "merged": true, "message": "Pull Request successfully merged"}, err
}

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
	if commit == "" || utf8.RuneCountInString(s.Description) > github.MaxDescription || strings.ContainsFunc(s.Description, func(c rune) bool { return c > 0xFFFF }) {
		return nil, refuse(422, "Validation Failed: no such commit, or a description that is too long or has 4-byte characters")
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

func listRuns(r *request) (reply, error) {
	runs := slices.DeleteFunc(slices.Clone(r.repo.runs), func(run *run) bool { return run.Event.branch != r.URL.Query().Get("branch") })
	slices.Reverse(runs)
	return object{"total_count": len(runs), "workflow_runs": page(r, runs, r.repo.runJSON)}, nil
}

func listRules(r *request) (reply, error) {
	rules, checks := objects{}, objects{}
	for _, name := range r.repo.required {
		checks = append(checks, object{"context": name})
	}
	if len(checks) > 0 && r.PathValue("branch") == DefaultBranch {
		rules = append(rules, object{"type": "required_status_checks", "parameters": object{"strict_required_status_checks_policy": false, "required_status_checks": checks}})
	}
	return rules, nil
}

func createRuleset(r *request) (reply, error) {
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
	return object{"id": r.repo.hub.stamp().id, "name": in.Name, "source": r.repo.Name, "enforcement": in.Enforcement}, r.repo.require(checks)
}
