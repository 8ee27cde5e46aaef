package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Pull is a pull request.
type Pull struct {
	Number int    `json:"number"`
	NodeID string `json:"node_id"`
	URL    string `json:"html_url"`
	Title  string `json:"title"`
	Body   string `json:"body"`
	User   User   `json:"user"`
	Draft  bool   `json:"draft"`
	Head   Side   `json:"head"`
	Base   Side   `json:"base"`

	CreatedAt time.Time `json:"created_at"`
	// UpdatedAt moves with every push, edit, review and comment.
	UpdatedAt time.Time `json:"updated_at"`
	// ClosedAt and MergedAt are zero until then.
	ClosedAt time.Time `json:"closed_at"`
	MergedAt time.Time `json:"merged_at"`
	// MergedBy is missing from listings.
	MergedBy User `json:"merged_by"`
	// MergeCommit is, once merged, the merge commit, the squashed commit or the last rebased one.
	MergeCommit record.ObjectID `json:"merge_commit_sha"`
}

// Side is a pull request's head or base.
type Side struct {
	Branch string          `json:"ref"`
	Commit record.ObjectID `json:"sha"`
	// Repo is the zero value when a fork was deleted.
	Repo Repository `json:"repo"`
}

// Open reports whether the pull request is neither closed nor merged.
func (p *Pull) Open() bool { return p.ClosedAt.IsZero() }

// Merged reports whether the pull request was merged.
func (p *Pull) Merged() bool { return !p.MergedAt.IsZero() }

// FromFork reports whether the head is in another repository than the base.
func (p *Pull) FromFork() bool { return p.Head.Repo.FullName != p.Base.Repo.FullName }

// PullRef is the ref at which the base repository keeps a pull request's head.
func PullRef(number int) string { return fmt.Sprintf("refs/pull/%d/head", number) }

// Pull reads a pull request. A number that names none is a usage fault.
func (c *Client) Pull(ctx context.Context, number int) (*Pull, error) {
	pull, err := get[Pull](ctx, c, c.url("/pulls/%d", number))
	if StatusCode(err) == http.StatusNotFound {
		return nil, fault.Usagef("%s has no pull request %d that this token can see", c.Repo, number)
	}
	if err == nil && pull.Merged() && pull.MergeCommit == "" {
		pull.MergeCommit = pull.Head.Commit // Its commits were pushed to the base.
	}
	return pull, err
}

// PullsFrom lists the pull requests, open or not, from an owner's branch, newest first.
func (c *Client) PullsFrom(ctx context.Context, owner, branch string) ([]Pull, error) {
	return list[Pull](ctx, c, c.url("/pulls"), url.Values{"state": {"all"}, "head": {owner + ":" + branch}})
}

// NewPull asks for a pull request.
type NewPull struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	// Head is "<owner>:<branch>".
	Head  string `json:"head"`
	Base  string `json:"base"`
	Draft bool   `json:"draft"`
}

// CreatePull opens a pull request.
func (c *Client) CreatePull(ctx context.Context, pull NewPull) (*Pull, error) {
	return call[Pull](ctx, c, http.MethodPost, c.url("/pulls"), pull)
}

// PullEdit changes the fields that are set.
type PullEdit struct {
	Body string `json:"body,omitempty"`
	// Base retargets the pull request.
	Base string `json:"base,omitempty"`
}

// EditPull changes a pull request.
func (c *Client) EditPull(ctx context.Context, number int, edit PullEdit) (*Pull, error) {
	return call[Pull](ctx, c, http.MethodPatch, c.url("/pulls/%d", number), edit)
}

// SetDraft turns a pull request into a draft, or marks it ready for review.
func (c *Client) SetDraft(ctx context.Context, pull *Pull, draft bool) error {
	mutation := "markPullRequestReadyForReview"
	if draft {
		mutation = "convertPullRequestToDraft"
	}
	_, err := graphQL[struct{}](ctx, c, "mutation($id: ID!) { "+mutation+"(input: {pullRequestId: $id}) { clientMutationId } }",
		variables{ID: pull.NodeID})
	return err
}

