package github

import (
	"context"
	"net/http"
	"time"
)

// MaxBody is the most characters that a comment or a description may hold.
const MaxBody = 65536

// User is an account. It is the zero value where GitHub no longer knows one.
type User struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// IsPerson reports whether the account is a person's.
func (u User) IsPerson() bool { return u.Type == "User" }

// IsApp reports whether the account is an app's, such as a workflow's token.
func (u User) IsApp() bool { return u.Type == "Bot" }

// Issue is a ticket.
type Issue struct {
	ID     int64  `json:"id"`
	Number int    `json:"number"`
	URL    string `json:"html_url"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	User   User   `json:"user"`
	// ClosedAt is zero while the issue is open.
	ClosedAt time.Time `json:"closed_at"`
	// StateReason says why it was closed, such as "not_planned".
	StateReason string `json:"state_reason"`
	// Pull is set when the number belongs to a pull request.
	Pull *struct{} `json:"pull_request"`
}

// Comment is a comment in the conversation of an issue or a pull request.
type Comment struct {
	ID        int64     `json:"id"`
	URL       string    `json:"html_url"`
	Body      string    `json:"body"`
	User      User      `json:"user"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

type text struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body"`
}

// Issue reads an issue.
func (c *Client) Issue(ctx context.Context, number int) (*Issue, error) {
	return get[Issue](ctx, c, c.url("/issues/%d", number))
}

// CreateIssue files an issue.
func (c *Client) CreateIssue(ctx context.Context, title, body string) (*Issue, error) {
	return call[Issue](ctx, c, http.MethodPost, c.url("/issues"), text{Title: title, Body: body})
}

// SubIssues lists an issue's children.
func (c *Client) SubIssues(ctx context.Context, parent int) ([]Issue, error) {
	return list[Issue](ctx, c, c.url("/issues/%d/sub_issues", parent), nil)
}

// AddSubIssue makes child a sub-issue of parent.
func (c *Client) AddSubIssue(ctx context.Context, parent int, child *Issue) error {
	_, err := call[Issue](ctx, c, http.MethodPost, c.url("/issues/%d/sub_issues", parent), map[string]int64{"sub_issue_id": child.ID})
	return err
}

// Comments lists the conversation of an issue or a pull request, oldest first.
func (c *Client) Comments(ctx context.Context, number int) ([]Comment, error) {
	return list[Comment](ctx, c, c.url("/issues/%d/comments", number), nil)
}

// AddComment comments on an issue or a pull request.
func (c *Client) AddComment(ctx context.Context, number int, body string) (*Comment, error) {
	return call[Comment](ctx, c, http.MethodPost, c.url("/issues/%d/comments", number), text{Body: body})
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, id int64, body string) (*Comment, error) {
	return call[Comment](ctx, c, http.MethodPatch, c.url("/issues/comments/%d", id), text{Body: body})
}
