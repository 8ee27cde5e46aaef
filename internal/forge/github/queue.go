package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/cli/go-gh/v2/pkg/api"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// PullsInto implements forge.Forge.
func (c *Client) PullsInto(ctx context.Context, branch string) ([]forge.Pull, error) {
	pulls, err := list[pullJSON](ctx, c, c.url("/pulls"), url.Values{"state": {"open"}, "base": {branch}})
	return slices.DeleteFunc(pulls, func(p forge.Pull) bool { return p.Base.Branch != branch }), err
}

const queueQuery = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { isMergeQueueEnabled isInMergeQueue } }
}`

type queueAnswer struct {
	Repository struct {
		PullRequest *struct{ IsMergeQueueEnabled, IsInMergeQueue bool }
	}
}

// Queue implements forge.Forge.
func (c *Client) Queue(ctx context.Context, number int) (forge.Queue, error) {
	which := variables{"owner": c.repo.Owner, "name": c.repo.Name, "number": number}
	answer, err := graphQL[queueAnswer](ctx, c, queueQuery, which)
	if err != nil {
		return forge.Queue{}, err
	}
	pull := answer.Repository.PullRequest
	if pull == nil {
		return forge.Queue{}, fmt.Errorf("GitHub did not say whether pull request %d is in a merge queue", number)
	}
	return forge.Queue{Required: pull.IsMergeQueueEnabled, Entered: pull.IsInMergeQueue}, nil
}

const enqueueMutation = `mutation($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
}`

// Enqueue implements forge.Forge.
func (c *Client) Enqueue(ctx context.Context, pull *forge.Pull, head record.ObjectID) error {
	_, err := graphQL[struct{}](ctx, c, enqueueMutation, variables{"id": pull.ID, "head": head})
	if _, refused := errors.AsType[*api.GraphQLError](err); refused {
		return fault.Heldf("pull request %d was not put in the merge queue: %w", pull.Number, err)
	}
	return err
}
