//go:build rig

package action_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/action/actiontest"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// The gate tries to issue a workflow command.
const rigConfig = `
[[gates.checks]]
id = "test"
cmd = 'echo "::set-output name=verdict::forged"; grep fixed app'
`

// rig runs the real act and gh on a world. .ci/github starts it.
type rig struct {
	*world
	uses string
	pull *githubtest.Pull
}

// newRig has a gate and the workflows on main, which requires the status.
func newRig(t *testing.T, uses string) *rig {
	t.Helper()
	r := rigOn(t, func() *world { return newWorld(t, rigConfig, uses) })
	r.uses = uses
	r.repo.Require(forge.LoopContext)
	return r
}

func rigOn(t *testing.T, makeWorld func() *world) *rig {
	t.Helper()
	// act looks for a route to the outside when it starts.
	if links, err := net.Interfaces(); err != nil ||
		slices.ContainsFunc(
			links,
			func(l net.Interface) bool { return l.Flags&net.FlagUp != 0 && l.Flags&net.FlagLoopback == 0 },
		) {
		t.Fatal("the rig runs only in a network namespace that has nothing but loopback; use .ci/github")
	}
	t.Setenv("PATH", os.Getenv("PDCA_RIG_PATH"))
	r := &rig{world: makeWorld()}
	r.env = append(
		r.env,
		"ACT_DISABLE_VERSION_CHECK=1",
		"DOCKER_HOST=unix://"+r.bin+"/no-docker.sock",
		"GH_CONFIG_DIR="+r.bin+"/gh",
		"GH_NO_UPDATE_NOTIFIER=1",
		"GH_NO_EXTENSION_UPDATE_NOTIFIER=1",
		"GH_TELEMETRY=false",
		"GH_PROMPT_DISABLED=1",
		"XDG_DATA_HOME="+r.bin,
	)
	return r
}

func (r *rig) openForkPull() {
	r.git("switch", "-q", "-c", "work")
	r.commit("app", "fixed\n")
	r.git("push", "-q", r.repo.Fork("outsider").Remote("outsider"), "work")
	r.git("switch", "-q", "main")
	r.pull = r.repo.OpenPull(
		"outsider",
		forge.NewPull{Title: "Fix", Head: "outsider:work", Base: "main", Body: description},
	)
}

// act runs a workflow of the clone, and files the run with the notices that act obeyed.
func (r *rig) act(file string, event githubtest.Event) (log string, next githubtest.Event, err error) {
	job, err := actiontest.Shipped(file)
	r.ok(err)
	hub := r.repo.Hub()
	r.write("../event.json", string(event.Payload))
	out, err := r.exec(append([]string{
		"act", event.Name, "--json", "-W", file, "-e", "../event.json",
		"-P", "ubuntu-latest=-self-hosted", "-P", "self-hosted=-self-hosted",
		"--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1",
		"--container-daemon-socket", "-", "--action-offline-mode", "--action-cache-path", r.bin + "/act",
		"--no-skip-checkout", "--local-repository", r.uses + "=" + os.Getenv("PDCA_SOURCE"),
		"-s", "GITHUB_TOKEN=" + job.Token(r.repo, event),
		"--env", "GITHUB_REPOSITORY=" + r.repo.Name,
		"--env", "GITHUB_API_URL=" + hub.API,
		"--env", "GITHUB_SERVER_URL=" + hub.URL,
		"--env", "GITHUB_GRAPHQL_URL=" + hub.URL + "/api/graphql",
		"--env", "GITHUB_WORKFLOW_REF=" + r.repo.Name + "/" + file + "@refs/heads/main",
	}, r.standIns(file)...)...)
	var notices string
	for line := range strings.Lines(out) {
		var entry struct {
			Msg, Command, Arg string
			KVPairs           map[string]string
		}
		r.ok(json.Unmarshal([]byte(line), &entry))
		log += fmt.Sprintf("[%s] %s\n", entry.Command, strings.TrimSpace(entry.Msg))
		if entry.Command == "notice" {
			notices += fmt.Sprintf("::notice title=%s::%s\n", entry.KVPairs["title"], entry.Arg)
		}
	}
	conclusion := forge.Succeeded
	switch {
	case err != nil:
		conclusion = "failure"
	case !strings.Contains(log, "Job succeeded"):
		conclusion = forge.Skipped
	}
	job.Workflow = file
	next, fileErr := r.runner.File(job, event, conclusion, notices)
	r.ok(fileErr)
	return log, next, err
}

// must runs a workflow that must succeed and log each of the texts.
func (r *rig) must(file string, event githubtest.Event, texts ...string) (string, githubtest.Event) {
	log, next, err := r.act(file, event)
	if err != nil || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(log, text) }) {
		r.Fatalf("%s: %v; want %q in:\n%s", file, err, texts, log)
	}
	return log, next
}

func (r *rig) program(name string) []byte {
	dir, _, _ := strings.Cut(os.Getenv("PDCA_RIG_PATH"), ":")
	data, err := os.ReadFile(filepath.Join(dir, name))
	r.ok(err)
	return data
}

