package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// PullRef is the ref at which the base repository keeps a pull request's head.
func PullRef(number int) string { return fmt.Sprintf("refs/pull/%d/head", number) }

// Pull implements forge.Forge.
func (c *Client) Pull(ctx context.Context, number int) (*forge.Pull, error) {
	pull, err := one[pullJSON](ctx, c, get(c.url("/pulls/%d", number)))
	if errors.Is(err, forge.ErrNotFound) {
		return nil, fault.Usagef("%s has no pull request %d that this token can see", c.repo, number)
	}
	if err != nil {
		return nil, err
	}
	if pull.Merged() && pull.MergeCommit == "" {
		pull.MergeCommit = pull.Head.Commit // Its commits were pushed to the base.
	}
	return pull, nil
}

// PullsFrom implements forge.Forge.
func (c *Client) PullsFrom(ctx context.Context, owner, branch string) ([]forge.Pull, error) {
	return list[pullJSON](ctx, c, c.url("/pulls"), url.Values{"state": {"all"}, "head": {owner + ":" + branch}})
}

// CreatePull implements forge.Forge.
func (c *Client) CreatePull(ctx context.Context, pull forge.NewPull) (*forge.Pull, error) {
	type body struct {
		Title string `json:"title"`
		Body  string `json:"body"`
		Head  string `json:"head"`
		Base  string `json:"base"`
		Draft bool   `json:"draft"`
	}
	return one[pullJSON](ctx, c, post(c.url("/pulls"), body(pull)))
}

// EditPull implements forge.Forge.
func (c *Client) EditPull(ctx context.Context, number int, edit forge.PullEdit) (*forge.Pull, error) {
	type body struct {
		Body string `json:"body,omitempty"`
		Base string `json:"base,omitempty"`
	}
	return one[pullJSON](ctx, c, update(http.MethodPatch, c.url("/pulls/%d", number), body(edit)))
}

// SetDraft implements forge.Forge.
func (c *Client) SetDraft(ctx context.Context, pull *forge.Pull, draft bool) error {
	name := "markPullRequestReadyForReview"
	if draft {
		name = "convertPullRequestToDraft"
	}
	mutation := "mutation($id: ID!) { " + name + "(input: {pullRequestId: $id}) { clientMutationId } }"
	_, err := graphQL[struct{}](ctx, c, mutation, variables{"id": pull.ID})
	return err
}

// Merge implements forge.Forge.
func (c *Client) Merge(
	ctx context.Context, number int, head record.ObjectID, method forge.MergeMethod,
) (record.ObjectID, error) {
	type answer struct{ SHA record.ObjectID }
	body := map[string]string{"sha": string(head), "merge_method": string(method)}
	merged, err := send[answer](ctx, c, update(http.MethodPut, c.url("/pulls/%d/merge", number), body))
	if code := statusCode(err); code == http.StatusMethodNotAllowed || code == http.StatusConflict {
		return c.mergedAfterAll(ctx, number, head, err)
	}
	if err != nil {
		return "", err
	}
	return merged.SHA, nil
}

// mergedAfterAll looks behind a refusal to merge. An earlier try may have been carried out, and its answer lost.
func (c *Client) mergedAfterAll(
	ctx context.Context, number int, head record.ObjectID, refusal error,
) (record.ObjectID, error) {
	pull, err := c.Pull(ctx, number)
	if err != nil {
		return "", errors.Join(refusal, err)
	}
	if pull.Merged() && pull.Head.Commit == head {
		return pull.MergeCommit, nil
	}
	return "", fault.Heldf("pull request %d was not merged: %w", number, refusal)
}

// Reviews implements forge.Forge.
func (c *Client) Reviews(ctx context.Context, number int) ([]forge.Review, error) {
	return list[reviewJSON](ctx, c, c.url("/pulls/%d/reviews", number), nil)
}

// ReviewComments implements forge.Forge.
func (c *Client) ReviewComments(ctx context.Context, number int) ([]forge.ReviewComment, error) {
	return list[reviewCommentJSON](ctx, c, c.url("/pulls/%d/comments", number), nil)
}

const shiftsQuery = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    lastEditedAt
    timelineItems(last: 1, itemTypes: [
      BASE_REF_CHANGED_EVENT, BASE_REF_FORCE_PUSHED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT
    ]) { nodes {
      ... on BaseRefChangedEvent { createdAt }
      ... on BaseRefForcePushedEvent { createdAt }
      ... on AutomaticBaseChangeSucceededEvent { createdAt }
    } }
  } }
}`

type shiftsAnswer struct {
	Repository struct {
		PullRequest *struct {
			LastEditedAt  time.Time
			TimelineItems struct {
				Nodes []struct{ CreatedAt time.Time }
			}
		}
	}
}

// Shifts implements forge.Forge.
func (c *Client) Shifts(ctx context.Context, number int) (forge.Shifts, error) {
	which := variables{"owner": c.repo.Owner, "name": c.repo.Name, "number": number}
	answer, err := graphQL[shiftsAnswer](ctx, c, shiftsQuery, which)
	if err != nil {
		return forge.Shifts{}, err
	}
	pull := answer.Repository.PullRequest
	if pull == nil {
		return forge.Shifts{}, fmt.Errorf("GitHub gave no history for pull request %d", number)
	}
	shifts := forge.Shifts{Description: pull.LastEditedAt}
	for _, event := range pull.TimelineItems.Nodes {
		shifts.Base = event.CreatedAt
	}
	return shifts, nil
}
