// Package github implements forge.Forge for GitHub and GitHub Enterprise Server,
// on the clients of go-gh. It adds what those lack: paging, retries, rate limits
// and a bound on the size of an answer.
//
// Beyond the interface, a Client has what only the Action needs.
package github

import (
	"context"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/cli/go-gh/v2/pkg/api"

	"github.com/git-pdca/gh-pdca/internal/forge"
)

const requestTimeout = 30 * time.Second

// Client calls the API for one repository. It is safe for concurrent use.
type Client struct {
	repo    forge.Repo
	apiURL  string
	rest    *api.RESTClient
	graphQL *api.GraphQLClient
	// sleep pauses between two tries.
	sleep func(context.Context, time.Duration) error
}

var _ forge.Forge = (*Client)(nil)

// New returns a client that sends token to the API at apiURL and nowhere else.
func New(apiURL, token string, repo forge.Repo) (*Client, error) {
	apiURL = strings.TrimSuffix(apiURL, "/")
	// An enterprise server has "/api/v3" and "/api/graphql". Other hosts have "/" and "/graphql".
	graphQLURL, err := url.Parse(strings.TrimSuffix(apiURL, "/v3") + "/graphql")
	if err != nil {
		return nil, fmt.Errorf("read the address of GitHub's API: %w", err)
	}
	if graphQLURL.Hostname() == "" || token == "" {
		return nil, fmt.Errorf("GitHub needs an API address and a token; the address is %q", apiURL)
	}

	opts := api.ClientOptions{
		Host:      graphQLURL.Hostname(), // go-gh leaves the token off when Host has a port.
		AuthToken: token,
		Timeout:   requestTimeout,
		Headers:   map[string]string{"Accept": "application/vnd.github+json"},
	}
	// A client that is given a Transport skips gh's setting http_unix_socket. So
	// ours wrap the one that go-gh would have chosen, which also logs for GH_DEBUG.
	configured, err := api.NewHTTPClient(opts)
	if err != nil {
		return nil, fmt.Errorf("make a client for GitHub: %w", err)
	}
	opts.LogIgnoreEnv = true

	c := &Client{repo: repo, apiURL: apiURL, sleep: sleep}
	opts.Transport = sizeLimit{next: configured.Transport}
	if c.rest, err = api.NewRESTClient(opts); err != nil {
		return nil, fmt.Errorf("make a REST client for GitHub: %w", err)
	}
	opts.Transport = fixedAddress{url: graphQLURL, next: opts.Transport}
	if c.graphQL, err = api.NewGraphQLClient(opts); err != nil {
		return nil, fmt.Errorf("make a GraphQL client for GitHub: %w", err)
	}
	return c, nil
}

// Repo implements forge.Forge.
func (c *Client) Repo() forge.Repo { return c.repo }

// url is the address of a path below the repository.
func (c *Client) url(format string, args ...any) string {
	return c.apiURL + "/repos/" + c.repo.String() + fmt.Sprintf(format, args...)
}
