//go:build unix

package runner

import (
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const answerClean = `echo '{"findings":[]}' >$PDCA_OUTPUT`

func script(text string) config.Role {
	return config.Role{Runner: record.Command, Argv: proc.Shell(text)}
}

func TestCallsAreRetriedByCauseAndBounded(t *testing.T) {
	f := newFixture(t)
	for _, tt := range []struct{ name, script, endings, says string }{
		{"an answer", answerClean, "answered", ""},
		{"an answer that tells of failure", `echo '{"findings":[{"kind":"human","text":"no-answer: the role did not run"}]}' >$PDCA_OUTPUT`, "answered", ""},
		{"exit 0 with no answer", "echo sandbox is broken >&2", "no-answer no-answer", "ended without an answer (sandbox is broken)"},
		{"a repaired answer", `if grep -q 'Looks good'; then ` + answerClean + `; else echo Looks good >$PDCA_OUTPUT; fi`, "invalid-answer answered", ""},
		{"a bad answer twice", `echo {} >$PDCA_OUTPUT`, "invalid-answer invalid-answer", "findings"},
		{"an answer too large", `head -c 3000000 /dev/zero >$PDCA_OUTPUT`, "invalid-answer invalid-answer", "larger than 1 MiB"},
		{"a pipe for an answer", `mkfifo $PDCA_OUTPUT`, "crashed", "not a regular file"},
		{"an answer and a failure", answerClean + "; echo broke >&2; exit 1", "crashed", "the security (command) failed (exit status 1: broke)"},
		{"a lost connection", "exit 75", "unavailable unavailable unavailable", "run this again later"},
		{"a kill", "kill -KILL $$", "crashed", "SIGKILL"},
		{"dollars shared by all calls", `echo '{"cost_usd":2}' >$PDCA_USAGE; exit 75`, "unavailable unavailable", "later"},
	} {
		_, _, err := f.run(record.Security, script(tt.script))
		if f.endings() != tt.endings || (err == nil) != (tt.says == "") ||
			err != nil && (fault.KindOf(err) != fault.Infra || !strings.Contains(err.Error(), tt.says)) {
			t.Errorf("%s: the calls ended %q with %v", tt.name, f.endings(), err)
		}
	}
}

func TestABuildersRetryAndRepairKeepTheWork(t *testing.T) {
	f := newFixture(t)
	w, _, err := f.run(record.Builder, script(`
		echo call >>~/calls; n=$(grep -c . ~/calls); echo $n >>app.txt
		case $n in 1) exit 75;; 3) echo '{"notes":""}' >$PDCA_OUTPUT;; esac`))
	if err != nil || read(w.Dir, "app.txt") != "broken\n1\n2\n3\n" {
		t.Errorf("after %q (%v) the file is %q", f.endings(), err, read(w.Dir, "app.txt"))
	}
	if c := f.calls[2]; c.CostUSD != nil || c.InputTokens != nil || c.PeakMemory == nil || c.Started.IsZero() {
		t.Errorf("the row is %+v", c)
	}
}

func TestARunnerIsHeldToItsTimeAndMemory(t *testing.T) {
	f := newFixture(t)
	slow := script("sleep 60 & echo $! >pid; wait")
	slow.TimeoutSecs = 1
	w, _, err := f.run(record.Builder, slow)
	if alive := exec.Command("sh", "-c", "kill -0 "+read(w.Dir, "pid")).
		Run() ==
		nil; alive || f.endings() != "time-limit" ||
		fault.KindOf(err) != fault.Infra {
		t.Errorf("the calls ended %q with %v; its child lives: %t", f.endings(), err, alive)
	}
	if runtime.GOOS != "linux" {
		return
	}
	greedy := script(`x=$(head -c 30000000 /dev/zero | tr '\0' x); sleep 60; echo "$x"`)
	greedy.MaxMemoryMB = 20
	if _, _, err := f.run(
		record.Adversary,
		greedy,
	); f.endings() != "memory-limit" ||
		!strings.Contains(err.Error(), "the adversary (command) used more than 20 MB") {
		t.Errorf("the calls ended %q with %v", f.endings(), err)
	}
}

func TestAnAnswerHoldsNoSecretAndNoPathOfThisMachine(t *testing.T) {
	f := newFixture(t)
	t.Setenv("MODEL_API_KEY", "made-up-0123456789")
	_, out, err := f.run(
		record.Builder,
		script(`echo "{\"notes\":\"used $MODEL_API_KEY in $PWD/app.txt\"}" >$PDCA_OUTPUT`),
	)
	if string(out.Answer) != `{"notes":"used *** in app.txt"}` {
		t.Errorf("got %s, %v", out.Answer, err)
	}
	if _, _, err := f.run(
		record.Builder,
		script("echo bad key $MODEL_API_KEY >&2; exit 1"),
	); !strings.Contains(
		err.Error(),
		"bad key ***",
	) {
		t.Errorf("got %v", err)
	}
}

func TestAReviewerGetsOnlyItsManifest(t *testing.T) {
	f := newFixture(t)
	t.Setenv("GITHUB_TOKEN", planted)
	t.Setenv("SSH_AUTH_SOCK", planted)
	w, _, err := f.run(record.Security, script(`
		{ cat; env; find . -type f -exec cat {} +; git log --all -p; git cat-file --batch-all-objects --batch; git status --short; } >~/seen
		git checkout -q base -- app.txt && `+answerClean))
	seen := read(f.home, "seen")
	if err != nil || strings.Contains(seen, planted) || read(w.Dir, "app.txt") != "broken\n" {
		t.Errorf("got %v, and it saw:\n%s", err, seen)
	}
	for _, want := range []string{"Mend the app.", "+mended", "all green", "Base guidance.", "Wanted.", "openapi"} {
		if !strings.Contains(seen, want) {
			t.Errorf("it did not see %q", want)
		}
	}
	want := []string{
		".claude/settings.json",
		".gemini/settings.json",
		"AGENTS.md",
		"CLAUDE.md",
		"GEMINI.md",
		"docs/specs/old/pr-loops/change/SUMMARY.md",
		"review.sh",
		"sub/GEMINI.md",
	}
	if got := f.exhibit([]string{"./review.sh"}).Withheld; !slices.Equal(got, want) {
		t.Errorf("withheld %q", got)
	}
}

func TestTheKernelKeepsAReviewerFromTheNotes(t *testing.T) {
	if !canConfine() {
		t.Skip("this kernel has no Landlock")
	}
	f := newFixture(t)
	f.workspace(record.Builder)
	defer func() { canConfine = proc.CanConfine }()
	look := "cat " + f.notes() + " ~/.cache/git-pdca/*/build-1/docs/specs/*/*/*/* ../build-1/docs/specs/*/*/*/* /proc/" + strconv.Itoa(
		os.Getpid(),
	) + "/root" + f.notes() + "; ln " + f.notes() + " link; cat link; git -C " + f.repo.Top + " log; cat " + f.repo.Path(
		"app.txt",
	)
	for _, kernel := range []bool{false, true} {
		canConfine = func() bool { return kernel }
		_, out, err := f.run(record.Security, script("{ "+look+"; } >~/seen; "+answerClean))
		seen := read(f.home, "seen")
		if err != nil || strings.Contains(seen, planted) == kernel || !strings.Contains(seen, "mended") ||
			slices.Contains(out.Author.Confinement, "landlock") != kernel {
			t.Errorf("under %q (%v) it saw:\n%s", out.Author.Confinement, err, seen)
		}
	}
}

func TestAConfinedCommandReadsWhatItWritesElsewhere(t *testing.T) {
	if exec.Command("unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "tmpfs", t.TempDir()).
		Run() !=
		nil {
		t.Skip("this system grants no mount namespace")
	}
	f := newFixture(t)
	t.Setenv("TMPDIR", f.home)
	_, _, err := f.run(
		record.Security,
		script(
			"cat >$TMPDIR/prompt && grep -q mended ~/prompt && echo 1 >${XDG_CACHE_HOME:-~/.cache}/calls && "+answerClean,
		),
	)
	if calls := read(f.home, ".cache/calls"); err != nil || calls != "1\n" {
		t.Errorf("got %v, and the count %q", err, calls)
	}
}

func TestNothingPassesFromOneReviewerToTheNext(t *testing.T) {
	f := newFixture(t)
	t.Setenv("TMPDIR", "")
	first, _, err := f.run(record.Security, script(`
		echo verdict | tee app.txt left .gitignore .git/left >$TMPDIR/left; git add -A; git commit -qm verdict
		git config core.fsmonitor ': >~/ran'; rm AGENTS.md; `+answerClean))
	if err != nil || first.Release() != nil {
		t.Fatal(err)
	}
	second, _, err := f.run(
		record.Security,
		script(`! grep -rs verdict . $TMPDIR && git fsck && git diff --quiet HEAD && test ! -e ~/ran && `+answerClean),
	)
	if err != nil || second.Dir != first.Dir || read(second.Dir, "app.txt") != "mended\n" {
		t.Errorf("in %s after %s: %v", second.Dir, first.Dir, err)
	}
}

func TestAConfinedBuilderFillsCachesOnAFreshMachine(t *testing.T) {
	if !canConfine() {
		t.Skip("this kernel has no Landlock")
	}
	f := newFixture(t)
	if strings.HasPrefix(f.home, "/dev/") {
		t.Skip("the fence admits all of /dev")
	}
	t.Setenv("GOMODCACHE", f.home+"/moved/mod")
	builder := standIn("claude", `set -e
		for dir in ~/.npm ~/go/pkg ~/.cargo/registry ~/.m2/repository ~/.gradle $GOMODCACHE ~/tool/state; do
			mkdir -p $dir/new
		done
		: >~/.cargo/.package-cache
		if mkdir ~/.cargo/bin; then exit 1; fi
		echo '{"type":"result","structured_output":{"notes":""}}'`)
	builder.Writable = []string{"~/tool/state"}
	if _, _, err := f.run(record.Builder, builder); err != nil {
		t.Error(err)
	}
}
