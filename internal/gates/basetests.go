package gates

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const noOldTestTouched = "the change touches no existing test"

// baseTests runs the tests as the base had them on the head's code. Each that fails is a finding: the
// change has altered what it checked, and then altered the test or kept it from running.
func (s *session) baseTests(ctx context.Context, job Job, log io.Writer) (outcome, error) {
	old, err := s.oldSuiteOf(job.Gate)
	if err != nil {
		return outcome{}, fmt.Errorf("read what the change does to the tests: %w", err)
	}
	if len(old.touched) == 0 {
		return outcome{}.as(record.Pass, noOldTestTouched), nil
	}
	dir, err := s.Workspace.BaseWith(ctx, old.code)
	if errors.Is(err, ErrSetup) {
		return outcome{}.as(record.Unverifiable, "[worktree] setup fails with the base's tests in place"), nil
	}
	if err != nil {
		return outcome{}, fmt.Errorf("check out the head with the base's tests: %w", err)
	}
	for name, text := range old.manifests {
		if err := os.WriteFile(filepath.Join(dir, filepath.FromSlash(name)), text, 0o666); err != nil {
			return outcome{}, fmt.Errorf("put back the base's test settings: %w", err)
		}
	}
	if err := s.buildFor(ctx, job.Gate, dir); err != nil {
		return outcome{}, err
	}
	if err := clearFiles(job.Gate, dir); err != nil {
		return outcome{}, err
	}
	_, err = fmt.Fprintf(log, "[git pdca: with the change, and the base's %s]\n", phrase.List(old.touched))
	if err != nil {
		return outcome{}, fmt.Errorf("write its log: %w", err)
	}
	seen, failed := &testLog{}, &failureLog{}
	c := s.command(job, dir, io.MultiWriter(log, seen, failed))
	o, err := c.run(ctx)
	if err != nil {
		return outcome{}, err
	}
	seen.scrub = c.scrubber()
	var failures []oldFailure
	if o.result == record.Fail || o.result == record.Pass && job.Gate.JUnit != "" {
		if failures, err = s.oldFailures(job, s.checkoutAt(dir, seen.scrub), failed, old.touched); err != nil {
			return outcome{}, err
		}
	}
	if len(failures) > 0 {
		o.result = record.Fail // A junit file's failure counts, whatever the exit code.
	}
	return judgeOldTests(o, seen, failures, failed.unbuilt, old.touched), nil
}

// judgeOldTests says what a run of the base's tests on the head's code shows.
func judgeOldTests(o outcome, seen *testLog, failures []oldFailure, unbuilt bool, touched []string) outcome {
	switch {
	case o.result == record.Pass && seen.ranNothing():
		return o.as(record.Unverifiable, "none of the base's tests ran: "+seen.quote(clueSkipped))
	case o.result == record.Pass:
		return o.as(record.Pass, "the base's tests still pass")
	case o.result != record.Fail:
		return o
	}
	var names []string
	for _, test := range failures {
		name := seen.scrub.text(test.name)
		text := fmt.Sprintf("The base's test %s fails on this change", name)
		if test.message != "" {
			text += ": " + seen.scrub.text(test.message)
		}
		names = append(names, name)
		o.findings = append(o.findings, record.NewGateFinding(record.Human, text, test.at, "fails", name))
	}
	// A test that ran and failed may print a compiler's words, so only the runner's own count beside one.
	broken := unbuilt || len(names) == 0 && seen.has(clueBroken)
	add := func(text, identity string) {
		o.findings = append(o.findings, record.NewGateFinding(record.Human, text, record.Location{}, identity))
	}
	cause := cmp.Or(seen.quote(clueBroken), o.evidence)
	if broken {
		add("The base's tests no longer compile or load with this change: "+cause, "broken")
	}
	switch {
	case len(names) > 0:
		return o.as(record.Fail, phrase.Count(len(names), "old test")+" failed: "+strings.Join(names, ", "))
	case broken:
		return o.as(record.Fail, "the base's tests no longer compile or load: "+cause)
	}
	files := seen.scrub.text(phrase.List(touched))
	add(fmt.Sprintf("The tests fail on this change with the base's %s: %s", files, o.evidence), "unnamed")
	return o.as(record.Fail, "the base's tests fail: "+o.evidence)
}