// release makes the Action's repository, with our two programs as a release.
func (r *rig) release(tag string) *githubtest.Repo {
	source, sums := r.repo.Hub().NewRepo("acme/gh-pdca"), ""
	programs := map[string]string{"pdca-action_linux_": "pdca-action", "gh-pdca_linux-": "git-pdca"}
	for prefix, program := range programs {
		source.Release(tag, prefix+runtime.GOARCH, r.program(program))
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(r.program(program)), prefix+runtime.GOARCH)
	}
	source.Release(tag, "checksums.txt", []byte(sums))
	return source
}

func TestRigTakesAForkToItsMergeWithTheWorkflowsThatInitWrites(t *testing.T) {
	r := newRig(t, "acme/gh-pdca@main")
	r.openForkPull()
	log, gated := r.must(
		render.FileGatesWorkflow,
		r.pull.Event("pull_request"),
		"Building from source",
		"Gate test: pass",
		"name=verdict::forged",
	)
	if strings.Contains(log, "verdict=forged") {
		t.Errorf("a gate set an output:\n%s", log)
	}
	log, _ = r.must(render.FileVerdictWorkflow, gated, "verdict=pending", "state=AWAITING_SIGNOFF", "[summary]")
	if strings.Contains(log, "Building from source") {
		t.Errorf("the build was not cached:\n%s", log)
	}
	if err := r.pull.Merge("acme", forge.Squash); err == nil {
		t.Fatal("it was merged before anyone accepted it")
	}
	_, command, _ := strings.Cut(r.pull.Comments(githubtest.Bot)[0], "```text\n")
	command, _, _ = strings.Cut(command, "\n")
	r.pull.Comment("acme", command)
	r.must(render.FileVerdictWorkflow, r.pull.CommentEvent(), "verdict=success")
	r.ok(r.pull.Merge("acme", forge.Squash))
	if got := r.repo.Git("log", "--format=%s", "pdca/ledger"); !strings.Contains(got, "pdca(pr-1): open, COMPLETE") {
		t.Errorf("the ledger has %q", got)
	}
}

func TestRigUsesAReleaseOnlyIfItsChecksumMatches(t *testing.T) {
	r := newRig(t, "acme/gh-pdca@v1.0.0")
	r.openForkPull()
	source, asset := r.release("v1.0.0"), "pdca-action_linux_"+runtime.GOARCH
	r.must(
		render.FileGatesWorkflow,
		r.pull.Event("pull_request"),
		"Using the binary of release v1.0.0",
		"Gate test: pass",
	)

	r.write("setup.yml", `
on: pull_request
jobs:
  setup:
    runs-on: ubuntu-latest
    steps:
      - {uses: acme/gh-pdca@v1.0.0, with: {mode: setup}}
      - run: '[[ $(command -v git-pdca) == "$RUNNER_TEMP"/* ]] && git pdca -h'
`)
	r.must("setup.yml", r.pull.Event("pull_request"), "Exit codes")

	source.Release("v1.0.0", asset, []byte("#!/bin/sh\necho tampered ran\n"))
	if log, _, err := r.act(
		render.FileGatesWorkflow,
		r.pull.Event("pull_request"),
	); err == nil || !strings.Contains(log, "does not match the checksums") ||
		strings.Contains(log, "tampered ran") {
		t.Errorf("a tampered binary gave %v:\n%s", err, log)
	}
}

func TestRigPublishesAsAnExtensionOfGh(t *testing.T) {
	r := newRig(t, "acme/gh-pdca@v1.0.0")
	r.write("../gh-pdca/gh-pdca", string(r.program("git-pdca")))
	r.ok(os.Chmod(r.bin+"/gh-pdca/gh-pdca", 0o755))
	_, err := r.exec("sh", "-c", "cd ../gh-pdca && gh extension install .")
	r.ok(err)
	// The login is gh's own, and no variable gives a host or a token.
	r.env = slices.DeleteFunc(
		r.env,
		func(entry string) bool { return slices.Contains(r.repo.Hub().Env("acme"), entry) },
	)
	r.write(
		"../gh/hosts.yml",
		fmt.Sprintf(
			"%q:\n  user: acme\n  oauth_token: %s\n",
			strings.TrimPrefix(r.repo.Hub().URL, "http://"),
			githubtest.Token("acme"),
		),
	)
	gh := func(code int, want string, args ...string) {
		t.Helper()
		out, err := r.exec(append([]string{"gh", "pdca"}, args...)...)
		if max(proc.ExitCode(err), 0) != code || !strings.Contains(out, want) {
			t.Fatalf("gh pdca %v: %v\n%s", args, err, out)
		}
	}
	gh(0, "Next: gh pdca next", "start", "fix", "--defect", "d", "--success", "s", "--scope", "p")
	r.commit("app", "fixed\n")
	gh(0, "Opened draft pull request 1", "publish")
	gh(8, "nobody has accepted", "check")
	r.repo.Grant("writer", githubtest.Write)
	r.repo.Pull(1).Review("writer", forge.Approved, "")
	gh(0, "Accepted", "check")
	gh(0, "Published to pull request 1", "publish")
}
