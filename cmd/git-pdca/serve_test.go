package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/internal/testenv"
	"github.com/git-pdca/gh-pdca/specs"
)

func init() {
	scriptCommands["serve"] = scriptServe
	scriptCommands["api"] = scriptAPI
	scriptCommands["assigned"] = scriptAssigned
	scriptCommands["mcp"] = scriptMCP
}

// streams and sessions hold each script's open connections.
var streams, sessions sync.Map

// pdcaProcess is git pdca with the script's directory and environment.
func pdcaProcess(ts *testscript.TestScript, args ...string) *exec.Cmd {
	cmd := exec.Command("git-pdca", args...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), testenv.Vars(ts.Getenv("HOME"), ts.Getenv("PATH"))
	// These lead to the fake GitHub, if the script has one.
	for _, name := range []string{"GH_HOST", "GH_ENTERPRISE_TOKEN"} {
		if value := ts.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return cmd
}

// serve starts git pdca serve, sets $URL and $TOKEN, and at the end checks that it stops cleanly.
func scriptServe(ts *testscript.TestScript, _ bool, _ []string) {
	cmd := pdcaProcess(ts, "serve", "--json")
	pipe, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	out := bufio.NewReader(pipe)
	ts.Defer(func() {
		ts.Check(cmd.Process.Signal(syscall.SIGTERM))
		rest, _ := io.ReadAll(out)
		if err := cmd.Wait(); err != nil || len(rest) > 0 {
			ts.Fatalf("serve ended with %v, and printed %q", err, rest)
		}
	})
	line, err := out.ReadBytes('\n')
	ts.Check(err)
	ts.Check(specs.Validate("output", line))
	var started struct{ URL, Token string }
	ts.Check(json.Unmarshal(line, &started))
	ts.Setenv("URL", started.URL)
	ts.Setenv("TOKEN", started.Token)
}

var (
	openAPIFile, _ = filepath.Abs("../../specs/openapi.yaml")
	openAPI        = sync.OnceValues(func() (routers.Router, error) {
		doc, err := openapi3.NewLoader().LoadFromFile(openAPIFile)
		if err != nil {
			return nil, err
		}
		return legacy.NewRouter(doc)
	})
)

// api CODE METHOD PATH [BODY] [HEADER=VALUE...] calls the server, with the token
// unless a header replaces it. The answer must fit specs/openapi.yaml, and so
// must a request that was not refused as bad. A stream stays open for assigned.
func scriptAPI(ts *testscript.TestScript, _ bool, args []string) {
	body, headers := "", args[3:]
	if len(headers) > 0 && strings.HasPrefix(headers[0], "{") {
		body, headers = headers[0], headers[1:]
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	ts.Defer(cancel)
	req, err := http.NewRequestWithContext(ctx, args[1], ts.Getenv("URL")+args[2], strings.NewReader(body))
	ts.Check(err)
	for _, header := range append([]string{"Authorization=Bearer " + ts.Getenv("TOKEN"), "Content-Type=application/json"}, headers...) {
		name, value, _ := strings.Cut(header, "=")
		if req.Header.Set(name, value); name == "Host" {
			req.Host = value
		}
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	ts.Check(err)
	ts.Defer(func() { resp.Body.Close() })
	kind, answer := resp.Header.Get("Content-Type"), []byte(nil)
	if kind == "text/event-stream" {
		streams.Store(ts, bufio.NewScanner(resp.Body))
	} else {
		answer, err = io.ReadAll(resp.Body)
		ts.Check(err)
	}
	_, err = ts.Stdout().Write(answer)
	if ts.Check(err); strconv.Itoa(resp.StatusCode) != args[0] {
		ts.Fatalf("status %d, want %s", resp.StatusCode, args[0])
	}
	if !strings.HasPrefix(args[2], "/api/") || kind == "text/event-stream" {
		return
	}
	ts.Check(specs.Validate("output", answer))
	router, err := openAPI()
	ts.Check(err)
	route, _, err := router.FindRoute(req)
	if err != nil && resp.StatusCode == http.StatusNotFound {
		return
	}
	ts.Check(err)
	req.Body = io.NopCloser(strings.NewReader(body))
	sent := &openapi3filter.RequestValidationInput{
		Request: req,
		Route:   route,
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc},
	}
	if resp.StatusCode != http.StatusBadRequest {
		ts.Check(openapi3filter.ValidateRequest(ctx, sent))
	}
	got := &openapi3filter.ResponseValidationInput{
		RequestValidationInput: sent,
		Status:                 resp.StatusCode,
		Header:                 resp.Header,
	}
	ts.Check(openapi3filter.ValidateResponse(ctx, got.SetBodyBytes(answer)))
}

// assigned prints the data of the stream's next assignment.
func scriptAssigned(ts *testscript.TestScript, _ bool, _ []string) {
	stream, _ := streams.Load(ts)
	for lines, event := stream.(*bufio.Scanner), false; lines.Scan(); event = lines.Text() == "event: assignment" {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok && event {
			ts.Check(specs.Validate("output", []byte(`{"outcome": "ok", "reason": "", "loops": [`+data+`]}`)))
			_, err := io.WriteString(ts.Stdout(), data)
			ts.Check(err)
			return
		}
	}
	ts.Fatalf("the stream ended")
}

// mcp [TOOL [ARGUMENTS]] calls a tool through the SDK's client, in one session
// for the whole script. Alone, it lists the tools. Negated, the call must be an error.
func scriptMCP(ts *testscript.TestScript, neg bool, args []string) {
	ctx := context.Background()
	if _, ok := sessions.Load(ts); !ok {
		cmd := pdcaProcess(ts, "mcp")
		cmd.Stderr = os.Stderr
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).
			Connect(ctx, &mcp.CommandTransport{Command: cmd}, nil)
		ts.Check(err)
		sessions.Store(ts, session)
		ts.Defer(func() { ts.Check(session.Close()) })
	}
	stored, _ := sessions.Load(ts)
	session := stored.(*mcp.ClientSession)
	if len(args) == 0 {
		tools, err := session.ListTools(ctx, nil)
		ts.Check(err)
		ts.Check(json.NewEncoder(ts.Stdout()).Encode(tools))
		return
	}
	result, err := session.CallTool(
		ctx,
		&mcp.CallToolParams{Name: args[0], Arguments: json.RawMessage(slices.Concat(args, []string{"{}"})[1])},
	)
	ts.Check(err)
	_, err = io.WriteString(ts.Stdout(), result.Content[0].(*mcp.TextContent).Text)
	if ts.Check(err); result.IsError != neg {
		ts.Fatalf("isError is %v", result.IsError)
	}
}