// MergeMethod is how a pull request's commits reach its base.
type MergeMethod string

// The merge methods.
const (
	MergeCommit MergeMethod = "merge"
	Squash      MergeMethod = "squash"
	Rebase      MergeMethod = "rebase"
)

// Merge merges a pull request only if its head is still head, and returns the
// base's new tip. A moved head, a conflict or an unmet rule is a hold.
func (c *Client) Merge(ctx context.Context, number int, head record.ObjectID, method MergeMethod) (record.ObjectID, error) {
	merged, err := call[struct{ SHA record.ObjectID }](ctx, c, http.MethodPut, c.url("/pulls/%d/merge", number),
		map[string]string{"sha": string(head), "merge_method": string(method)})
	if code := StatusCode(err); code == http.StatusMethodNotAllowed || code == http.StatusConflict {
		return "", fault.Heldf("pull request %d was not merged: %w", number, err)
	} else if err != nil {
		return "", err
	}
	return merged.SHA, nil
}

// ReviewState is the answer that a review gave.
type ReviewState string

// The states of a review that decide something. Others only comment.
const (
	Approved         ReviewState = "APPROVED"
	ChangesRequested ReviewState = "CHANGES_REQUESTED"
	Dismissed        ReviewState = "DISMISSED"
)

// Review is a review of a pull request.
type Review struct {
	ID          int64           `json:"id"`
	URL         string          `json:"html_url"`
	Body        string          `json:"body"`
	User        User            `json:"user"`
	State       ReviewState     `json:"state"`
	Commit      record.ObjectID `json:"commit_id"`
	SubmittedAt time.Time       `json:"submitted_at"`
}

// Reviews lists a pull request's reviews, oldest first.
func (c *Client) Reviews(ctx context.Context, number int) ([]Review, error) {
	return list[Review](ctx, c, c.url("/pulls/%d/reviews", number), nil)
}

// ReviewComment is a comment on a pull request's diff.
type ReviewComment struct {
	Comment
	Path string `json:"path"`
	// Line is 0 once the line has left the diff.
	Line      int   `json:"line"`
	InReplyTo int64 `json:"in_reply_to_id"`
}

// ReviewComments lists the comments on a pull request's diff.
func (c *Client) ReviewComments(ctx context.Context, number int) ([]ReviewComment, error) {
	return list[ReviewComment](ctx, c, c.url("/pulls/%d/comments", number), nil)
}

// Shifts says when a pull request last changed in the ways that leave its head
// as it was. A time is zero if that never happened.
type Shifts struct {
	// Description is the last edit of the description.
	Description time.Time
	// Base is the last retarget, or rewrite of the base branch.
	Base time.Time
}

const shiftsQuery = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    lastEditedAt
    timelineItems(last: 1, itemTypes: [BASE_REF_CHANGED_EVENT, BASE_REF_FORCE_PUSHED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT]) { nodes {
      ... on BaseRefChangedEvent { createdAt }
      ... on BaseRefForcePushedEvent { createdAt }
      ... on AutomaticBaseChangeSucceededEvent { createdAt }
    } }
  } }
}`

// Shifts reads a pull request's Shifts.
func (c *Client) Shifts(ctx context.Context, number int) (Shifts, error) {
	answer, err := graphQL[struct {
		Repository struct {
			PullRequest *struct {
				LastEditedAt  time.Time
				TimelineItems struct {
					Nodes []struct{ CreatedAt time.Time }
				}
			}
		}
	}](ctx, c, shiftsQuery, variables{Owner: c.Repo.Owner, Name: c.Repo.Name, Number: number})
	if err != nil {
		return Shifts{}, err
	}
	pull := answer.Repository.PullRequest
	if pull == nil {
		return Shifts{}, fmt.Errorf("GitHub gave no history for pull request %d", number)
	}
	shifts := Shifts{Description: pull.LastEditedAt}
	for _, event := range pull.TimelineItems.Nodes {
		shifts.Base = event.CreatedAt
	}
	return shifts, nil
}
