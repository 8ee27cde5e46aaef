package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cli/go-gh/v2/pkg/api"

	"github.com/git-pdca/gh-pdca/internal/forge"
)

const (
	maxTries = 4
	// maxWait is the longest pause for a rate limit. A longer one is an error.
	maxWait = 2 * time.Minute
)

// retry repeats a call that met a rate limit. It repeats one that broke only if
// that is repeatable, because GitHub may have carried it out.
func (c *Client) retry(ctx context.Context, repeatable bool, call func() error) error {
	for try := 1; ; try++ {
		err := call()
		if err == nil {
			return nil
		}
		wait, limited := rateLimit(err, try)
		if limited && (wait > maxWait || try == maxTries) {
			// The cause is only quoted, so that its 403 is not taken for a missing permission.
			return fmt.Errorf("GitHub's rate limit is spent; try again in %s: %s", wait.Round(time.Second), err.Error())
		}
		if !limited {
			if !repeatable || try == maxTries || !isTransient(ctx, err) {
				return callError{err}
			}
			wait = 100 * time.Millisecond << try
		}
		if err := c.sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// isTransient reports whether a call failed on the way or in the server, so that another try may pass.
func isTransient(ctx context.Context, err error) bool {
	_, isAnswer := errors.AsType[*api.GraphQLError](err)
	if isAnswer || errors.Is(err, errTooLarge) {
		return false
	}
	code := statusCode(err)
	return ctx.Err() == nil && (code == 0 || code >= http.StatusInternalServerError)
}

// rateLimit reports whether err is a rate limit, and how long GitHub asks us to wait.
func rateLimit(err error, try int) (wait time.Duration, limited bool) {
	refused, ok := errors.AsType[*api.HTTPError](err)
	if !ok {
		return 0, false
	}
	tooMany := refused.StatusCode == http.StatusTooManyRequests
	if !tooMany && refused.StatusCode != http.StatusForbidden {
		return 0, false
	}
	if seconds, err := strconv.Atoi(refused.Headers.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if refused.Headers.Get("X-Ratelimit-Remaining") == "0" {
		if reset, err := strconv.ParseInt(refused.Headers.Get("X-Ratelimit-Reset"), 10, 64); err == nil {
			return max(time.Until(time.Unix(reset, 0)), 0) + time.Second, true
		}
	}
	// Only its message tells a secondary limit from a missing permission.
	return time.Minute << (try - 1), tooMany || strings.Contains(refused.Message, "rate limit")
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// callError is a failed call, which errors.Is matches with package forge's errors.
type callError struct{ cause error }

func (e callError) Error() string { return "GitHub: " + e.cause.Error() }
func (e callError) Unwrap() error { return e.cause }

func (e callError) Is(target error) bool {
	// GraphQL answers 200, and says in the body why it refuses.
	if refused, ok := errors.AsType[*api.GraphQLError](e.cause); ok {
		forbidden := func(item api.GraphQLErrorItem) bool { return item.Type == "FORBIDDEN" }
		return target == forge.ErrForbidden && slices.ContainsFunc(refused.Errors, forbidden)
	}
	switch statusCode(e.cause) {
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
