package githubtest

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// operation is the body of a GraphQL request.
type operation struct {
	Query     string
	Variables struct {
		ID, Owner, Name string
		Number          int
		Head            record.ObjectID
	}
}

// graphQL answers the client's operations, which it knows by a word.
func (h *Hub) graphQL(r *request) (reply, error) {
	var op operation
	if err := r.decode(&op); err != nil {
		return nil, err
	}
	if strings.Contains(op.Query, "checkRuns") {
		return h.queryJobs(r, op.Variables.ID), nil
	}
	if strings.Contains(op.Query, "IssueComment") {
		return h.queryComment(op.Variables.ID), nil
	}

	p := h.pullOf(op)
	if p == nil || !r.mayTalk(p.Issue, "read", r.login) {
		return graphQLError("Could not resolve to a PullRequest"), nil
	}
	switch {
	case strings.Contains(op.Query, "lastEditedAt"):
		return p.queryShifts(), nil
	case strings.Contains(op.Query, "isInMergeQueue"):
		return p.queryQueue(), nil
	case strings.Contains(op.Query, "enqueuePullRequest"):
		return p.enqueueAt(r.login, op.Variables.Head), nil
	case !r.mayTalk(p.Issue, "write", p.author):
		return graphQLError(errForbidden.Error()), nil
	case strings.Contains(op.Query, "markPullRequestReadyForReview"):
		p.draft = false
	case strings.Contains(op.Query, "convertPullRequestToDraft"):
		p.draft = true
	default:
		return nil, fmt.Errorf("unknown operation %q", op.Query)
	}
	return object{"data": object{}}, nil
}

// graphQLError is how GraphQL refuses: in an answer whose status is a success.
func graphQLError(message string) object { return object{"errors": []object{{"message": message}}} }

// pullOf returns the pull request that an operation names by its id or by its number, or nil.
func (h *Hub) pullOf(op operation) *Pull {
	v := op.Variables
	for _, repo := range h.repos {
		inRepo := strings.EqualFold(repo.Name, v.Owner+"/"+v.Name)
		for _, p := range repo.pulls() {
			if v.ID == fmt.Sprint("node-", p.stamp.id) || inRepo && v.Number == p.Number {
				return p
			}
		}
	}
	return nil
}

func (p *Pull) queryShifts() object {
	events := []object{}
	if !p.shifts.Base.IsZero() {
		events = append(events, object{"createdAt": p.shifts.Base})
	}
	pull := object{"lastEditedAt": orNull(p.shifts.Description), "timelineItems": object{"nodes": events}}
	return object{"data": object{"repository": object{"pullRequest": pull}}}
}

func (h *Hub) queryJobs(r *request, suite string) object {
	for _, repo := range h.repos {
		for _, run := range repo.runs {
			if run.suite() != suite {
				continue
			}
			if !r.may(repo, Read, "checks:read") {
				return graphQLError(errForbidden.Error())
			}
			if !run.hadJob() {
				none := object{"totalCount": 0, "nodes": objects{}}
				return object{"data": object{"node": object{"checkRuns": none}}}
			}
			job := object{
				"databaseId":  run.id,
				"name":        run.Job,
				"conclusion":  orNull(strings.ToUpper(string(run.Conclusion))),
				"annotations": object{"nodes": run.annotations()},
			}
			jobs := object{"totalCount": 1, "nodes": []object{job}}
			return object{"data": object{"node": object{"checkRuns": jobs}}}
		}
	}
	return graphQLError("Could not resolve to a node")
}

func (h *Hub) queryComment(node string) object {
	for _, repo := range h.repos {
		for _, issue := range repo.issues {
			for _, c := range issue.comments {
				if node != fmt.Sprint("node-", c.id) {
					continue
				}
				found := object{"lastEditedAt": nil}
				if c.rewritten {
					found["lastEditedAt"] = c.edited
				}
				return object{"data": object{"node": found}}
			}
		}
	}
	return graphQLError("Could not resolve to a node")
}
