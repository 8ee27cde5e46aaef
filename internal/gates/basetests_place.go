package gates

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gatefile"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// oldFailure is a test of the base that fails on the head's code.
type oldFailure struct {
	failedTest
	// file is where the runner says that it is, if it does.
	file string
	at   record.Location
}

// oldFailures lists the failed tests of a run in a checkout, each with its place in the head.
// The gate's junit file names them if it can. A run that broke may have left none, so the log stands in.
func (s *session) oldFailures(job Job, in *checkout, log *failureLog, touched []string) ([]oldFailure, error) {
	var fromLog, failures []oldFailure
	for _, test := range log.tests() {
		file, _, _ := strings.Cut(test.name, "::")
		fromLog = append(fromLog, oldFailure{failedTest: test, file: file})
	}
	tests, _ := in.readTests(job.Gate.JUnit)
	for _, t := range withStatus(tests, gatefile.Failed) {
		failures = append(failures, oldFailure{failedTest: failedTest{t.ID(), t.Message}, file: t.File})
	}
	// A junit file lists code that does not build as a failed test.
	if len(failures) == 0 || log.unbuilt {
		failures = fromLog
	}
	var err error
	for i, f := range failures[:min(len(failures), record.MaxGateFindings)] {
		files := touched
		if file := in.find(f.file); file != "" {
			files = []string{file}
		}
		if failures[i].at, err = s.placeOf(f.name, in, files); err != nil {
			return nil, err
		}
	}
	return failures, nil
}

// placeOf returns where the head has a test that one of the checkout's files names, or where that test stood.
func (s *session) placeOf(test string, in *checkout, files []string) (record.Location, error) {
	var (
		at    record.Location
		title string
	)
	for _, file := range files {
		if line, found := lineNaming(test, in.text(file)); len(found) > len(title) {
			at, title = record.Location{Path: file, Line: line}, found
		}
	}
	i := slices.IndexFunc(s.Change, func(f record.FileChange) bool { return f.Path == at.Path })
	if i < 0 {
		return at, nil
	}
	if s.Change[i].New == "" {
		return record.Location{Path: at.Path}, nil
	}
	head, err := s.ReadBlob(s.Change[i].New)
	if err != nil {
		return at, fmt.Errorf("look for a test in %s: %w", at.Path, err)
	}
	if line, found := lineNaming(test, string(head)); found == title {
		return record.Location{Path: at.Path, Line: line}, nil
	}
	above := strings.Split(in.text(at.Path), "\n")[:at.Line-1]
	return record.Location{Path: at.Path, Line: lastKept(above, strings.Split(string(head), "\n"))}, nil
}

// lineNaming returns the first line with the longest word or quoted text that ends a test's name, and that text.
// Runners put groups before the name that the source has, and parameters or subtests after it.
func lineNaming(test, source string) (line int, title string) {
	plain := regexp.MustCompile(`\[.*\]$| ?\([\w.]*\)$`).ReplaceAllString(test, "")
	if top := regexp.MustCompile(`\b(Test\w*)/`).FindStringSubmatch(test); top != nil {
		plain = top[1]
	}
	names := regexp.MustCompile("\"[^\"]+\"|'[^']+'|`[^`]+`|\\w+")
	for i, text := range strings.Split(source, "\n") {
		for _, name := range names.FindAllString(text, -1) {
			name = strings.Trim(name, "\"'`")
			before, ends := strings.CutSuffix(plain, name)
			isWhole := before == "" || strings.ContainsAny(before[len(before)-1:], " .:/")
			if (name == test || ends && isWhole) && len(name) > len(title) {
				line, title = i+1, name
			}
		}
	}
	return line, title
}

// lastKept returns the number of the last line of head that is one of old's, taking both in order, or 1.
func lastKept(old, head []string) int {
	kept := 0
	for _, line := range old {
		if i := slices.Index(head[kept:], line); i == 0 || i > 0 && strings.TrimSpace(line) != "" {
			kept += i + 1
		}
	}
	return max(kept, 1)
}
