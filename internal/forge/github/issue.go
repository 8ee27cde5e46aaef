package github

import (
	"context"
	"net/http"
	"time"

	"github.com/git-pdca/gh-pdca/internal/forge"
)

// text is the body of a request that writes an issue or a comment.
type text struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body"`
}

// Issue implements forge.Forge.
func (c *Client) Issue(ctx context.Context, number int) (*forge.Issue, error) {
	return one[issueJSON](ctx, c, get(c.url("/issues/%d", number)))
}

// CreateIssue implements forge.Forge.
func (c *Client) CreateIssue(ctx context.Context, title, body string) (*forge.Issue, error) {
	return one[issueJSON](ctx, c, post(c.url("/issues"), text{Title: title, Body: body}))
}

// SubIssues implements forge.Forge.
func (c *Client) SubIssues(ctx context.Context, parent int) ([]forge.Issue, error) {
	return list[issueJSON](ctx, c, c.url("/issues/%d/sub_issues", parent), nil)
}

// AddSubIssue implements forge.Forge.
func (c *Client) AddSubIssue(ctx context.Context, parent int, child *forge.Issue) error {
	link := map[string]int64{"sub_issue_id": child.ID}
	_, err := send[struct{}](ctx, c, post(c.url("/issues/%d/sub_issues", parent), link))
	return err
}

// Comments implements forge.Forge.
func (c *Client) Comments(ctx context.Context, number int) ([]forge.Comment, error) {
	return list[commentJSON](ctx, c, c.url("/issues/%d/comments", number), nil)
}

const commentQuery = `query($id: ID!) { node(id: $id) { ... on IssueComment { lastEditedAt } } }`

// WasEdited implements forge.Forge. It asks only about a comment whose times differ.
func (c *Client) WasEdited(ctx context.Context, comment forge.Comment) (bool, error) {
	if !comment.UpdatedAt.After(comment.CreatedAt) {
		return false, nil
	}
	type answer struct {
		Node *struct{ LastEditedAt time.Time }
	}
	got, err := graphQL[answer](ctx, c, commentQuery, variables{"id": comment.Node})
	if err != nil {
		return false, err
	}
	return got.Node == nil || !got.Node.LastEditedAt.IsZero(), nil
}

// AddComment implements forge.Forge.
func (c *Client) AddComment(ctx context.Context, number int, body string) (*forge.Comment, error) {
	return one[commentJSON](ctx, c, post(c.url("/issues/%d/comments", number), text{Body: body}))
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, id int64, body string) (*forge.Comment, error) {
	return one[commentJSON](ctx, c, update(http.MethodPatch, c.url("/issues/comments/%d", id), text{Body: body}))
}
