package githubtest

import (
	"unicode/utf8"

	"github.com/git-pdca/gh-pdca/internal/forge"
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
		{"GET /issues/{issue_number}", Read, "issues:read", 200, onIssue(getIssue)},
		{"GET /issues/{issue_number}/sub_issues", Read, "issues:read", 200, onIssue(listSubIssues)},
		{"POST /issues/{issue_number}/sub_issues", Write, "issues:write", 201, onIssue(addSubIssue)},
		{"GET /issues/{issue_number}/comments", Read, "", 200, onIssue(listComments)},
		{"POST /issues/{issue_number}/comments", Read, "", 201, onIssue(addComment)},
		{"PATCH /issues/comments/{comment_id}", Read, "", 200, editComment},
		{"GET /pulls", Read, "pull-requests:read", 200, listPulls},
		{"POST /pulls", Read, "pull-requests:write", 201, createPull},
		{"GET /pulls/{pull_number}", Read, "pull-requests:read", 200, onPull(getPull)},
		{"PATCH /pulls/{pull_number}", Read, "pull-requests:write", 200, onPull(editPull)},
		{"PUT /pulls/{pull_number}/merge", Write, "contents:write", 200, onPull(mergePull)},
		{"GET /pulls/{pull_number}/reviews", Read, "pull-requests:read", 200, onPull(listReviews)},
		{"GET /pulls/{pull_number}/comments", Read, "pull-requests:read", 200, onPull(listDiffComments)},
		{"GET /collaborators/{username}/permission", Write, "", 200, permission},
		{"POST /statuses/{sha}", Write, "statuses:write", 201, setStatus},
		{"GET /commits/{ref}/statuses", Read, "statuses:read", 200, listStatuses},
		{"GET /commits/{ref}/check-runs", Read, "checks:read", 200, listCheckRuns},
		{"GET /actions/runs", Read, "actions:read", 200, listRuns},
		{"GET /actions/workflows/{workflow_id}/runs", Read, "actions:read", 200, listRuns},
		{"GET /actions/workflows/{workflow_id}", Read, "actions:read", 200, getWorkflow},
		{"GET /actions/runs/{run_id}", Read, "actions:read", 200, onRun(getRun)},
		{"POST /actions/runs/{run_id}/rerun", Write, "actions:write", 201, onRun(rerun)},
		{"GET /branches/{branch}", Read, "contents:read", 200, getBranch},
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

// text reads a request's title and body, and refuses those that are too long.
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

// mayTalk reports whether the caller may "read" or "write" what author said in a
// conversation. A workflow needs the scope, and a person write permission for another's words.
func (r *request) mayTalk(i *Issue, level, author string) bool {
	scope, role := "issues:", Read
	if i.pull != nil {
		scope = "pull-requests:"
	}
	if author != r.login {
		role = Write
	}
	return r.may(i.repo, role, scope+level)
}
