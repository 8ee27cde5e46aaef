package gatefile

import (
	"cmp"
	"encoding/xml"
	"io"
	"strconv"
	"strings"
)

// Status is how a test ended.
type Status string

// The ways that a test ends.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Skipped Status = "skipped"
	// Flaky is a test that both failed and passed in one run, as when the runner tries it again.
	Flaky Status = "flaky"
)

// Test is one test case.
type Test struct {
	// Suite is its class, package or group.
	Suite, Name string
	Status      Status
	// Message is why it failed or was skipped.
	Message string
	// File and Line are set by a few runners only.
	File string
	Line int
}

// ID is the test's full name.
func (t Test) ID() string {
	if t.Suite == "" || strings.HasPrefix(t.Name, t.Suite+" ") || t.Suite == t.Name {
		return t.Name
	}
	return t.Suite + "." + t.Name
}

// ReadTests reads JUnit XML. It counts the cases itself, and returns them in the file's order.
func ReadTests(r io.Reader) ([]Test, error) {
	var j junit
	if err := walkXML(open(r), []string{"testsuites", "testsuite"}, j.visit); err != nil {
		return nil, err
	}
	return j.tests, nil
}

type junit struct {
	tests []Test
	// suites names the suites that are open.
	suites []string
}

func (j *junit) visit(token xml.Token, parents []string) error {
	inCase := func(up int) bool { return len(parents) >= up && parents[len(parents)-up] == "testcase" }
	switch t := token.(type) {
	case xml.StartElement:
		switch {
		case t.Name.Local == "testsuite":
			j.suites = append(j.suites, attribute(t, "name"))
		case t.Name.Local == "testcase":
			j.tests = append(j.tests, j.newTest(t))
		case inCase(1):
			j.tests[len(j.tests)-1].mark(t)
		}
	case xml.EndElement:
		if t.Name.Local == "testsuite" {
			j.suites = j.suites[:len(j.suites)-1]
		}
	case xml.CharData:
		if inCase(2) && statusOf(parents[len(parents)-1]) != Passed {
			j.tests[len(j.tests)-1].explain(string(t))
		}
	}
	if len(j.tests) > maxItems {
		return errTooMany
	}
	return nil
}

func (j *junit) newTest(e xml.StartElement) Test {
	suite := attribute(e, "classname")
	if suite == "" || suite == "test" { // Node gives every test the class "test".
		suite = strings.Join(j.suites, ".")
	}
	line, _ := strconv.Atoi(attribute(e, "line")) // It is 0 if there is none.
	return Test{
		Suite: clip(suite), Name: clip(attribute(e, "name")), Status: Passed,
		File: attribute(e, "file"), Line: max(line, 0),
	}
}

// statusOf says what a child element makes of its test.
func statusOf(element string) Status {
	switch element {
	case "failure", "error":
		return Failed
	case "skipped":
		return Skipped
	case "flakyFailure", "flakyError":
		return Flaky
	}
	return Passed
}

// mark applies a child element. Nothing takes a failure back.
func (t *Test) mark(child xml.StartElement) {
	status := statusOf(child.Name.Local)
	if status == Passed || t.Status == Failed {
		return
	}
	t.Status, t.Message = status, clip(attribute(child, "message"))
	// For a skip with no reason, Node writes "true", and others the status.
	if status == Skipped && (t.Message == "true" || strings.EqualFold(t.Message, string(Skipped))) {
		t.Message = ""
	}
}

// explain takes an element's text for the message, if that says nothing: Go's converters write only "Failed".
func (t *Test) explain(text string) {
	if t.Message == "" || strings.EqualFold(t.Message, string(t.Status)) {
		t.Message = cmp.Or(clip(text), t.Message)
	}
}

// Merge makes one test of those that share an id. One that failed and then passed is flaky.
// Otherwise a failure counts before a skip, and a skip before a pass.
func Merge(tests []Test) []Test {
	var merged []Test
	index := make(map[string]int, len(tests))
	for _, t := range tests {
		i, seen := index[t.ID()]
		if !seen {
			index[t.ID()] = len(merged)
			merged = append(merged, t)
			continue
		}
		first := &merged[i]
		switch {
		case first.Status == Failed && t.Status == Passed:
			first.Status = Flaky
		case t.Status == Failed, first.Status == Passed:
			*first = t
		}
	}
	return merged
}
