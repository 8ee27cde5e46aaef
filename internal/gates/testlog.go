package gates

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// clue is something that a test runner's output can show.
type clue int

const (
	// clueFailed is a test that ran and failed.
	clueFailed clue = iota
	// clueBroken is code that did not compile or import, or a missing script.
	clueBroken
	// clueSkipped is a test that was skipped, or a run that found none.
	clueSkipped
	// clueSkipCount is a runner's count of the tests that it skipped.
	clueSkipCount
	// cluePassed is a test that ran and passed.
	cluePassed
	// cluePackagePassed is Go's line for a package, which skipped tests earn too.
	cluePackagePassed
	// clueVerbose is Go naming each test.
	clueVerbose
	clueCount
)

// wordings holds how the usual runners of Go, Python, Node, Rust, C, Java, C#
// and Ruby word each clue. Most begin with a literal or an anchor, which is fast.
var wordings = sync.OnceValue(func() (patterns [clueCount][]*regexp.Regexp) {
	for c, forms := range [clueCount][]string{
		clueFailed: {
			`^--- FAIL: `, `^FAIL: \w+ \(`, `^E +assert `, `AssertionError`, `^test result: FAILED`,
			`^expect\(received\)`, `Tests run: \d+, Failures: [1-9]`,
		},
		clueBroken: {
			`\.go:\d+:\d+: `, `\[(build|setup) failed\]`,
			`ImportError`, `ModuleNotFoundError`, `SyntaxError`, `AttributeError: module `, ` during collection`, `: No module named`,
			`Cannot find (module|package)`, `Failed to (resolve import|load url)`, `Test suite failed to run`, `error (TS|CS)\d+`,
			`^error\[E\d+\]`, `^error: could not compile`, `LoadError`,
			`:\d+: (fatal )?error: `, `undefined reference to`, `COMPILATION ERROR`,
			`No rule to make target`, `Missing script:`, `sh: (\d+: )?(cannot|Can't) open`, `can't open file`,
		},
		clueSkipped: {
			`^--- SKIP: `, `\[no (tests to run|test files)\]`, `[1-9]\d* (skipped|ignored)\b`, `^SKIPPED `, `^OK \(skipped=`, `^Ran 0 tests`,
			`(?i)^ok \d+\b.*# skip`, `^1\.\.0\b`, `^(#|ℹ) (skipped [1-9]|tests 0)`, `^0 passing`, `^No tests found`,
			`^running 0 tests`, `^test \S+ \.\.\. ignored`,
		},
		clueSkipCount:     {`[1-9]\d* (skipped|ignored|pending)\b`, `\(skipped=`, `^(#|ℹ) skipped [1-9]`, `Skipped: +[1-9]`},
		cluePassed:        {`^--- PASS: `, `[1-9]\d* (passed|passing)\b`, `^ok \d+\b[^#]*$`, `^(#|ℹ) pass [1-9]`},
		cluePackagePassed: {`^ok\s+\S+\s+(\(cached\)|[\d.]+s)[^\[]*$`},
		clueVerbose:       {`^=== RUN `},
	} {
		for _, form := range forms {
			patterns[c] = append(patterns[c], regexp.MustCompile(form))
		}
	}
	return patterns
})

// skippedName finds the name of a skipped test, from Go, TAP, Rust, pytest -v, unittest -v, Node or Jest.
// Without -v, pytest names only its file.
var skippedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`^(?:--- SKIP: (\w+)|ok \d+ - (.+) # SKIP|test (?:\w+::)*(\w+) \.\.\. ignored|\S+::(\w+)\S* SKIPPED|` +
			`(\w+) \([\w.]+\) \.\.\. skipped|﹣ (.+) \([\d.]+ms\)|○ skipped (.+)|(\S+\.py) [.xX]*s[.sxX]*(?: +\[|$))`,
	)
})

const maxSkips = 1000

// testLog reads a test runner's log for clues. It takes a logWriter's writes,
// which are whole lines and bounded in sum.
type testLog struct {
	scrub *scrubber
	// first is the first line that showed each clue.
	first [clueCount]string
	skips []skip
	// previous is the last line that was read.
	previous string
}

// skip is a skipped test and the line that says why.
type skip struct{ name, line string }

func (l *testLog) Write(p []byte) (int, error) {
	l.readAll(string(p))
	return len(p), nil
}

func (l *testLog) readAll(text string) {
	for line := range strings.Lines(text) {
		if len(line) > window {
			continue
		}
		if strings.Contains(line, "\x1b") {
			line = printable(line)
		}
		line = strings.TrimSpace(line)
		if line != "" && line != l.previous {
			l.read(line)
			l.previous = line
		}
	}
}

func (l *testLog) read(line string) {
	quoted := line
	_, reason, hasReason := strings.Cut(l.previous, "_test.go:")
	if hasReason && strings.HasPrefix(line, "--- SKIP: ") {
		// Go prints the reason on the line before. The time would differ between runs.
		test, _, _ := strings.Cut(line, " (")
		quoted = test + ": " + strings.TrimLeft(reason, "0123456789: ")
	}
	matches := func(p *regexp.Regexp) bool { return p.MatchString(line) }
	for c, patterns := range wordings() {
		if l.first[c] == "" && slices.ContainsFunc(patterns, matches) {
			l.first[c] = strings.Clone(quoted)
		}
	}
	if groups := skippedName().FindStringSubmatch(line); groups != nil && len(l.skips) < maxSkips {
		name := strings.Join(groups[1:], "") // Only one group matches.
		l.skips = append(l.skips, skip{name: strings.Clone(name), line: strings.Clone(quoted)})
	}
	// unittest counts "Ran 3 tests" and then "OK (skipped=2)". If the numbers differ, the rest passed.
	if skipped, ok := strings.CutPrefix(line, "OK (skipped="); ok {
		skippedAll := strings.HasPrefix(l.previous, "Ran "+strings.TrimSuffix(skipped, ")")+" ")
		if !skippedAll {
			l.first[cluePassed] = line
		}
	}
}

func (l *testLog) has(c clue) bool { return l.first[c] != "" }

// quote returns the line that showed a clue, fit to commit.
func (l *testLog) quote(c clue) string {
	if c == clueSkipped && len(l.skips) > 0 {
		return l.scrub.text(l.skips[0].line)
	}
	return l.scrub.text(l.first[c])
}

// ranNothing reports whether a run that exited 0 only skipped.
func (l *testLog) ranNothing() bool {
	// Without -v, Go's "ok" for a package is the only trace of the tests that passed.
	somePassed := l.has(cluePassed) || l.has(cluePackagePassed) && !l.has(clueVerbose)
	return l.has(clueSkipped) && !somePassed
}
