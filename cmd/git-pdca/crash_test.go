//go:build unix

package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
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
	crashGates  = "[[gates.checks]]\nid = 'one'\ncmd = 'echo built'\n[[gates.checks]]\nid = 'two'\ncmd = 'grep -q 1 a'\n"
	crashStart  = "git pdca start fix --defect a --success b --scope c && echo 1 >a && git commit -qam edit"
	crashAccept = crashStart + " && { git pdca next; git pdca signoff --accept; }"
	// The builder writes a file that is named after its task.
	crashBuilder = `[presets.default.coder.medium]
runner = "command"
argv = ["sh", "-c", """echo built >$(grep -o 'make-t[0-9]' | head -n 1).txt && echo '{"notes": "", "missing_dependencies": []}' >$PDCA_OUTPUT"""]
`
	crashPlan = `mkdir -p docs/plans && { echo '{"type":"meta","slug":"demo","base_branch":"main","preset":"default"}'
printf '{"type":"task","id":"t%s","wave":%s,"seat":"coder","tier":"medium","desc":"Do make-t%s."}\n' 1 1 1 2 1 2 3 2 3
} >docs/plans/demo.jsonl && git add docs && git commit -qm plan`
	// The user's own work: staged, edited since, and untracked.
	ownWork     = "echo staged >b && git add b && echo unstaged >b && echo new >untracked"
	showOwnWork = "git status --porcelain && git show :b && cat b untracked"
	showLoop    = `git pdca status fix --jq '.loops[0] | [.state, .gates[].result, .open_findings]' && ` +
		// A decision's name ends in a hash of it, and so of its time.
		`git ls-tree -r --name-only fix | sed '/decisions/s/-[0-9a-f]*\.json$//'`
)

var crashScenes = []crashScene{
	{name: "next", config: crashGates, prepare: crashStart, command: "next", exit: 8, outcome: showLoop},
	{
		// The user's edit of the brief is all that there is of it.
		name:    "next with an edited brief",
		config:  crashGates,
		prepare: crashStart + " && printf '\\n## Notes\\n\\n%s\\n' \"$(seq 2000)\" >>$B/brief.md",
		command: "next",
		exit:    8,
		outcome: showLoop + " && cat $B/brief.md",
	},
	{
		name: "signoff", config: crashGates, prepare: crashStart + " && { git pdca next; test $? = 8; }",
		command: "signoff --accept --key ../key", outcome: showLoop + " && git pdca check",
	},
	{
		name:    "publish",
		config:  crashGates,
		prepare: crashAccept,
		serve:   hostOnFakeGitHub,
		command: "publish",
		// One pull request, whose head is the branch.
		outcome: showLoop + ` && git pdca check && git ls-remote origin 'refs/pull/*/head' 2>/dev/null | sed "s/$(git rev-parse fix)/fix/"`,
	},
	{
		name:    "sync",
		config:  crashGates,
		prepare: crashAccept,
		serve:   hostOnFakeGitHub,
		command: "sync",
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
	s.sh(
		"git remote add origin " + hub.NewRepo("acme/app").
			Remote("acme") +
			" && git push -q origin main && git remote set-head origin main",
	)
}

// eachScene runs a test for every scene, with a repository that is ready for its command.
func eachScene(t *testing.T, test func(t *testing.T, scene crashScene, template *sandbox)) {
	t.Helper()
	for _, scene := range crashScenes {
		t.Run(scene.name, func(t *testing.T) {
			t.Parallel()
			template := newSandbox(t, scene.config)
			template.sh(scene.prepare + " && " + ownWork)
			test(t, scene, template)
		})
	}
}

// open copies the template to dir, for one trial.
func (scene crashScene) open(t *testing.T, template *sandbox, dir string) *sandbox {
	t.Helper()
	s := template.forkTo(t, dir)
	if scene.serve != nil {
		scene.serve(s)
	}
	return s
}

func TestARerunRecoversFromAKill(t *testing.T) {
	t.Parallel()
	eachScene(t, func(t *testing.T, scene crashScene, template *sandbox) {
		t.Helper()
		calm := scene.open(t, template, t.TempDir())
		took := calm.runToEnd(scene)
		want := calm.outcome(scene)
		for seed := range uint64(4 * *soak) {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				s, r := scene.open(t, template, t.TempDir()), rand.New(rand.NewPCG(seed, 2))
				s.kill(scene.command, time.Duration(r.Float64()*float64(took)))
				s.runToEnd(scene)
				s.requireOutcome(scene, want)
			})
		}
	})
}

