package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// growthOnGitHub gives each run a new origin on the fake GitHub, with a pull request that someone has reviewed.
func growthOnGitHub(b *bench) {
	hub, stop := b.fakeGitHub()
	defer stop()
	defer func(env []string) { b.env = env }(b.env)
	b.env = slices.Concat(b.env, hub.Env("acme"))
	origins := 0
	b.grow([]row{{name: "publish"}, {name: "sync"}, {name: "triage", args: "1"}}, func(r *repo) {
		origins++
		origin := hub.NewRepo(fmt.Sprint("acme/app-", origins))
		// Borrowing the objects saves pushing them all for every run.
		check(
			os.WriteFile(filepath.Join(origin.Dir, "objects", "info", "alternates"),
				[]byte(filepath.Join(r.top, ".git", "objects")), 0o666),
		)
		for _, branch := range []string{"main", "topic-1", record.LedgerBranch} {
			origin.Git("update-ref", "refs/heads/"+branch, r.run("git", "rev-parse", branch))
		}
		origin.OpenPull("author", forge.NewPull{Title: "Topic", Head: "topic-1", Base: "main"}).
			CommentOnDiff("ann", "src/topic.txt", 1, "This leaks the file handle")
		r.run("git", "remote", "add", "origin", origin.Remote("acme"))
	})
}

// talk runs git pdca for as long as use reads and writes its streams.
func (r *repo) talk(args string, use func(stdin io.Writer, stdout *json.Decoder)) {
	ctx, cancel := context.WithCancel(context.Background())
	job, ended := proc.Job{Cmd: r.command(strings.Fields("git-pdca " + args))}, make(chan struct{})
	requests, stdin := io.Pipe()
	stdout, replies := io.Pipe()
	job.Stdin, job.Stdout = requests, replies
	go func() {
		_, err := proc.Supervise(ctx, job)
		replies.CloseWithError(err)
		close(ended)
	}()
	defer func() {
		check(stdin.Close())
		check(stdout.Close())
		cancel()
		<-ended
	}()
	use(stdin, json.NewDecoder(stdout))
}

// timeRequest gives the median time of a request, which must list a loop.
func timeRequest(request func() output.Result) time.Duration {
	return medianOf(func() time.Duration {
		started := time.Now()
		if reply := request(); reply.Outcome != output.OK || len(reply.Loops) == 0 {
			panic(fmt.Sprintf("the reply was %+v", reply))
		}
		return time.Since(started)
	})
}

func serveRequest(r *repo) (took time.Duration) {
	r.talk("serve --json", func(_ io.Writer, stdout *json.Decoder) {
		var server struct{ URL, Token string }
		check(stdout.Decode(&server))
		request := must(
			http.NewRequestWithContext(context.Background(), http.MethodGet, server.URL+"/api/v1/loops", nil),
		)
		request.Header.Set("Authorization", "Bearer "+server.Token)
		took = timeRequest(func() (reply output.Result) {
			response, err := http.DefaultClient.Do(request)
			check(err)
			defer response.Body.Close()
			check(json.NewDecoder(response.Body).Decode(&reply))
			return reply
		})
	})
	return took
}

func mcpCall(r *repo) (took time.Duration) {
	r.talk("mcp", func(stdin io.Writer, stdout *json.Decoder) {
		id := 0
		call := func(method, params string) output.Result {
			var reply struct {
				Result struct{ StructuredContent output.Result }
			}
			id++
			must(fmt.Fprintf(stdin, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params))
			check(stdout.Decode(&reply))
			return reply.Result.StructuredContent
		}
		call(
			"initialize",
			`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`,
		)
		must(fmt.Fprintln(stdin, `{"jsonrpc":"2.0","method":"notifications/initialized"}`))
		took = timeRequest(
			func() output.Result { return call("tools/call", `{"name":"status","arguments":{"loop":"fix"}}`) },
		)
	})
	return took
}

func growthOfServers(b *bench) {
	b.growth("`serve`: a request for every loop", serveRequest)
	b.growth("`mcp`: a call for this loop's status", mcpCall)
}
