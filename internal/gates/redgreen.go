package gates

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// usualTests are the names that tests and their fixtures have in most projects.
func usualTests() config.Globs {
	return config.Globs{
		"**/{test,tests,testdata,__tests__,__snapshots__,spec}/**",
		"**/*_{test,spec}.*", "**/*.{test,spec}.*", "**/test_*.*", "**/conftest.py", "**/tests.{py,rs}",
		"**/*{Test,Tests}.{java,kt,cs,php,swift,scala}",
	}
}

// redGreen proves that the change's tests need the change: the command passes on
// the head, and fails on the base with only those tests added.
func (s *session) redGreen(ctx context.Context, job Job, dir string, log io.Writer) (outcome, error) {
	// tests are the change's test files, and present those of them that it does not delete.
	var tests, present record.Change
	for _, f := range s.Change {
		if !isTest(job.Gate, f.Path) {
			continue
		}
		tests = append(tests, f)
		if f.New != "" {
			present = append(present, f)
		}
	}

	// The runs share the gate's time limit.
	left := job.Gate.Timeout()
	run := func(title, dir string, verbose bool) (outcome, *testLog, error) {
		if _, err := fmt.Fprintf(log, "[git pdca: %s]\n", title); err != nil {
			return outcome{}, nil, fmt.Errorf("write its log: %w", err)
		}
		seen, started := &testLog{}, time.Now()
		c := s.command(job, dir, io.MultiWriter(log, seen))
		c.env = append(c.env, testsVariable(present))
		if verbose {
			c.env = append(c.env, verboseGo(os.Environ()))
		}
		c.limit = max(left, time.Millisecond)
		o, err := c.run(ctx)
		left -= time.Since(started)
		seen.scrub = c.scrubber()
		return o, seen, err
	}

	green := outcome{result: record.Pass}
	onHead, shared := s.sharedPass(job)
	if shared {
		onHead.scrub = s.command(job, dir, log).scrubber()
	} else {
		var err error
		green, onHead, err = run("with the change", dir, false)
		if err != nil {
			return outcome{}, err
		}
	}
	if green.result != record.Pass {
		return green, nil
	}
	if onHead.ranNothing() {
		return green.as(record.Unverifiable, "no test ran, even with the change: "+onHead.quote(clueSkipped)), nil
	}
	base, err := s.Workspace.BaseWith(ctx, tests)
	if errors.Is(err, ErrSetup) {
		return green.as(record.Unverifiable, "[worktree] setup fails without the change"), nil
	}
	if err != nil {
		return outcome{}, fmt.Errorf("check out the base with the change's tests: %w", err)
	}
	if err := s.buildFor(ctx, job.Gate, base); err != nil {
		return outcome{}, err
	}
	if err := clearFiles(job.Gate, base); err != nil {
		return outcome{}, err
	}
	red, onBase, err := run("without the change, with its tests", base, false)
	if err != nil {
		return outcome{}, err
	}
	if red.result == record.NoVerdict && !job.Gate.IsGating() {
		// A test of a fix for a deadlock hangs without it, and evidence must not stop the loop.
		red.result = record.Unverifiable
	}
	in := s.checkoutAt(base, onBase.scrub)
	if red.result == record.Pass {
		// The tests pass without the change. That shows nothing if the new one was skipped.
		if onBase.hidesSkips() {
			if _, onBase, err = run("once more, to see which tests are skipped", base, true); err != nil {
				return outcome{}, err
			}
		}
		if line := cmp.Or(skippedAmong(onHead, in, present), skippedAmong(onBase, in, present)); line != "" {
			return red.as(record.Unverifiable, "a test of the change was skipped: "+line), nil
		}
	}
	return s.judgeEachTest(job, in, present, judgeBase(red, onBase))
}

// judgeBase says what a run without the change proves.
func judgeBase(o outcome, seen *testLog) outcome {
	switch {
	case o.result == record.Pass && seen.ranNothing():
		return o.as(record.Unverifiable, "no test ran without the change: "+seen.quote(clueSkipped))
	case o.result == record.Pass && seen.hidesSkips():
		return o.as(record.Unverifiable, "without the change the tests pass or are skipped; go test -v shows which")
	case o.result == record.Pass:
		return o.as(record.Fail, "the tests pass without the change too, so they do not show that it is needed")
	case o.result != record.Fail:
		return o.as(o.result, "without the change: "+o.evidence)
	case seen.has(clueFailed):
		return o.as(record.Pass, "green with the change, red without: "+seen.quote(clueFailed))
	case seen.has(clueBroken):
		return o.as(record.Unverifiable, "the tests do not build without the change: "+seen.quote(clueBroken))
	case o.exitCode == 126 || o.exitCode == 127 || o.exitCode < 0:
		// The shell's codes for a missing program, and death by a signal.
		return o.as(record.Unverifiable, "the tests cannot run without the change: "+o.evidence)
	}
	return o.as(record.Pass, "green with the change, red without: "+o.evidence)
}

// testsVariable lists the change's tests for the command. Past what an
// environment can hold it is empty, and most runners then run every test.
func testsVariable(tests record.Change) string {
	list := strings.Join(tests.Paths(), "\n")
	if len(list) > 30_000 {
		list = ""
	}
	return "PDCA_TESTS=" + list
}
