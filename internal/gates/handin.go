package gates

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gatefile"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// handIn is one run of a gate, with what its junit and sarif files say.
type handIn struct {
	outcome
	in      *checkout
	tests   []gatefile.Test
	results []lintResult
	// unread says why the files could not be read.
	unread error
}

// runAndRead runs a gate's command and reads its junit and sarif files, which must be of this run.
func (s *session) runAndRead(ctx context.Context, job Job, dir string, log io.Writer) (handIn, error) {
	c := s.command(job, dir, log)
	h := handIn{in: s.checkoutAt(dir, c.scrubber())}
	if err := clearFiles(job.Gate, dir); err != nil {
		return handIn{}, err
	}
	var err error
	if h.outcome, err = c.run(ctx); err != nil {
		return handIn{}, err
	}
	h.tests, h.unread = h.in.readTests(job.Gate.JUnit)
	if h.unread == nil {
		h.results, h.unread = h.in.readResults(job.Gate.SARIF)
	}
	return h, nil
}

// runCommand runs a gate that is not built in, and judges it by its exit code and the files that it hands in.
func (s *session) runCommand(ctx context.Context, job Job, dir string, log io.Writer) (outcome, error) {
	if len(job.Gate.HandsIn()) == 0 {
		return s.command(job, dir, log).run(ctx)
	}
	head, err := s.runAndRead(ctx, job, dir, log)
	if err != nil {
		return outcome{}, err
	}
	switch {
	case head.result != record.Pass && head.result != record.Fail:
		return head.outcome, nil
	case head.unread != nil:
		return head.refuse(head.unread), nil //nolint:nilerr // A bad file is a verdict on the gate.
	case job.Gate.JUnit != "":
		head.outcome = judgeTests(head)
	}
	comparesTests := job.Gate.JUnit != "" && head.result != record.Fail
	if comparesTests || len(head.results) > 0 {
		base, err := s.baselineOf(ctx, job, log)
		if err != nil {
			return outcome{}, err
		}
		if head.outcome, err = s.judgeResults(job.Gate, head, base); err != nil {
			return outcome{}, err
		}
		if comparesTests {
			head.findings = append(head.findings, lostTests(head, base)...)
		}
	}
	if job.Gate.Coverage != "" && head.result == record.Pass {
		if head.outcome, err = s.judgeCoverage(job.Gate, head); err != nil {
			return outcome{}, err
		}
	}
	if !job.Gate.IsGating() {
		for i := range head.findings {
			head.findings[i].Kind = record.Standing
		}
	}
	return head.outcome, nil
}

// refuse fails a run whose file cannot be read. One that failed by itself keeps its cause.
func (h handIn) refuse(cause error) outcome {
	o, why := h.outcome, h.in.scrub.text(cause.Error())
	o.tail += "\n[git pdca: " + why + "]"
	if o.result == record.Fail {
		return o
	}
	return o.as(record.Fail, why)
}

// clearFiles removes what the gate is to write, since an earlier gate, a kept cache or the commit may hold it.
func clearFiles(gate config.Gate, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return fmt.Errorf("open the workspace: %w", err)
	}
	defer root.Close()
	for _, pattern := range gate.HandsIn() {
		for _, name := range matches(root, pattern) {
			if err := root.Remove(name); err != nil {
				return fmt.Errorf("remove an earlier %s: %w", name, err)
			}
		}
	}
	return nil
}

// matches lists the files that a pattern names. None lies outside the root.
func matches(root *os.Root, pattern string) []string {
	// The only error is a bad pattern, which config has refused.
	names, _ := doublestar.Glob(root.FS(), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	slices.Sort(names)
	return names
}

// eachFile calls read with each file that a pattern names, of which there must be one.
// An empty pattern asks for none.
func (c *checkout) eachFile(key, pattern string, read func(io.Reader) error) error {
	if pattern == "" {
		return nil
	}
	root, err := os.OpenRoot(c.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	names := matches(root, pattern)
	if len(names) == 0 {
		return fmt.Errorf("the gate did not write its %s file, %s", key, pattern)
	}
	left := int64(gatefile.MaxSize)
	readOne := func(name string) error {
		info, err := root.Stat(name)
		if err != nil {
			return err
		}
		left -= info.Size()
		switch {
		case !info.Mode().IsRegular():
			return errors.New("it is not a regular file")
		case left < 0:
			return gatefile.ErrTooLarge
		}
		f, err := root.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		return read(f)
	}
	for _, name := range names {
		if err := readOne(name); err != nil {
			return fmt.Errorf("cannot read the %s file %s: %w", key, name, withoutPath(err))
		}
	}
	return nil
}

func withoutPath(err error) error {
	if ofPath, ok := errors.AsType[*fs.PathError](err); ok {
		return ofPath.Err
	}
	return err
}
