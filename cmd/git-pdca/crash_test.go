//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/github/githubtest"
)

// crashScene is a command to cut short, in a repository that prepare makes ready.
type crashScene struct {
	name, config string
	prepare      string
	// serve starts what the command talks to, in each trial's own copy.
	serve   func(*sandbox)
	command string
	exit    int
	// outcome prints what must be the same however the command got to its end.
	outcome string
}

const (
	crashGates  = "[[gates.checks]]\nid = 'one'\ncmd = 'true'\n[[gates.checks]]\nid = 'two'\ncmd = 'grep -q 1 a'\n"
	crashStart  = "git pdca start fix --defect a --success b --scope c && echo 1 >a && git commit -qam edit"
	crashAccept = crashStart + " && { git pdca next; git pdca signoff --accept; }"
	// The builder writes a file that is named after its task.
	crashBuilder = `[presets.default.coder.medium]
runner = "command"
argv = ["sh", "-c", """echo built >$(grep -o 'make-t[0-9]' | head -n 1).txt; echo '{"notes": "", "missing_dependencies": []}' >$PDCA_OUTPUT"""]
`
	crashPlan = `mkdir -p docs/plans && { echo '{"type":"meta","slug":"demo","base_branch":"main","preset":"default"}'
printf '{"type":"task","id":"t%s","wave":%s,"seat":"coder","tier":"medium","desc":"Do make-t%s."}\n' 1 1 1 2 1 2 3 2 3
} >docs/plans/demo.jsonl && git add docs && git commit -qm plan`
	// The user's own work: staged, edited since, and untracked.
	ownWork     = "echo staged >b && git add b && echo unstaged >b && echo new >untracked"
	showOwnWork = "git status --porcelain && git show :b && cat b untracked"
	showLoop    = `git pdca status fix --jq '.loops[0] | [.state, .gates[].result, .open_findings]' && git ls-tree -r --name-only fix`
)

var crashScenes = []crashScene{
	{name: "next", config: crashGates, prepare: crashStart, command: "next", exit: 8, outcome: showLoop},
	{
		name: "signoff", config: crashGates, prepare: crashStart + " && { git pdca next; test $? = 8; }",
		command: "signoff --accept --key ../key", outcome: showLoop + " && git pdca check",
	},
	{
		name: "publish", config: crashGates, prepare: crashAccept, serve: hostOnFakeGitHub, command: "publish",
		// One pull request, whose head is the branch.
		outcome: showLoop + ` && git pdca check && git ls-remote origin 'refs/pull/*/head' 2>/dev/null | sed "s/$(git rev-parse fix)/fix/"`,
	},
	{
		name: "sync", config: crashGates, prepare: crashAccept, serve: hostOnFakeGitHub, command: "sync",
		outcome: `git ls-tree -r --name-only pdca/ledger | sed 's|.*/||' && git ls-remote origin pdca/ledger 2>/dev/null | sed "s/$(git rev-parse pdca/ledger)/ours/"`,
	},
	{
		name: "run", config: crashBuilder, prepare: crashPlan, command: "run demo --resume", exit: 8,
		outcome: `git pdca queue --jq '[.loops[].id]' && git grep built demo-t3 -- '*.txt'`,
	},
}

func hostOnFakeGitHub(s *sandbox) {
	hub := githubtest.New(s.t)
	s.env = hub.Env("acme")
	s.sh("git remote add origin " + hub.NewRepo("acme/app").Remote("acme") + " && git push -q origin main && git remote set-head origin main")
}

// A command is killed at a random moment, or its disk fills at a random git
// call. The rerun must end as an undisturbed run does.
func TestARerunRecoversFromAKillOrAFullDisk(t *testing.T) {
	t.Parallel()
	for _, scene := range crashScenes {
		t.Run(scene.name, func(t *testing.T) {
			t.Parallel()
			template := newSandbox(t, scene.config)
			template.sh(scene.prepare + " && " + ownWork)
			open := func(t *testing.T) *sandbox {
				t.Helper()
				s := template.fork(t)
				if scene.serve != nil {
					scene.serve(s)
				}
				return s
			}
			calm, began := open(t), time.Now()
			gitCalls := calm.runOnFullDisk(scene.command, -1)
			took := time.Since(began)
			want := calm.finish(scene)
			for trial := range uint64(6 * *soak) {
				t.Run(fmt.Sprint("seed ", trial), func(t *testing.T) {
					s, r := open(t), rand.New(rand.NewPCG(trial, 2))
					if trial%3 == 2 {
						s.runOnFullDisk(scene.command, r.IntN(gitCalls))
					} else {
						s.kill(scene.command, time.Duration(r.Float64()*0.8*float64(took)))
					}
					got := s.finish(scene)
					s.require(got == want, fmt.Sprintf("it ended as\n%s\nand not as\n%s", got, want))
					s.sh("git fsck --strict --no-dangling")
				})
			}
		})
	}
}

func (s *sandbox) finish(scene crashScene) string {
	code, out := s.try("git-pdca " + scene.command)
	s.require(code == scene.exit, fmt.Sprintf("the rerun exited %d: %s", code, out))
	return s.sh(scene.outcome + " && " + showOwnWork)
}

// kill ends the command's whole process group, as a closed terminal or a CI runner does.
func (s *sandbox) kill(command string, after time.Duration) {
	cmd := s.command(fmt.Sprintf("exec git-pdca %s # killed after %v", command, after))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.require(cmd.Start() == nil, "it did not start")
	time.Sleep(after)
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It may have finished.
	_ = cmd.Wait()
}

// runOnFullDisk lets git write no byte to any file after its nth call, or
// always lets it if n is negative. It returns how often git was called.
func (s *sandbox) runOnFullDisk(command string, n int) int {
	git, err := exec.LookPath("git")
	shim := s.t.TempDir()
	s.require(err == nil && os.WriteFile(filepath.Join(shim, "git"), fmt.Appendf(nil, `#!/bin/sh
[ -z "$FULL" ] && echo >>%[1]s/calls && [ %[2]d -ge 0 ] && [ $(wc -l <%[1]s/calls) -gt %[2]d ] && export FULL=1 && trap '' XFSZ && ulimit -f 0
exec %[3]s "$@"
`, shim, n, git), 0o777) == nil, "no git to stand in for")
	path := s.path
	s.path = slices.Concat([]string{shim}, path)
	s.try(fmt.Sprintf("git-pdca %s # the disk is full after %d calls", command, n))
	s.path = path
	calls, _ := strconv.Atoi(s.sh("wc -l <" + shim + "/calls"))
	return calls
}
