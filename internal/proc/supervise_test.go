//go:build unix

package proc_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// TestMain lets a test be the parent of a process that calls Supervise.
func TestMain(m *testing.M) {
	proc.RunIfHelper()
	if script := os.Getenv("SUPERVISE"); script != "" {
		exit, err := proc.Supervise(
			context.Background(),
			proc.Job{Cmd: proc.Cmd{Argv: proc.Shell(script)}, Stdout: os.Stdout, Stderr: os.Stderr},
		)
		if err != nil {
			os.Exit(99)
		}
		os.Exit(exit.Code)
	}
	m.Run()
}

func shell(dir, script string) proc.Job {
	return proc.Job{Cmd: proc.Cmd{Argv: proc.Shell(script), Dir: dir}}
}

func TestSuperviseReportsTheExit(t *testing.T) {
	var out bytes.Buffer
	job := shell("", `echo a; echo b >&2; cat; echo "$ONLY"; exit 7`)
	job.Stdin, job.Stdout, job.Stderr = strings.NewReader("c\n"), &out, &out
	job.Env = []string{"ONLY=\xff", "PATH=" + os.Getenv("PATH")}
	exit, err := proc.Supervise(t.Context(), job)
	if err != nil || exit.Code != 7 || exit.TimedOut || exit.Signal != "" || exit.PeakMemory < 100<<10 {
		t.Errorf("got %+v, %v", exit, err)
	}
	if out.String() != "a\nb\nc\n\xff\n" {
		t.Errorf("output is %q", out.String())
	}
}

func TestSuperviseNamesTheSignal(t *testing.T) {
	exit, err := proc.Supervise(t.Context(), shell("", `kill -KILL 0`))
	if err != nil || exit.Code != -1 || exit.Signal != "SIGKILL" || exit.TimedOut {
		t.Errorf("got %+v, %v", exit, err)
	}
}

func TestSuperviseSaysWhyItCannotStart(t *testing.T) {
	dir := t.TempDir()
	for want, cmd := range map[string]proc.Cmd{
		"not found":                    {Argv: []string{"no-such-program"}},
		"./absent: no such file":       {Argv: []string{"./absent"}, Dir: dir},
		"working directory":            {Argv: proc.Shell("true"), Dir: filepath.Join(dir, "gone")},
		"no program":                   {},
		"/dev/null: permission denied": {Argv: []string{"/dev/null"}},
	} {
		if _, err := proc.Supervise(
			t.Context(),
			proc.Job{Cmd: cmd},
		); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// family starts children that are hard to end, each of which holds the output
// pipe, and writes their ids to the file "pids".
func family(t *testing.T) string {
	t.Helper()
	script := `
sleep 60 & echo $! >>list
(sleep 60 & echo $! >>list)
sh -c 'trap "" TERM; echo $$ >>list; : >deaf; exec sleep 60' &
until [ -e deaf ]; do sleep 0.01; done
`
	if _, err := exec.LookPath("setsid"); err == nil && runtime.GOOS == "linux" {
		script += `(setsid sh -c 'echo $$ >>list; : >away; exec sleep 60' &); until [ -e away ]; do sleep 0.01; done` + "\n"
	}
	return script + "echo $$ >>list; mv list pids\n"
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for limit := time.Now().Add(20 * time.Second); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Errorf("gave up waiting for %s", what)
			return
		}
	}
}

func started(dir string) func() bool {
	return func() bool { _, err := os.Stat(filepath.Join(dir, "pids")); return err == nil }
}

func survivors(t *testing.T, dir string) (alive []int) {
	t.Helper()
	list, err := os.ReadFile(filepath.Join(dir, "pids"))
	if err != nil {
		t.Fatal(err)
	}
	for field := range strings.FieldsSeq(string(list)) {
		if pid, _ := strconv.Atoi(field); syscall.Kill(pid, 0) == nil {
			alive = append(alive, pid)
		}
	}
	return alive
}

func TestNoDescendantOutlivesTheJob(t *testing.T) {
	interrupted := errors.New("interrupted")
	for name, c := range map[string]struct {
		then    string
		timeout time.Duration
		err     error
		want    proc.Exit
	}{
		"exit":    {then: "exit 3", want: proc.Exit{Code: 3}},
		"timeout": {then: "trap 'exit 0' TERM; wait", timeout: 3 * time.Second, want: proc.Exit{Code: -1, TimedOut: true}},
		"cancel":  {then: "wait", err: interrupted, want: proc.Exit{Code: -1}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			if c.err != nil {
				go func() { await(t, "the job", started(dir)); cancel(c.err) }()
			}
			job := shell(dir, family(t)+c.then)
			job.Stdout, job.Timeout = &bytes.Buffer{}, c.timeout
			exit, err := proc.Supervise(ctx, job)
			if !errors.Is(err, c.err) || exit.Code != c.want.Code || exit.TimedOut != c.want.TimedOut ||
				exit.Duration > 30*time.Second {
				t.Errorf("got %+v, %v", exit, err)
			}
			if alive := survivors(t, dir); alive != nil {
				t.Errorf("still running: %v", alive)
			}
		})
	}
}

func TestNoDescendantOutlivesUs(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			us := supervisor(t, family(t)+"wait")
			us.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			if err := us.Start(); err != nil {
				t.Fatal(err)
			}
			await(t, "the job", started(us.Dir))
			if err := errors.Join(syscall.Kill(-us.Process.Pid, signal), us.Process.Kill()); err != nil {
				t.Error(err)
			}
			_ = us.Wait()
			await(t, "the job's end", func() bool { return survivors(t, us.Dir) == nil })
		})
	}
}

func TestAJobMayCleanUpBeforeItIsKilled(t *testing.T) {
	dir := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	go func() { await(t, "the job", started(dir)); cancel() }()
	var out bytes.Buffer
	job := shell(dir, `trap 'echo tidy; exit' TERM; sleep 60 & : >pids; wait`)
	job.Stdout = &out
	if _, err := proc.Supervise(ctx, job); !errors.Is(err, context.Canceled) || out.String() != "tidy\n" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}

func TestALostKeeperIsNoVerdict(t *testing.T) {
	exit, err := proc.Supervise(t.Context(), shell("", `sleep 0.3; kill -KILL $PPID; sleep 60`))
	if err == nil || !strings.Contains(err.Error(), "supervisor ended early") || exit.Duration > 30*time.Second {
		t.Errorf("got %+v, %v", exit, err)
	}
}

func TestAJobCannotReachOurTerminalOrOurPipes(t *testing.T) {
	us := supervisor(t, `[ -t 0 ] || [ -t 1 ] || [ -t 2 ] || (: </dev/tty) || (: <&3) || (: >&4) || exit 42`)
	terminal, err := pty.Start(us)
	if err != nil {
		t.Skipf("no terminal: %v", err)
	}
	defer terminal.Close()
	if err := us.Wait(); us.ProcessState.ExitCode() != 42 {
		t.Errorf("got %v", err)
	}
}

func supervisor(t *testing.T, script string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(self)
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), "SUPERVISE="+script)
	return cmd
}

func BenchmarkSupervise(b *testing.B) {
	for b.Loop() {
		if _, err := proc.Supervise(b.Context(), shell("", ":")); err != nil {
			b.Fatal(err)
		}
	}
}
