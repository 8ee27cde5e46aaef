package gates

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gatefile"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxTestsInTail is how many failures a red row spells out.
const maxTestsInTail = 10

func (c *checkout) readTests(pattern string) ([]gatefile.Test, error) {
	var all []gatefile.Test
	err := c.eachFile("junit", pattern, func(r io.Reader) error {
		tests, err := gatefile.ReadTests(r)
		all = append(all, tests...)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, t := range all {
		all[i].Suite, all[i].Name = c.bare.Replace(t.Suite), c.bare.Replace(t.Name)
	}
	return gatefile.Merge(all), nil
}

func withStatus(tests []gatefile.Test, statuses ...gatefile.Status) (some []gatefile.Test) {
	for _, t := range tests {
		if slices.Contains(statuses, t.Status) {
			some = append(some, t)
		}
	}
	return some
}

// name returns a test's full name, fit to commit.
func (c *checkout) name(t gatefile.Test) string { return asEvidence(c.scrub.text(t.ID())) }

func (c *checkout) locate(t gatefile.Test) record.Location {
	file := c.find(t.File)
	if file == "" {
		return record.Location{}
	}
	return record.Location{Path: file, Line: t.Line}
}

// judgeTests names the tests that failed. One that did fails the gate, whatever its exit code.
func judgeTests(h handIn) outcome {
	o := h.outcome
	failed := withStatus(h.tests, gatefile.Failed, gatefile.Flaky)
	var short []string
	details := ""
	for i, t := range failed[:min(len(failed), record.MaxGateFindings)] {
		o.failedTests = append(o.failedTests, h.in.name(t))
		short = append(short, h.in.scrub.text(t.Name))
		if i < maxTestsInTail {
			why := strings.Join(strings.Fields(h.in.scrub.text(t.Message)), " ")
			details += strings.TrimSuffix("\nFAILED "+h.in.name(t)+": "+asEvidence(why), ": ")
		}
	}
	isRed := o.result == record.Fail || len(withStatus(failed, gatefile.Failed)) > 0
	skipped := len(withStatus(h.tests, gatefile.Skipped))
	all, ran := phrase.Count(len(h.tests), "test"), phrase.Count(len(h.tests)-skipped, "test")
	switch {
	case isRed && len(failed) > 0:
		o.tail = h.in.scrub.tail([]byte(o.tail + details))
		return o.as(record.Fail, fmt.Sprintf("%d of %s failed: %s", len(failed), all, strings.Join(short, ", ")))
	case isRed:
		return o
	case skipped == len(h.tests):
		return o.as(record.Unverifiable, "its junit file lists no test that ran")
	case skipped > 0:
		return o.as(record.Pass, fmt.Sprintf("%s passed, %d skipped", ran, skipped))
	}
	return o.as(record.Pass, all+" passed")
}

// lostTests returns a finding for each test that is gone, or that is skipped and was not on the base.
func lostTests(head handIn, base baseline) []record.GateFinding {
	if base.unknown != "" {
		text := "Whether tests are gone or newly skipped is unknown, as the base gave no list of them: " + base.unknown
		return []record.GateFinding{record.NewGateFinding(record.Human, text, record.Location{}, "no-base")}
	}
	before, now := statuses(base.Tests), statuses(head.tests)
	// arrived counts the new tests by their short names: one that only changed its suite has moved.
	arrived := map[string]int{}
	var findings []record.GateFinding
	for _, t := range head.tests {
		was := before[t.ID()]
		switch {
		case t.Status == gatefile.Skipped && was != gatefile.Skipped:
			text := strings.TrimSuffix("Test "+t.ID()+" is newly skipped: "+t.Message, ": ")
			findings = append(findings,
				record.NewGateFinding(record.Human, head.in.scrub.text(text), head.in.locate(t), "skipped", t.ID()))
		case was == "":
			arrived[t.Name]++
		}
	}
	for _, t := range base.Tests {
		// A subtest goes with its parent, which has the finding.
		parent, _, isSubtest := strings.Cut(t.Name, "/")
		parent = gatefile.Test{Suite: t.Suite, Name: parent}.ID()
		withParent := isSubtest && before[parent] != "" && (now[parent] == "" || now[parent] == gatefile.Skipped)
		switch {
		case now[t.ID()] != "", t.Status == gatefile.Skipped:
		case arrived[t.Name] > 0:
			arrived[t.Name]--
		case !withParent:
			text := "Test " + head.in.name(t) + " is gone: the base ran it, and the change does not."
			findings = append(findings, record.NewGateFinding(record.Human, text, record.Location{}, "gone", t.ID()))
		}
	}
	// Runners list tests in any order.
	slices.SortFunc(findings, func(a, b record.GateFinding) int { return strings.Compare(a.Text, b.Text) })
	return findings
}

func statuses(tests []gatefile.Test) map[string]gatefile.Status {
	byID := make(map[string]gatefile.Status, len(tests))
	for _, t := range tests {
		byID[t.ID()] = t.Status
	}
	return byID
}

// noteFailedTests gives a row all the tests that have failed on its content, in this run or an earlier one.
func (s *session) noteFailedTests(job Job, row *Row) error {
	if job.Gate.JUnit == "" || job.Gate.Builtin != "" || len(s.Shared) > 0 {
		return nil
	}
	key := record.NewFields("failed-tests").Add(string(s.contentKey(job))).Digest()
	if cached, ok := getJSON[[]string](s.store, key); ok {
		row.NoteFailedTests(cached)
	}
	if job.Earlier != nil && !job.Gate.AtPublish {
		row.NoteFailedTests(job.Earlier.FailedTests)
	}
	if len(row.FailedTests) == 0 {
		return nil
	}
	return putJSON(s.store, key, row.FailedTests)
}
