package githubtest

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Event is what starts a workflow.
type Event struct {
	Name    string
	Payload []byte

	// from, branch, commit and its tree are what GitHub files the run under.
	from         *Repo
	branch       string
	commit, tree record.ObjectID
}

// Commit is the commit that a run of the event checks out.
func (e Event) Commit() record.ObjectID { return e.commit }

// From is the repository whose commit that is.
func (e Event) From() *Repo { return e.from }

func (r *Repo) event(name string, payload object) Event {
	payload["repository"] = r.json()
	data, err := json.Marshal(payload)
	r.hub.must(err)
	return Event{
		Name:    name,
		Payload: data,
		from:    r,
		branch:  DefaultBranch,
		commit:  r.tip("refs/heads/" + DefaultBranch),
	}
}

// Event returns the pull_request, pull_request_review or pull_request_target event of what happened last.
func (p *Pull) Event(name string) Event {
	defer p.repo.hub.lock()()
	payload := object{"pull_request": p.json(), "number": p.Number}
	switch {
	case name == "pull_request_review":
		payload["action"], payload["review"] = p.lastReview()
	case !p.closed.IsZero():
		payload["action"] = "closed"
	case p.announced == "":
		payload["action"] = "opened"
	case p.announced != p.head:
		payload["action"] = "synchronize"
	default:
		payload["action"] = "edited"
	}
	if name == "pull_request" {
		p.announced = p.head
	}
	e := p.repo.event(name, payload)
	e.from, e.branch, e.commit = p.from, p.branch, p.head
	return e
}

// lastReview returns the review that was last submitted or dismissed, as an event has it, and which it was.
func (p *Pull) lastReview() (action string, described object) {
	if len(p.reviews) == 0 {
		p.repo.hub.t.Fatalf("fake GitHub: #%d has no review", p.Number)
	}
	last := slices.MaxFunc(p.reviews, func(a, b *review) int { return a.edited.Compare(b.edited) })
	described = p.reviewJSON(last)
	described["state"] = strings.ToLower(string(last.state)) // Unlike the API, events use small letters.
	if last.state == forge.Dismissed {
		return "dismissed", described
	}
	return "submitted", described
}

// CommentEvent returns the issue_comment event of the latest comment.
func (i *Issue) CommentEvent() Event {
	defer i.repo.hub.lock()()
	return i.repo.event("issue_comment", object{
		"action":  "created",
		"issue":   i.json(),
		"comment": i.commentJSON(i.comments[len(i.comments)-1]),
	})
}

// Event returns the group's merge_group event.
func (g *Group) Event() Event {
	r := g.pull.repo
	defer r.hub.lock()()
	e := r.event("merge_group", object{"action": "checks_requested", "merge_group": object{
		"head_sha": g.Commit, "head_ref": "refs/heads/" + g.Branch,
		"base_sha": g.Base, "base_ref": "refs/heads/" + g.pull.base,
	}})
	e.branch, e.commit = g.Branch, g.Commit
	return e
}
