package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

const (
	// maxDetail bounds what an error repeats of a runner's words, and maxEcho what a repair does.
	maxDetail = 600
	maxEcho   = 64 << 10
	// maxEvent bounds a line of a vendor's stream. Only a tool's output is ever longer.
	maxEvent = 4 * roles.MaxAnswer
)

// agent drives one run of one kind of runner.
type agent interface {
	// prepare fills in how to start it.
	prepare(c *call) error
	// observe reads a line of its standard output. Setting the report's Ending stops the run.
	observe(c *call, line []byte)
	// conclude completes the report once it has exited. An Ending that is left
	// empty means that it ran to its end, and the answer decides.
	conclude(c *call, exit proc.Exit)
}

// call is one run in progress.
type call struct {
	Request
	left allowance
	// fenced says whether the kernel confines the run.
	fenced bool

	argv, env []string
	prompt    string
	// logins are the files of the user's own that a vendor reads and may refresh.
	logins []login
	report
}

// report is what became of a call.
type report struct {
	record.Call
	answer []byte
	// detail is the runner's own account of a failure. It is shown, never recorded or judged.
	detail      string
	confinement []string
}

func newAgent(runner record.Runner) agent {
	switch runner {
	case record.Claude:
		return &claude{}
	case record.Codex:
		return &codex{}
	case record.Gemini:
		return &gemini{}
	default:
		return command{}
	}
}

// call runs the runner once. The error is a fault of ours, not of the run.
func (req Request) call(ctx context.Context, prompt string, left allowance) (_ report, err error) {
	b := req.Binding
	c := &call{Request: req, left: left, prompt: prompt, argv: Program(b.Runner, b.Argv), env: proc.UntrustedEnv()}
	c.Call = record.Call{Role: req.Role.Name, Runner: b.Runner, Model: b.Model, Started: time.Now().UTC().Truncate(time.Second)}
	if b.Runner == record.Stub {
		err = c.stub()
		return c.report, err
	}
	if _, err := proc.LookPath(c.argv[0]); err != nil && b.Runner.IsVendor() && len(b.Argv) == 0 {
		return report{}, fmt.Errorf("%s is not on PATH; install it with %s", b.Runner, InstallHint(b.Runner))
	}
	if c.argv, err = req.Workspace.locate(c.argv); err != nil {
		return report{}, err
	}
	// A command that builds is the user's own script in the user's own worktree.
	c.fenced = canConfine() && (b.Runner.IsVendor() || req.Workspace.throwaway)
	defer func() { err = errors.Join(err, c.keepLogins(), os.RemoveAll(c.scratch())) }()
	if err := c.furnish(); err != nil {
		return report{}, err
	}
	a := newAgent(b.Runner)
	if err := a.prepare(c); err != nil {
		return report{}, err
	}
	if err := c.confine(); err != nil {
		return report{}, err
	}
	c.run(ctx, a)
	c.mask()
	return c.report, nil
}

// furnish lays out the call's own directory and the files of its inputs.
func (c *call) furnish() error {
	if err := errors.Join(os.RemoveAll(c.scratch()), os.MkdirAll(c.scratch("tmp"), 0o700)); err != nil {
		return err
	}
	if c.Runner.IsVendor() || os.Getenv("TMPDIR") == "" {
		c.setenv("TMPDIR", c.scratch("tmp"))
	}
	c.setenv("PDCA_ROLE", string(c.Role.Name))
	if !c.Workspace.throwaway {
		return nil
	}
	c.confinement = append(c.confinement, "throwaway repository")
	// A repair finds the directory as the runner left it, perhaps as a link.
	dir := filepath.Join(c.Workspace.Dir, roles.InputDir)
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	for _, input := range c.Inputs {
		for name, data := range input.Files {
			if err := writeFile(filepath.Join(dir, name), data); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *call) run(parent context.Context, a agent) {
	ctx, stop := context.WithCancel(parent)
	defer stop()
	var stderr tail
	events := &lines{each: func(line []byte) {
		if c.Ending == "" {
			if a.observe(c, line); c.Ending != "" {
				stop()
			}
		}
	}}
	exit, err := proc.Supervise(ctx, proc.Job{
		Cmd:    proc.Cmd{Argv: c.argv, Dir: c.Workspace.Dir, Env: c.env, Stdin: strings.NewReader(c.prompt)},
		Stdout: events, Stderr: &stderr, Timeout: c.left.time, MaxMemory: int64(c.Binding.MaxMemoryMB) << 20,
	})
	events.flush()
	stopped := c.Ending
	a.conclude(c, exit)
	c.Seconds = exit.Duration.Round(time.Millisecond).Seconds()
	if exit.PeakMemory > 0 {
		c.PeakMemory = &exit.PeakMemory
	}
	c.detail = cmp.Or(c.detail, strings.TrimSpace(string(stderr)))
	switch {
	case stopped != "":
		c.Ending = stopped
	case parent.Err() != nil:
		c.Ending = record.Interrupted
	case err != nil:
		c.Ending, c.detail = record.Crashed, err.Error()
	case exit.OutOfMemory:
		c.Ending = record.MemoryLimit
	case exit.TimedOut:
		c.Ending = record.TimeLimit
	case exit.Signal != "":
		c.Ending, c.detail = record.Crashed, "it was ended by "+exit.Signal
	case exit.Code != 0 && c.Ending == "":
		c.Ending, c.detail = record.Crashed, strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", exit.Code, c.detail), ": ")
	}
}

// scratch names a path in the call's own directory, which no other call sees.
func (c *call) scratch(name ...string) string {
	return filepath.Join(append([]string{c.Workspace.Dir + ".call"}, name...)...)
}

func (c *call) setenv(name, value string) { c.env = append(proc.Without(c.env, name), name+"="+value) }

// instruct ends the prompt with how to answer.
func (c *call) instruct(how string) {
	c.prompt += fmt.Sprintf("\n# Answer\n\n%s\n\n%s", how, c.Role.Schema())
}

func writeFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o600)
}

// excerpt keeps both ends of a long text: the cause is at one or the other.
func excerpt(text string, limit int) string {
	if len(text) > limit {
		text = text[:limit/2] + " [...] " + text[len(text)-limit/2:]
	}
	return strings.ToValidUTF8(text, "")
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p[max(0, len(p)-maxDetail):]...)
	*t = (*t)[max(0, len(*t)-maxDetail):]
	return len(p), nil
}

// lines hands over each line that is written to it, cut at maxEvent.
type lines struct {
	each    func([]byte)
	pending []byte
}

func (l *lines) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		l.pending = append(l.pending, part[:min(len(part), maxEvent-len(l.pending))]...)
		if part[len(part)-1] == '\n' {
			l.flush()
		}
	}
	return len(p), nil
}

func (l *lines) flush() {
	if len(l.pending) > 0 {
		l.each(l.pending)
	}
	l.pending = l.pending[:0]
}
