package githubtest

import (
	"fmt"
	"strings"
)

// graphQL answers the client's four operations, which it knows by a word.
func (h *Hub) graphQL(r *request) (reply, error) {
	var in struct {
		Query     string
		Variables struct {
			ID, Owner, Name string
			Number          int
		}
	}
	if err := r.decode(&in); err != nil {
		return nil, err
	}
	failed := func(message string) (reply, error) { return object{"errors": []object{{"message": message}}}, nil }
	var p *Pull
	for _, repo := range h.repos {
		for _, run := range repo.runs {
			if run.suite() != in.Variables.ID {
				continue
			}
			if !r.may(repo, Read, "checks:read") {
				return failed("Resource not accessible by this token")
			}
			job := object{"databaseId": run.id, "name": run.Job, "conclusion": orNull(strings.ToUpper(run.Conclusion)), "annotations": object{"nodes": run.annotations()}}
			return object{"data": object{"node": object{"checkRuns": object{"totalCount": 1, "nodes": []object{job}}}}}, nil
		}
		for _, next := range repo.pulls() {
			if v := in.Variables; v.ID == fmt.Sprint("node-", next.stamp.id) || strings.EqualFold(repo.Name, v.Owner+"/"+v.Name) && v.Number == next.Number {
				p = next
			}
		}
	}
	switch {
	case p == nil || r.mayTalk(p.Issue, "read", r.login) != nil:
		return failed("Could not resolve to a PullRequest")
	case strings.Contains(in.Query, "lastEditedAt"):
		events := []object{}
		if !p.shifts.Base.IsZero() {
			events = append(events, object{"createdAt": p.shifts.Base})
		}
		pull := object{"lastEditedAt": orNull(p.shifts.Description), "timelineItems": object{"nodes": events}}
		return object{"data": object{"repository": object{"pullRequest": pull}}}, nil
	case r.mayTalk(p.Issue, "write", p.author) != nil:
		return failed("Resource not accessible by this token")
	case strings.Contains(in.Query, "markPullRequestReadyForReview"):
		p.draft = false
	case strings.Contains(in.Query, "convertPullRequestToDraft"):
		p.draft = true
	default:
		return nil, fmt.Errorf("unknown operation %q", in.Query)
	}
	return object{"data": object{}}, nil
}
