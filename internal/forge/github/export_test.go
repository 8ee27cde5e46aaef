package github

import (
	"context"
	"time"
)

// CountWaits makes the client add up its pauses in place of taking them.
func (c *Client) CountWaits() *time.Duration {
	total := new(time.Duration)
	c.sleep = func(_ context.Context, d time.Duration) error { *total += d; return nil }
	return total
}

// APIURL is where the client sends its token.
func (c *Client) APIURL() string { return c.apiURL }