// runToEnd runs the command undisturbed, and returns how long it took.
func (s *sandbox) runToEnd(scene crashScene) time.Duration {
	began := time.Now()
	code, out := s.try("git-pdca " + scene.command)
	s.require(code == scene.exit, fmt.Sprintf("undisturbed, it exited %d: %s", code, out))
	return time.Since(began)
}

func (s *sandbox) outcome(scene crashScene) string {
	return s.sh(scene.outcome + " && " + showOwnWork + " && git fsck --strict --no-dangling")
}

func (s *sandbox) requireOutcome(scene crashScene, want string) {
	got := s.outcome(scene)
	s.require(got == want, fmt.Sprintf("it ended as\n%s\nand not as\n%s", got, want))
}

// kill ends the command's whole process group, as a CI runner does.
func (s *sandbox) kill(command string, after time.Duration) {
	cmd := s.startAsJob(fmt.Sprintf("exec git-pdca %s # killed after %v", command, after))
	time.Sleep(after)
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It may have finished.
	_ = cmd.Wait()
}

// startAsJob starts a script in a process group of its own, with no terminal.
func (s *sandbox) startAsJob(script string) *exec.Cmd {
	cmd := s.command(script)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	s.require(cmd.Start() == nil, "it did not start")
	return cmd
}

// A fetch and a push end by moving our copies of the remote's refs. Git calls
// the reference-transaction hook while it holds their locks, so the signal comes from there.
func TestASignalDuringAnExchangeLeavesNoLock(t *testing.T) {
	t.Parallel()
	template := newSandbox(t, crashGates)
	template.sh(crashAccept)
	for name, trial := range map[string]struct{ command, before, signal string }{
		"a push is killed":   {command: "publish", signal: "-KILL -$PID"},
		"a fetch is killed":  {command: "sync", before: forgetOriginsLedger, signal: "-KILL -$PID"},
		"a fetch is stopped": {command: "sync", before: forgetOriginsLedger, signal: "-TERM $PID"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := template.fork(t)
			hostOnFakeGitHub(s)
			s.sh(trial.before)
			s.sh(`mkdir -p .git/hooks && cat >.git/hooks/reference-transaction <<'EOF' && chmod +x .git/hooks/*
#!/bin/sh
if [ $1 = prepared ] && grep -q refs/remotes/ && mkdir $WORK/signalled 2>/dev/null; then
	kill ` + trial.signal + `; sleep 0.3
fi
EOF`)
			s.require(s.startAsJob("PID=$$ exec git-pdca "+trial.command).Wait() != nil, "the signal did not end it")
			s.sh("test -d ../signalled && git-pdca " + trial.command + ` && test -z "$(find .git/refs -name '*.lock')"`)
		})
	}
}

const forgetOriginsLedger = "git pdca sync && git update-ref -d refs/remotes/origin/pdca/ledger"

// The git that moves a branch outlives a kill. Were the rerun to start beside
// it, the branch would move under the rerun.
func TestARerunWaitsForTheGitThatOutlivedAKill(t *testing.T) {
	t.Parallel()
	s, shim := newSandbox(t, crashGates), t.TempDir()
	s.sh(crashStart + " && git switch -q main")
	s.sh(fmt.Sprintf(`cat >%[1]s/git <<EOF && chmod +x %[1]s/git
#!/bin/sh
if [ \$1 = update-ref ] && mkdir $WORK/killed 2>/dev/null; then
	kill -9 \$PPID; sleep 1; $(command -v git) "\$@"; touch $WORK/finished; exit
fi
[ \$1 = update-ref ] && [ ! -e $WORK/finished ] && touch $WORK/overtaken
exec $(command -v git) "\$@"
EOF`, shim))
	s.sh(
		"PATH=" + shim + ":$PATH; git-pdca next fix; test -d ../killed && git-pdca next fix; test $? = 8 && test -e ../finished && test ! -e ../overtaken",
	)
}
