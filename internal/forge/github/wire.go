package github

import (
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// This file has GitHub's JSON, as the REST API and event payloads spell it.
// Each type's method plain returns the same as one of package forge's types.

// wire is JSON that stands for a T.
type wire[T any] interface{ plain() T }

type userJSON struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

func (u userJSON) plain() forge.User {
	user := forge.User{Login: u.Login}
	switch u.Type {
	case "User":
		user.Kind = forge.Person
	case "Bot":
		user.Kind = forge.App
	}
	return user
}

type repoJSON struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

func (r repoJSON) plain() forge.Repo {
	owner, name, _ := strings.Cut(r.FullName, "/")
	return forge.Repo{Owner: owner, Name: name}
}

type issueJSON struct {
	ID       int64     `json:"id"`
	Number   int       `json:"number"`
	URL      string    `json:"html_url"`
	Title    string    `json:"title"`
	Body     string    `json:"body"`
	User     userJSON  `json:"user"`
	ClosedAt time.Time `json:"closed_at"`
	Pull     *struct{} `json:"pull_request"`
}

func (i issueJSON) plain() forge.Issue {
	return forge.Issue{
		ID:       i.ID,
		Number:   i.Number,
		URL:      i.URL,
		Title:    i.Title,
		Body:     i.Body,
		User:     i.User.plain(),
		ClosedAt: i.ClosedAt,
		IsPull:   i.Pull != nil,
	}
}

type commentJSON struct {
	ID        int64     `json:"id"`
	Node      string    `json:"node_id"`
	URL       string    `json:"html_url"`
	Body      string    `json:"body"`
	User      userJSON  `json:"user"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

func (c commentJSON) plain() forge.Comment {
	return forge.Comment{
		ID:        c.ID,
		Node:      c.Node,
		URL:       c.URL,
		Body:      c.Body,
		User:      c.User.plain(),
		CreatedAt: c.CreatedAt,
		UpdatedAt: c.UpdatedAt,
	}
}

type pullJSON struct {
	NodeID      string          `json:"node_id"`
	Number      int             `json:"number"`
	URL         string          `json:"html_url"`
	Title       string          `json:"title"`
	Body        string          `json:"body"`
	User        userJSON        `json:"user"`
	Draft       bool            `json:"draft"`
	Head        sideJSON        `json:"head"`
	Base        sideJSON        `json:"base"`
	CreatedAt   time.Time       `json:"created_at"`
	UpdatedAt   time.Time       `json:"updated_at"`
	ClosedAt    time.Time       `json:"closed_at"`
	MergedAt    time.Time       `json:"merged_at"`
	MergedBy    userJSON        `json:"merged_by"`
	MergeCommit record.ObjectID `json:"merge_commit_sha"`
}

func (p pullJSON) plain() forge.Pull {
	return forge.Pull{
		ID:            p.NodeID,
		Number:        p.Number,
		URL:           p.URL,
		Title:         p.Title,
		Body:          p.Body,
		User:          p.User.plain(),
		Draft:         p.Draft,
		Head:          p.Head.plain(),
		Base:          p.Base.plain(),
		Ref:           PullRef(p.Number),
		DefaultBranch: p.Base.Repo.DefaultBranch,
		CreatedAt:     p.CreatedAt,
		UpdatedAt:     p.UpdatedAt,
		ClosedAt:      p.ClosedAt,
		MergedAt:      p.MergedAt,
		MergedBy:      p.MergedBy.plain(),
		MergeCommit:   p.MergeCommit,
	}
}

type sideJSON struct {
	Branch string          `json:"ref"`
	Commit record.ObjectID `json:"sha"`
	Repo   repoJSON        `json:"repo"`
}

func (s sideJSON) plain() forge.Side {
	return forge.Side{Branch: s.Branch, Commit: s.Commit, Repo: s.Repo.plain()}
}

type reviewJSON struct {
	ID          int64             `json:"id"`
	URL         string            `json:"html_url"`
	Body        string            `json:"body"`
	User        userJSON          `json:"user"`
	State       forge.ReviewState `json:"state"`
	Commit      record.ObjectID   `json:"commit_id"`
	SubmittedAt time.Time         `json:"submitted_at"`
}

func (r reviewJSON) plain() forge.Review {
	return forge.Review{
		ID:          r.ID,
		URL:         r.URL,
		Body:        r.Body,
		User:        r.User.plain(),
		State:       r.State,
		Commit:      r.Commit,
		SubmittedAt: r.SubmittedAt,
	}
}

type reviewCommentJSON struct {
	commentJSON
	Path      string `json:"path"`
	Line      int    `json:"line"`
	InReplyTo int64  `json:"in_reply_to_id"`
	Review    int64  `json:"pull_request_review_id"`

	OriginalCommit record.ObjectID `json:"original_commit_id"`
	OriginalLine   int             `json:"original_line"`
	Side           string          `json:"side"`
	SubjectType    string          `json:"subject_type"`
	DiffHunk       string          `json:"diff_hunk"`
}

func (c reviewCommentJSON) plain() forge.ReviewComment {
	made := forge.DiffPlace{Commit: c.OriginalCommit}
	// A comment on a whole file may still come with a line.
	if c.SubjectType != "file" {
		made.Line, made.Hunk = c.OriginalLine, c.DiffHunk
		if c.Side == "LEFT" {
			made.Side = record.Before
		}
	}
	return forge.ReviewComment{
		Comment:   c.commentJSON.plain(),
		Path:      c.Path,
		Line:      c.Line,
		InReplyTo: c.InReplyTo,
		Review:    c.Review,
		Made:      made,
	}
}

type statusJSON struct {
	Context     string      `json:"context"`
	State       forge.State `json:"state"`
	Description string      `json:"description"`
	TargetURL   string      `json:"target_url,omitempty"`
	CreatedAt   time.Time   `json:"created_at,omitzero"`
}

func (s statusJSON) plain() forge.Status { return forge.Status(s) }

type checkRunJSON struct {
	Name       string `json:"name"`
	Conclusion string `json:"conclusion"`
}

// plain counts neutral and skipped as a success, as GitHub's own rules do.
func (r checkRunJSON) plain() forge.Check {
	switch r.Conclusion {
	case "":
		return forge.Check{Name: r.Name, State: forge.Pending}
	case "success", "neutral", "skipped":
		return forge.Check{Name: r.Name, State: forge.Success}
	default:
		return forge.Check{Name: r.Name, State: forge.Failure}
	}
}

type runJSON struct {
	Suite      string           `json:"check_suite_node_id"`
	Number     int64            `json:"id"`
	Attempt    int              `json:"run_attempt"`
	URL        string           `json:"html_url"`
	Event      forge.Event      `json:"event"`
	Path       string           `json:"path"`
	Conclusion forge.Conclusion `json:"conclusion"`
	CreatedAt  time.Time        `json:"created_at"`
	Repo       repoJSON         `json:"head_repository"`
	Branch     string           `json:"head_branch"`
	Commit     record.ObjectID  `json:"head_sha"`
	HeadCommit struct {
		Tree record.ObjectID `json:"tree_id"`
	} `json:"head_commit"`
}

func (r runJSON) plain() forge.Run {
	workflow, _, _ := strings.Cut(r.Path, "@") // A ref may follow the path.
	return forge.Run{
		ID:         r.Suite,
		Attempt:    r.Attempt,
		Number:     r.Number,
		URL:        r.URL,
		Event:      r.Event,
		Workflow:   workflow,
		Conclusion: r.Conclusion,
		CreatedAt:  r.CreatedAt,
		Repo:       r.Repo.plain(),
		Branch:     r.Branch,
		Commit:     r.Commit,
		Tree:       r.HeadCommit.Tree,
	}
}

// plainAll converts a list.
func plainAll[T any, W wire[T]](items []W) []T {
	all := make([]T, len(items))
	for i, item := range items {
		all[i] = item.plain()
	}
	return all
}
