// Package github is a small typed client for one repository on GitHub or
// GitHub Enterprise Server. It pages and obeys rate limits. Its errors are
// infrastructure failures unless they say otherwise.
package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cli/go-gh/v2/pkg/api"

	"github.com/git-pdca/gh-pdca/internal/forge"
)

const (
	requestTimeout = 30 * time.Second
	maxTries       = 4
	// maxWait is the longest pause for a rate limit. A longer one is an error.
	maxWait  = 2 * time.Minute
	pageSize = 100
	maxPages = 100
	// maxAnswer holds a page of the longest comments.
	maxAnswer = 32 << 20
)

var errTooLarge = fmt.Errorf("its answer is larger than %d MiB", maxAnswer>>20)

// Client calls the API for one repository. It is safe for concurrent use.
type Client struct {
	repo forge.Repo
	apiURL string
	http   *http.Client
	sleep  func(context.Context, time.Duration) error
}

// New returns a client that sends token to the API at apiURL and nowhere else.
func New(apiURL, token string, repo forge.Repo) (*Client, error) {
	u, err := url.Parse(apiURL)
	if err != nil || u.Hostname() == "" || token == "" {
		return nil, fmt.Errorf("GitHub needs an API address and a token; the address is %q", apiURL)
	}
	// go-gh leaves the token off when Host has a port.
	client, err := api.NewHTTPClient(api.ClientOptions{
		Host: u.Hostname(), AuthToken: token, Timeout: requestTimeout,
		Headers: map[string]string{"Accept": "application/vnd.github+json"},
	})
	if err != nil {
		return nil, err
	}
	return &Client{repo: repo, apiURL: strings.TrimSuffix(apiURL, "/"), http: client, sleep: sleep}, nil
}

// Repo implements forge.Forge.
func (c *Client) Repo() forge.Repo { return c.repo }

// refusal is a failed call, which errors.Is matches with package forge's errors.
type refusal struct{ cause error }

func (r refusal) Error() string { return "GitHub: " + r.cause.Error() }
func (r refusal) Unwrap() error { return r.cause }

func (r refusal) Is(target error) bool {
	switch statusCode(r.cause) {
	case http.StatusNotFound, http.StatusGone:
		return target == forge.ErrNotFound
	case http.StatusForbidden:
		return target == forge.ErrForbidden
	}
	return false
}

// statusCode returns the HTTP status with which GitHub refused a call, or 0.
func statusCode(err error) int {
	if e, ok := errors.AsType[*api.HTTPError](err); ok {
		return e.StatusCode
	}
	return 0
}

// url is the address of a path below the repository.
func (c *Client) url(format string, args ...any) string {
	return c.apiURL + "/repos/" + c.repo.String() + fmt.Sprintf(format, args...)
}

// request is one call of the API.
type request struct {
	method, address string
	// body is sent as JSON, unless it is nil.
	body any
	// repeatable says that carrying it out twice does no harm.
	repeatable bool
}

func get(address string) request {
	return request{method: http.MethodGet, address: address, repeatable: true}
}

// post makes something, so a second try could make it twice.
func post(address string, body any) request {
	return request{method: http.MethodPost, address: address, body: body}
}

// update sets something, so a second try changes nothing more.
func update(method, address string, body any) request {
	return request{method: method, address: address, body: body, repeatable: true}
}

// send makes a request, and decodes its answer.
func send[Answer any](ctx context.Context, c *Client, req request) (*Answer, error) {
	answer, _, err := exchange[Answer](ctx, c, req)
	return answer, err
}

// one makes a request whose answer is one object.
func one[W wire[T], T any](ctx context.Context, c *Client, req request) (*T, error) {
	answer, err := send[W](ctx, c, req)
	if err != nil {
		return nil, err
	}
	object := (*answer).plain()
	return &object, nil
}

// list reads every page of an array.
func list[W wire[T], T any](ctx context.Context, c *Client, address string, query url.Values) ([]T, error) {
	all, err := pages[[]W](ctx, c, address, query)
	if err != nil {
		return nil, err
	}
	return plainAll(slices.Concat(all...)), nil
}

