package gates

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// failedTest is a test that a runner's log names as failed, with the first thing that it says of the failure.
type failedTest struct{ name, message string }

// failureLog finds the failed tests in a runner's log. It takes a logWriter's writes, which are bounded in sum.
type failureLog struct {
	text strings.Builder
	// unbuilt is set by tests, if the runner says that a file of tests did not compile or load.
	unbuilt bool
}

func (l *failureLog) Write(p []byte) (int, error) { return l.text.Write(p) }

// tests returns the failed tests, in the order of the log. One command may use several runners, so all are tried.
func (l *failureLog) tests() []failedTest {
	log := lines(strings.Split(printable(l.text.String()), "\n"))
	unbuilt := regexp.MustCompile(`\[(build|setup) failed\]$|errors? during collection|^ERROR: .*_FailedTest|` +
		`● Test suite failed to run|^error: could not compile|Failed Suites \d`)
	l.unbuilt = slices.ContainsFunc(log, unbuilt.MatchString)
	var tests []failedTest
	seen := map[failedTest]bool{}
	for _, test := range slices.Concat(log.goTest(), log.pytest(), log.tap(), log.mocha(), log.headed()) {
		// Some runners print their failures twice.
		if !seen[test] {
			tests = append(tests, test)
		}
		seen[test] = true
	}
	return tests
}

// lines are those of a log.
type lines []string

// each calls visit with the groups of each line that matches, and the lines that follow it.
func (log lines) each(pattern string, visit func(groups []string, below lines)) {
	const mostBelow = 400
	re := regexp.MustCompile(pattern)
	for i, line := range log {
		if groups := re.FindStringSubmatch(line); groups != nil {
			visit(groups, log[i+1:min(len(log), i+1+mostBelow)])
		}
	}
}

// first returns the first group of the first line that matches, or "".
func (log lines) first(re *regexp.Regexp) string {
	for _, line := range log {
		if groups := re.FindStringSubmatch(line); groups != nil {
			return strings.TrimSpace(groups[1])
		}
	}
	return ""
}

// until returns the lines before the first that matches.
func (log lines) until(re *regexp.Regexp) lines {
	if i := slices.IndexFunc(log, re.MatchString); i >= 0 {
		return log[:i]
	}
	return log
}

// goTest names top-level tests. Their messages follow the verdict or, with -v, the line that starts the test.
func (log lines) goTest() (tests []failedTest) {
	message := regexp.MustCompile(`^(\s+\S+\.go:\d+: .*|panic: .*|got:)`)
	end := regexp.MustCompile(`^(--- |FAIL|ok )`)
	verbose := map[string]string{}
	log.each(`^=== RUN +([^/\s]+)$`, func(groups []string, below lines) {
		verbose[groups[1]] = below.until(end).first(message)
	})
	log.each(`^--- FAIL: (\S+)`, func(groups []string, below lines) {
		said := cmp.Or(verbose[groups[1]], below.until(end).first(message))
		if said == "got:" {
			said = "its output differs"
		}
		tests = append(tests, failedTest{groups[1], said})
	})
	return tests
}

// pytest names tests in its summary, which cuts their messages short. The sections above it have them whole.
func (log lines) pytest() (tests []failedTest) {
	message, end := regexp.MustCompile(`^E +(.+)`), regexp.MustCompile(`^(_+ [^_ ].* _+|=+ .* =+)$`)
	sections := map[string]string{}
	log.each(`^_+ (?:ERROR at \w+ of )?(\S.*?) _+$`, func(groups []string, below lines) {
		sections[groups[1]] = below.until(end).first(message)
	})
	log.each(`^(?:FAILED|ERROR|SUBFAILED.*?) (\S+?)::(.+?)(?: - (.*))?$`, func(groups []string, _ lines) {
		title := strings.ReplaceAll(groups[2], "::", ".")
		tests = append(tests, failedTest{groups[1] + "::" + groups[2], cmp.Or(sections[title], groups[3])})
	})
	return tests
}

