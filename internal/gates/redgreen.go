package gates

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxTestSource tells a test from a large fixture.
const maxTestSource = 1 << 20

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
func (s *session) redGreen(ctx context.Context, job Job, dir string, log io.Writer) (verdict, error) {
	globs := job.Gate.Tests
	if len(globs) == 0 {
		globs = usualTests()
	}
	tests := slices.DeleteFunc(slices.Clone(s.Change), func(f record.FileChange) bool { return !globs.Match(f.Path) })
	present := slices.DeleteFunc(slices.Clone(tests), func(f record.FileChange) bool { return f.New == "" })
	switch {
	case len(present) == 0:
		return verdict{}.as(record.Unverifiable, "the change adds or alters no test"), nil
	case len(tests) == len(s.Change):
		return verdict{}.as(record.Unverifiable, "the change holds only tests, so there is no fix to take away"), nil
	}

	left := job.Gate.Timeout()
	run := func(title, dir string) (verdict, *report, error) {
		if _, err := fmt.Fprintf(log, "[git pdca: %s]\n", title); err != nil {
			return verdict{}, nil, err
		}
		seen, started := &report{}, time.Now()
		c := s.command(job, dir, io.MultiWriter(log, seen))
		c.env, c.limit = append(c.env, testsVariable(present)), max(left, time.Millisecond)
		v, err := c.run(ctx)
		left -= time.Since(started)
		seen.scrub = c.scrubber()
		return v, seen, err
	}

	green, onHead, err := run("with the change", dir)
	switch {
	case err != nil || green.result != record.Pass:
		return green, err
	case onHead.ranNothing():
		return green.as(record.Unverifiable, "no test ran, even with the change: "+onHead.quote(signSkipped)), nil
	}
	base, err := s.Workspace.BaseWith(ctx, tests)
	if err != nil {
		return verdict{}, err
	}
	red, onBase, err := run("without the change, with its tests", base)
	if err != nil {
		return verdict{}, err
	}
	if red.result == record.Pass {
		// A test that was skipped is no test that passes either way.
		if line, err := skippedAmong(onHead, dir, present); err != nil || line != "" {
			return red.as(record.Unverifiable, "a test of the change was skipped: "+line), err
		}
	}
	return judgeBase(red, onBase), nil
}

// skippedAmong quotes the report on a skipped test that one of the files names.
func skippedAmong(seen *report, dir string, files record.Change) (string, error) {
	for _, f := range files {
		file := filepath.Join(dir, f.Path)
		if info, err := os.Lstat(file); len(seen.skips) == 0 || err != nil || !info.Mode().IsRegular() || info.Size() > maxTestSource {
			continue
		}
		source, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		for _, s := range seen.skips {
			if bytes.Contains(source, []byte(s.name)) {
				return seen.scrub.text(s.line), nil
			}
		}
	}
	return "", nil
}

// judgeBase says what a run without the change proves.
func judgeBase(v verdict, seen *report) verdict {
	switch {
	case v.result == record.Pass && seen.ranNothing():
		return v.as(record.Unverifiable, "no test ran without the change: "+seen.quote(signSkipped))
	case v.result == record.Pass && seen.has(signPackagePassed) && !seen.has(signVerbose):
		return v.as(record.Fail, "the tests pass without the change too, or they are skipped, which only go test -v shows")
	case v.result == record.Pass:
		return v.as(record.Fail, "the tests pass without the change too, so they do not show that it is needed")
	case v.result != record.Fail:
		return v.as(v.result, "without the change: "+v.evidence)
	case seen.has(signFailed):
		return v.as(record.Pass, "green with the change, red without: "+seen.quote(signFailed))
	case seen.has(signBroken):
		return v.as(record.Unverifiable, "the tests do not build without the change: "+seen.quote(signBroken))
	case v.code == 126 || v.code == 127 || v.code < 0:
		// The shell's codes for a missing program, and death by a signal.
		return v.as(record.Unverifiable, "the tests cannot run without the change: "+v.evidence)
	}
	return v.as(record.Pass, "green with the change, red without: "+v.evidence)
}

func (v verdict) as(result record.Result, evidence string) verdict {
	v.result, v.evidence = result, clip(evidence)
	return v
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