// pages reads every page of a listing.
func pages[Page any](ctx context.Context, c *Client, address string, query url.Values) ([]Page, error) {
	if query == nil {
		query = url.Values{}
	}
	query.Set("per_page", strconv.Itoa(pageSize))
	var all []Page
	for n := 1; n <= maxPages; n++ {
		// Counting pages, where a Link could name any address, keeps us on this host.
		query.Set("page", strconv.Itoa(n))
		page, header, err := exchange[Page](ctx, c, get(address+"?"+query.Encode()))
		if err != nil {
			return nil, err
		}
		all = append(all, *page)
		if !strings.Contains(header.Get("Link"), `rel="next"`) {
			return all, nil
		}
	}
	return nil, fmt.Errorf("GitHub lists more than %d items at %s, which is more than git pdca reads",
		maxPages*pageSize, address)
}

// variables are the arguments of a GraphQL operation.
type variables = map[string]any

// graphQL runs a query or a mutation that is safe to repeat.
func graphQL[T any](ctx context.Context, c *Client, query string, with variables) (*T, error) {
	type operation struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}
	type result struct {
		Data   T
		Errors []api.GraphQLErrorItem
	}
	address := strings.TrimSuffix(c.apiURL, "/v3") + "/graphql"
	answer, err := send[result](ctx, c, update(http.MethodPost, address, operation{query, with}))
	if err != nil {
		return nil, err
	}
	if len(answer.Errors) > 0 {
		return nil, fmt.Errorf("GitHub: %w", &api.GraphQLError{Errors: answer.Errors})
	}
	return &answer.Data, nil
}

// exchange retries a request that was rate limited. It retries one that broke only
// if it is repeatable, because GitHub may have carried it out.
func exchange[T any](ctx context.Context, c *Client, req request) (*T, http.Header, error) {
	for try := 1; ; try++ {
		answer, header, err := once[T](ctx, c, req)
		if err == nil {
			return answer, header, nil
		}
		wait, limited := rateLimit(err, try)
		code := statusCode(err)
		switch {
		case limited && (wait > maxWait || try == maxTries):
			return nil, nil, fmt.Errorf("GitHub's rate limit is spent; try again in %s: %v", wait.Round(time.Second), err) //nolint:errorlint // Its 403 must not be taken for a missing permission.
		case limited:
		case req.repeatable && try < maxTries && ctx.Err() == nil && !errors.Is(err, errTooLarge) && (code == 0 || code >= http.StatusInternalServerError):
			wait = 100 * time.Millisecond << try
		default:
			return nil, nil, refusal{err}
		}
		if err := c.sleep(ctx, wait); err != nil {
			return nil, nil, err
		}
	}
}

func once[T any](ctx context.Context, c *Client, r request) (*T, http.Header, error) {
	var payload []byte
	if r.body != nil {
		var err error
		if payload, err = json.Marshal(r.body); err != nil {
			return nil, nil, err
		}
	}
	req, err := http.NewRequestWithContext(ctx, r.method, r.address, bytes.NewReader(payload))
	if err != nil {
		return nil, nil, err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer+1))
	switch {
	case err != nil:
		return nil, nil, err
	case len(data) > maxAnswer:
		return nil, nil, fmt.Errorf("%s: %w", r.address, errTooLarge)
	case resp.StatusCode >= http.StatusMultipleChoices:
		resp.Body = io.NopCloser(bytes.NewReader(data))
		return nil, nil, api.HandleHTTPError(resp)
	}
	answer := new(T)
	if err := json.Unmarshal(data, answer); err != nil {
		return nil, nil, fmt.Errorf("the answer from %s is not what the API describes: %w", r.address, err)
	}
	return answer, resp.Header, nil
}

// rateLimit reports whether err is a rate limit, and how long GitHub asks us to wait.
func rateLimit(err error, try int) (time.Duration, bool) {
	e, ok := errors.AsType[*api.HTTPError](err)
	if !ok || e.StatusCode != http.StatusForbidden && e.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.Atoi(e.Headers.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(e.Headers.Get("X-Ratelimit-Reset"), 10, 64); err == nil && e.Headers.Get("X-Ratelimit-Remaining") == "0" {
		return max(time.Until(time.Unix(reset, 0)), 0) + time.Second, true
	}
	// Only its message tells a secondary limit from a missing permission.
	return time.Minute << (try - 1), e.StatusCode == http.StatusTooManyRequests || strings.Contains(e.Message, "rate limit")
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
