package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/secret"
)

// call is one run of a runner's program.
type call struct {
	Request
	left allowance
	// vendor is nil for a command.
	vendor *agent.Vendor
	// fenced says whether the kernel confines the run.
	fenced bool
	// mask makes the runner's words fit to commit.
	mask func(string) string

	argv, env []string
	logins    logins
	result    callResult
}

// callResult is what became of a call.
type callResult struct {
	record.Call
	answer []byte
	// detail is the runner's own account of a failure. It is shown, never recorded or judged.
	detail      string
	confinement []string
}

// call runs the runner once. The error is a fault of ours, not of the run.
func (req Request) call(ctx context.Context, prompt string, left allowance) (_ callResult, err error) {
	binding := req.Binding
	row := record.Call{Role: req.Role.Name, Runner: binding.Runner, Started: time.Now().UTC().Truncate(time.Second)}
	if binding.Runner == record.Stub {
		return callResult{Call: row, answer: req.Role.Stub}, req.writeStubChange(prompt)
	}
	row.Model = binding.Model

	c := &call{Request: req, left: left, env: proc.UntrustedEnv(), result: callResult{Call: row}}
	c.mask = slices.Concat(req.Secrets, secret.FromEnv(os.Environ())).Masker(req.Workspace.Dir)
	if req.Workspace.environ != nil {
		c.env = slices.Clone(req.Workspace.environ)
	}
	c.vendor, _ = agent.Find(binding.Runner)
	// A command that builds is the user's own script in the user's own worktree, so it gets no fence.
	c.fenced = canConfine() && (c.vendor != nil || req.Workspace.throwaway)
	if err := c.findProgram(); err != nil {
		return callResult{}, err
	}
	defer func() { err = errors.Join(err, c.logins.giveBack(), os.RemoveAll(c.scratch())) }()
	launch, err := c.prepare(prompt)
	if err != nil {
		return callResult{}, err
	}
	if err := c.logins.borrow(ctx, binding.Runner, launch.Logins, left.time); err != nil {
		return callResult{}, fmt.Errorf("lend your login to %s: %w", binding.Runner, err)
	}
	c.run(ctx, launch)
	c.maskResult()
	return c.result, nil
}

// writeStubChange gives a rehearsal's builder something to commit.
func (req Request) writeStubChange(prompt string) error {
	if req.Workspace.throwaway {
		return nil
	}
	// Each assignment gets a file of its own, so no two builds are the same or conflict.
	name := "rehearsal-" + record.NewFields("stub").Add(prompt).Digest().Short() + ".txt"
	return os.WriteFile(filepath.Join(req.Workspace.Dir, name), []byte("A rehearsal's stub wrote this.\n"), 0o666)
}

// ErrNotInstalled is wrapped by the error for a runner's program that this machine lacks.
var ErrNotInstalled = errors.New("not on PATH")

// findProgram sets argv to the runner's program, and fails if that cannot start.
func (c *call) findProgram() (err error) {
	argv := Program(c.Binding.Runner, c.Binding.Argv)
	if c.vendor != nil && len(c.Binding.Argv) == 0 {
		if _, err := proc.LookPath(argv[0]); err != nil {
			return fmt.Errorf("%s is %w; install it with %s",
				c.vendor.Name, ErrNotInstalled, InstallHint(c.vendor.Name))
		}
	}
	c.argv, err = c.Workspace.locate(argv)
	return err
}

// prepare makes the call ready to run: its directory, its inputs, its command line and its fence.
func (c *call) prepare(prompt string) (*agent.Launch, error) {
	if err := c.makeScratch(); err != nil {
		return nil, fmt.Errorf("make its scratch directory: %w", err)
	}
	c.setenv("PDCA_ROLE", string(c.Role.Name))
	c.setenv("PDCA_LOOP", string(c.Loop))
	if c.Workspace.throwaway {
		c.result.confinement = append(c.result.confinement, "throwaway repository")
		if err := c.writeInputs(); err != nil {
			return nil, fmt.Errorf("write its inputs: %w", err)
		}
	}
	launch, err := c.launch(prompt)
	if err != nil {
		return nil, err
	}
	if err := c.apply(launch); err != nil {
		return nil, err
	}
	if c.fenced {
		if err := c.confine(); err != nil {
			return nil, fmt.Errorf("confine it: %w", err)
		}
	}
	return launch, nil
}

// makeScratch makes the call's own directory afresh.
func (c *call) makeScratch() error {
	if err := os.RemoveAll(c.scratch()); err != nil {
		return err
	}
	if c.vendor != nil || os.Getenv("TMPDIR") == "" {
		c.setenv("TMPDIR", c.scratch("tmp"))
	}
	return os.MkdirAll(c.scratch("tmp"), 0o700)
}

