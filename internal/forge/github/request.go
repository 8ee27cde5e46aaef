package github

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	pageSize = 100
	maxPages = 100
)

// request is one call of the REST API.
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

// exchange makes a request, as often as retry allows, and returns its answer and headers.
func exchange[Answer any](ctx context.Context, c *Client, req request) (*Answer, http.Header, error) {
	var payload []byte
	if req.body != nil {
		var err error
		if payload, err = json.Marshal(req.body); err != nil {
			return nil, nil, fmt.Errorf("encode the request to %s: %w", req.address, err)
		}
	}
	var (
		answer *Answer
		header http.Header
	)
	err := c.retry(ctx, req.repeatable, func() error {
		resp, err := c.rest.RequestWithContext(ctx, req.method, req.address, bytes.NewReader(payload))
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		answer, header = new(Answer), resp.Header
		if err := json.NewDecoder(resp.Body).Decode(answer); err != nil {
			return fmt.Errorf("the answer from %s is not what the API describes: %w", req.address, err)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	return answer, header, nil
}

// variables are the arguments of a GraphQL operation.
type variables = map[string]any

// graphQL runs a query, or a mutation that is safe to repeat.
func graphQL[Answer any](ctx context.Context, c *Client, query string, with variables) (*Answer, error) {
	var answer *Answer
	err := c.retry(ctx, true, func() error {
		answer = new(Answer)
		return c.graphQL.DoWithContext(ctx, query, with, answer)
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}
