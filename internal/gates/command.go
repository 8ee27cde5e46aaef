package gates

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/secret"
	"github.com/git-pdca/gh-pdca/internal/shell"
)

// command is one run of a shell command under the gate protocol.
type command struct {
	script, dir string
	// inherited is the environment that env is added to. If it is nil, that is proc.UntrustedEnv.
	inherited, env []string
	limit          time.Duration
	secrets        secret.Set
	// deferral is what a PDCA-DEFERRED line makes of a run that exits 0.
	deferral deferral
	// log gets the output, bounded and with secrets masked.
	log io.Writer
}

// run runs one gate in dir. The row's Log is a draft until keepLog.
func (s *session) run(ctx context.Context, job Job, dir string) (Row, error) {
	log, err := s.draftLog()
	if err != nil {
		return Row{}, fmt.Errorf("create its log: %w", err)
	}
	var out io.Writer = log
	if s.Watch != nil {
		watcher := s.Watch(job.Gate.ID)
		defer watcher.Close()
		out = io.MultiWriter(log, watcher)
	}
	started := time.Now()
	var o outcome
	switch job.Gate.Builtin {
	case config.RedGreen:
		o, err = s.redGreen(ctx, job, dir, out)
	case config.BaseTests:
		o, err = s.baseTests(ctx, job, out)
	case config.UntestedHunks:
		o, err = s.untestedHunks(ctx, job, out)
	default:
		o, err = s.runCommand(ctx, job, dir, out)
	}
	row := job.row(o)
	row.Log, row.Duration = log.Name(), time.Since(started)
	return row, errors.Join(err, log.Close())
}

// command returns the run of a job's command in dir, with the protocol's variables.
func (s *session) command(job Job, dir string, log io.Writer) command {
	c := command{script: job.Gate.Cmd, dir: dir, limit: job.Gate.Timeout(), secrets: s.Secrets, log: log}
	if s.Environ != nil {
		c.inherited = s.Environ(dir)
	}
	bundle := ""
	if s.Bundle != "" {
		bundle = filepath.Join(dir, filepath.FromSlash(s.Bundle))
	}
	if job.Gate.AtPublish {
		c.env, c.deferral = slices.Clone(s.Env), deferralAllowed
	}
	if s.mustRunNow(job) {
		c.env, c.deferral = append(c.env, "PDCA_PUBLISH=1"), deferralSpent
	}
	c.env = append(c.env, s.Shared...)
	c.env = append(c.env, "PDCA_BUNDLE="+bundle, "PDCA_WORKTREE="+dir, "PDCA_BASE="+string(s.Base))
	return c
}

// scrubber masks withheld variables too: a gate may find their values elsewhere.
func (c command) scrubber() *scrubber {
	return newScrubber(slices.Concat(c.secrets, secret.FromEnv(append(os.Environ(), c.env...))), c.dir)
}

// run returns an error only if ctx ended or a file could not be written.
func (c command) run(ctx context.Context) (outcome, error) {
	scrub := c.scrubber()
	trail, err := newTrail(c.script)
	if err != nil {
		return outcome{}, err
	}
	defer trail.remove()
	script, err := shell.Strict(c.script, trail.forShell())
	if err != nil {
		// The shell would fail on it too, so it is a verdict.
		return outcome{}.as(record.Fail, scrub.text("not a valid shell script: "+err.Error())), nil
	}
	scan := &scanner{width: scrub.width()}
	ends := &logEnds{}
	log := &logWriter{out: io.MultiWriter(c.log, ends), scrub: scrub}
	output := io.MultiWriter(scan, log)
	if c.inherited == nil {
		c.inherited = proc.UntrustedEnv()
	}
	exit, runErr := proc.Supervise(ctx, proc.Job{
		Cmd:    proc.Cmd{Argv: proc.Shell(script), Dir: c.dir, Env: slices.Concat(c.inherited, c.env)},
		Stdout: output, Stderr: output, Timeout: c.limit,
	})
	if err := errors.Join(context.Cause(ctx), log.Close()); err != nil {
		return outcome{}, err
	}
	scan.endLine()
	tail := scrub.tail(log.end())
	o := outcome{result: record.NoVerdict}
	switch {
	case runErr != nil:
		o.evidence = asEvidence(scrub.text("could not run: " + runErr.Error()))
	case exit.TimedOut:
		o.evidence = fmt.Sprintf("ran past its limit of %v", c.limit.Round(time.Second))
	default:
		o = scan.declarations(scrub, tail).outcome(exit, c.deferral)
		if o.result == record.Pass && scan.evidence == nil {
			o.evidence = cmp.Or(asEvidence(closingCounts(tail)), o.evidence)
		}
		if o.result == record.Fail && exit.Signal == "" && scan.evidence == nil {
			o.evidence = cmp.Or(asEvidence(ends.cause(o.evidence, scrub)), o.evidence)
		}
	}
	if o.result.Red() {
		tail = scrub.tail(slices.Concat(log.end(), []byte(trail.stop(c.script, scrub))))
	}
	o.exitCode, o.tail = exit.Code, tail
	return o, nil
}

// Probe runs a doctor check in dir as a gate would be run.
// It is ok when it passes. The error is nil unless ctx ended.
func Probe(
	ctx context.Context, dir, cmd string, timeout time.Duration, secrets secret.Set,
) (ok bool, evidence string, err error) {
	probe := command{script: cmd, dir: dir, limit: timeout, secrets: secrets, log: io.Discard}
	o, err := probe.run(ctx)
	return o.result == record.Pass, o.evidence, err
}
