package github

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// maxAnswer holds a page of the longest comments.
const maxAnswer = 32 << 20

var errTooLarge = fmt.Errorf("its answer is larger than %d MiB", maxAnswer>>20)

// sizeLimit fails a request whose answer is over maxAnswer. go-gh would read all of it into memory.
type sizeLimit struct{ next http.RoundTripper }

func (t sizeLimit) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(io.LimitReader(resp.Body, maxAnswer+1))
	if err != nil {
		return nil, fmt.Errorf("read the answer: %w", err)
	}
	if len(data) > maxAnswer {
		return nil, errTooLarge
	}
	resp.Body = io.NopCloser(bytes.NewReader(data))
	return resp, nil
}

// fixedAddress sends requests to one URL. go-gh derives its GraphQL address from a
// host's name alone, and so misses a server's port, scheme or GITHUB_API_URL.
type fixedAddress struct {
	url  *url.URL
	next http.RoundTripper
}

func (t fixedAddress) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Response != nil {
		return t.next.RoundTrip(req) // A redirect names its own address.
	}
	req = req.Clone(req.Context())
	req.URL, req.Host = t.url, t.url.Host
	return t.next.RoundTrip(req)
}
