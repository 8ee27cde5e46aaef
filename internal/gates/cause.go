package gates

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// cause returns the line of evidence for a failed run: its first failed test or, where the last line only says
// that the run failed, its first error or else its closing counts. It is empty if the log has nothing better than
// that last line.
func (l *logEnds) cause(last string, scrub *scrubber) string {
	text := scrub.text(l.String())
	clean := &failureLog{}
	clean.text.WriteString(text)
	if tests := clean.tests(); len(tests) > 0 {
		return strings.TrimSuffix(tests[0].name+" failed: "+tests[0].message, ": ")
	}
	if title := avaFailure(text); title != "" {
		return title + " failed"
	}
	// These are the closing words of Go, make, npm and its like, Cargo, Maven, Gradle, Python, pip, Node, linters.
	onlySaysFailed := regexp.MustCompile(`^(FAIL(ED)?(\s.*)?$|exit status \d+$|g?make(\[\d+\])?: |npm (ERR!|error)|` +
		`ELIFECYCLE|error Command failed|info Visit |error: (could not compile|test failed)|For more information|` +
		`\[ERROR\] (\[Help|$)|BUILD FAIL|=+ .* =+$|!+ .* !+$|Node\.js v\d|(#|ℹ) duration_ms|Found \d+ errors?|` +
		`✖ \d+ problems?|\d+ errors? generated|\[notice\] |\W*$)`)
	counts := closingCounts(text)
	if counts == "" && !onlySaysFailed.MatchString(last) {
		return ""
	}
	var said lines
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !onlySaysFailed.MatchString(line) {
			said = append(said, line)
		}
	}
	isError := regexp.MustCompile(`^(\S+\.go:\d+:\d+: |panic: |fatal( error)?: |E {3}|\[ERROR\] |` +
		`[\w.]*(Error|Exception)\b)|\berror(\[\w+\]| \w+\d+)?: |^\d+:\d+ +error `)
	if i := slices.IndexFunc(said, isError.MatchString); i >= 0 {
		return said[i]
	}
	if summary := cmp.Or(counts, installersComplaint(text)); summary != "" {
		return summary
	}
	// A count of errors says more than the line of code above it.
	if len(said) == 0 || !regexp.MustCompile(`^(FAIL$|exit status|g?make)`).MatchString(last) {
		return ""
	}
	return said[len(said)-1]
}

// avaFailure returns the title of the first test that AVA says failed, or "".
// Its list runs each title into a message, so the title is read from the report below the list.
func avaFailure(log string) string {
	list, report, _ := strings.Cut(log, "\n  ─\n")
	title, _, _ := strings.Cut(strings.TrimSpace(report), "\n")
	if !strings.Contains(list, "✘ [fail]: "+title) {
		return ""
	}
	return title
}

// installersComplaint returns the first thing that npm, Yarn or pip says is wrong, or "".
// npm marks each line of it, between lines that give only codes and paths.
func installersComplaint(log string) string {
	marked := regexp.MustCompile(`^(npm ERR!|npm error|error |ERROR: )`)
	saysNoCause := regexp.MustCompile(`^((code|errno|syscall|path) \S+$|[Cc]ommand failed|A complete log|\S*$)`)
	var complaint []string
	for line := range strings.Lines(log) {
		mark := marked.FindString(line)
		text := strings.TrimSpace(line[len(mark):])
		if mark != "" && !saysNoCause.MatchString(text) {
			complaint = append(complaint, text)
		} else if len(complaint) > 0 {
			break
		}
	}
	return strings.Join(complaint, " ")
}