// writeInputs writes the files of the role's inputs into its workspace.
func (c *call) writeInputs() error {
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

// launch works out how the runner is to be started.
func (c *call) launch(prompt string) (*agent.Launch, error) {
	task := agent.Task{
		Role:       c.Role,
		Prompt:     prompt,
		Model:      c.Binding.Model,
		Turns:      c.left.turns,
		Dollars:    c.left.dollars,
		Retries:    vendorRetries,
		MaxAnswer:  roles.MaxAnswer,
		ScratchDir: c.scratch(),
		TempDir:    c.scratch("tmp"),
	}
	if c.vendor == nil {
		return commandLaunch(task), nil
	}
	if c.fenced || c.vendor.OwnSandbox {
		c.makeWritable()
	}
	task.Access = c.access()
	return c.vendor.Prepare(thisHost{}, task)
}

// apply writes the files that a launch asks for, and takes on its arguments and variables.
func (c *call) apply(launch *agent.Launch) error {
	for name, data := range launch.Files {
		if err := writeFile(name, data); err != nil {
			return fmt.Errorf("write its set-up: %w", err)
		}
	}
	c.argv = append(c.argv, launch.Args...)
	c.env = proc.Without(c.env, launch.Unset...)
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		c.setenv(name, launch.Env[name])
	}
	c.result.Model = cmp.Or(launch.Model, c.result.Model)
	c.result.confinement = append(c.result.confinement, launch.Confinement...)
	return nil
}

// run runs the program to its end, and fills in the result.
func (c *call) run(ctx context.Context, launch *agent.Launch) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	// stopped is the parser's reason for ending the run early.
	var stopped record.Ending
	stdout := &lineWriter{each: func(line []byte) {
		if stopped != "" {
			return
		}
		stopped = launch.Parser.Line(line)
		c.logins.served.Store(launch.Served != nil && launch.Served())
		if stopped != "" {
			stop()
		}
	}}
	if command, ok := launch.Parser.(commandParser); ok {
		go command.watchUsage(running, stop)
	}
	var stderr tailWriter
	log := c.openTranscript()
	defer log.close()
	exit, err := proc.Supervise(running, proc.Job{
		Cmd:       proc.Cmd{Argv: c.argv, Dir: c.Workspace.Dir, Env: c.env, Stdin: strings.NewReader(launch.Prompt)},
		Stdout:    io.MultiWriter(stdout, log.stdout),
		Stderr:    io.MultiWriter(&stderr, log.stderr),
		Timeout:   c.left.time,
		MaxMemory: int64(c.Binding.MaxMemoryMB) << 20,
	})
	stdout.flush()

	r := &c.result
	r.fill(launch.Parser.Result(exit.Code), exit)
	r.detail = cmp.Or(r.detail, stderr.end(c.mask))
	// What we saw happen to the process counts for more than what it said.
	switch {
	case stopped != "":
		r.Ending = stopped
	case ctx.Err() != nil:
		r.Ending = record.Interrupted
	case r.Ending == record.CostLimit, r.Ending == record.TurnLimit: // However it then ended, it spent its budget.
	case err != nil:
		r.Ending, r.detail = record.Crashed, err.Error()
	case exit.OutOfMemory:
		r.Ending = record.MemoryLimit
	case exit.TimedOut:
		r.Ending = record.TimeLimit
	case exit.Signal != "":
		r.Ending, r.detail = record.Crashed, "it was ended by "+exit.Signal
	case exit.Code != 0 && r.Ending == "":
		r.Ending = record.Crashed
		r.detail = strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", exit.Code, r.detail), ": ")
	}
}

// maskResult takes secrets and the workspace's path out of what the runner said,
// since an agent can read both and its answer is committed.
func (c *call) maskResult() {
	r := &c.result
	r.detail, r.Model = c.mask(r.detail), c.mask(r.Model)
	// An answer that is too large is refused later, and never recorded.
	if len(r.answer) > 0 && len(r.answer) <= roles.MaxAnswer {
		r.answer = secret.MaskJSON(r.answer, c.mask)
	}
}

// fill takes in what the runner said of its call, and what was measured of it.
func (r *callResult) fill(said agent.Result, exit proc.Exit) {
	r.Ending, r.answer, r.detail = said.Ending, said.Answer, said.Detail
	r.Model = cmp.Or(said.Model, r.Model)
	r.Resets = said.Resets.UTC().Truncate(time.Second)
	r.Turns, r.CostUSD = said.Turns, said.CostUSD
	r.InputTokens, r.OutputTokens = said.InputTokens, said.OutputTokens
	r.Seconds = exit.Duration.Round(time.Millisecond).Seconds()
	if exit.PeakMemory > 0 {
		r.PeakMemory = &exit.PeakMemory
	}
}

// scratch names a path in the call's own directory, which no other call sees.
func (c *call) scratch(name ...string) string {
	return filepath.Join(c.Workspace.Dir+".call", filepath.Join(name...))
}

func (c *call) setenv(name, value string) { c.env = append(proc.Without(c.env, name), name+"="+value) }

func writeFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o600)
}