// tap reads the Test Anything Protocol, which node --test writes. It leaves out suites, and files that did not load.
func (log lines) tap() (tests []failedTest) {
	end := regexp.MustCompile(`^\s*(\.\.\.$|(not )?ok \d)`)
	notATest := regexp.MustCompile(`^\s*(failureType: 'subtestsFailed'|exitCode: )`)
	message := regexp.MustCompile(`^\s*(?:error|message): '?(.*?)'?$`)
	log.each(`^\s*not ok \d+ (?:- )?(.+)`, func(groups []string, below lines) {
		below = below.until(end)
		if strings.Contains(groups[1], " # TODO") || below.first(notATest) != "" {
			return
		}
		said := below.first(message)
		if said == "|-" {
			said = below[slices.IndexFunc(below, message.MatchString)+1:].paragraph()
		}
		tests = append(tests, failedTest{groups[1], said})
	})
	return tests
}

// mocha numbers its failures after the count of them. A title has a line for each suite, and ends with a colon.
func (log lines) mocha() (tests []failedTest) {
	count := slices.IndexFunc(log, regexp.MustCompile(`^  \d+ failing$`).MatchString)
	if count < 0 {
		return nil
	}
	log[count:].each(`^  \d+\) (.*)`, func(groups []string, below lines) {
		all := append(lines{groups[1]}, below...)
		last := slices.IndexFunc(all, func(line string) bool { return strings.HasSuffix(line, ":") })
		if last >= 0 {
			name := strings.TrimSuffix(all[:last+1].joined(), ":")
			tests = append(tests, failedTest{name, all[last+1:].paragraph()})
		}
	})
	return tests
}

// headed reads the runners that print a heading with the test's name, and the failure below it.
func (log lines) headed() (tests []failedTest) {
	// Python's unittest
	exception := regexp.MustCompile(`^([\w.]+(?:Error|Exception)\b.*|[\w.]+: .*)`)
	log.each(`^(?:FAIL|ERROR): (\w+ \([\w.]+\))`, func(groups []string, below lines) {
		if !strings.Contains(groups[1], "_FailedTest") {
			tests = append(tests, failedTest{groups[1], below.first(exception)})
		}
	})
	// Rust's test harness
	panicked := regexp.MustCompile(`^thread .* panicked at `)
	log.each(`^---- (.+) stdout ----$`, func(groups []string, below lines) {
		tests = append(
			tests,
			failedTest{groups[1], below[slices.IndexFunc(below, panicked.MatchString)+1:].paragraph()},
		)
	})
	// Node's spec reporter repeats each failed test under this line, without the suites.
	if i := slices.Index(log, "✖ failing tests:"); i >= 0 {
		log[i:].each(`^✖ (.+) \([\d.]+ms\)$`, func(groups []string, below lines) {
			if said := below.paragraph(); said != "'test failed'" { // That is a file which did not load.
				tests = append(tests, failedTest{groups[1], said})
			}
		})
	}
	// Jest, Vitest and Gradle
	log.each(`^  ● (.+)|^ FAIL  (.+ > .+)|^(\S+ > .+) FAILED$`, func(groups []string, below lines) {
		name := strings.Join(groups[1:], "") // Only one group matches.
		if name != "Console" && name != "Test suite failed to run" {
			tests = append(tests, failedTest{name, below.paragraph()})
		}
	})
	return tests
}

// paragraph returns the next few lines that say something, up to a stack trace or a runner's next field.
func (log lines) paragraph() string {
	const most = 3
	var said lines
	for _, line := range log {
		line = strings.TrimSpace(line)
		isEnd := slices.ContainsFunc([]string{"at ", "code: ", "note: ", "+ expected", "❯ ", "✖ ", "test at "},
			func(prefix string) bool { return strings.HasPrefix(line, prefix) })
		if isEnd || len(said) == most {
			break
		}
		if line != "" {
			said = append(said, line)
		}
	}
	return said.joined()
}

func (log lines) joined() string { return strings.Join(strings.Fields(strings.Join(log, " ")), " ") }
