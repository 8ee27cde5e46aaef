package githubtest

import (
	"time"
)

// Issue is an issue, or the conversation of a pull request.
type Issue struct {
	Number int

	repo        *Repo
	stamp       stamp
	author      string
	title, body string
	closed      time.Time
	reason      string
	comments    []*comment
	children    []*Issue
	pull        *Pull
}

type comment struct {
	stamp
	author, body string
	// edited is its updated_at, and rewritten says that its text did change then.
	edited    time.Time
	rewritten bool
}

// OpenIssue files an issue.
func (r *Repo) OpenIssue(login, title, body string) *Issue {
	defer r.hub.lock()()
	return r.openIssue(login, title, body)
}

func (r *Repo) openIssue(login, title, body string) *Issue {
	issue := &Issue{Number: len(r.issues) + 1, repo: r, stamp: r.hub.stamp(), author: login, title: title, body: body}
	r.issues = append(r.issues, issue)
	return issue
}

// Issue returns an issue or a pull request's conversation, or nil.
func (r *Repo) Issue(number int) *Issue {
	defer r.hub.lock()()
	return r.issue(number)
}

func (r *Repo) issue(number int) *Issue {
	if number < 1 || number > len(r.issues) {
		return nil
	}
	return r.issues[number-1]
}

// Body returns the description.
func (i *Issue) Body() string {
	defer i.repo.hub.lock()()
	return i.body
}

// Close closes it, with a reason such as "not_planned" or none.
func (i *Issue) Close(reason string) {
	defer i.repo.hub.lock()()
	i.closed, i.reason = i.repo.hub.stamp().at, reason
}

// Comment adds a comment.
func (i *Issue) Comment(login, body string) {
	defer i.repo.hub.lock()()
	i.comment(login, body)
}

func (i *Issue) comment(login, body string) *comment {
	c := &comment{stamp: i.repo.hub.stamp(), author: login, body: body}
	c.edited = c.at
	i.comments = append(i.comments, c)
	return c
}

// EditComment replaces the text of login's latest comment. With the same text,
// only its updated_at moves, as it now and then does on GitHub with no edit.
func (i *Issue) EditComment(login, body string) {
	defer i.repo.hub.lock()()
	for n := len(i.comments) - 1; n >= 0; n-- {
		if c := i.comments[n]; c.author == login {
			c.body, c.edited, c.rewritten = body, i.repo.hub.stamp().at, c.rewritten || body != c.body
			return
		}
	}
	i.repo.hub.t.Fatalf("fake GitHub: %s has no comment on #%d", login, i.Number)
}

// Comments returns the text of login's comments, oldest first.
func (i *Issue) Comments(login string) []string {
	defer i.repo.hub.lock()()
	var bodies []string
	for _, c := range i.comments {
		if c.author == login {
			bodies = append(bodies, c.body)
		}
	}
	return bodies
}
