package gates

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// sign is something that a test runner's output can show.
type sign int

const (
	// signFailed is a test that ran and failed.
	signFailed sign = iota
	// signBroken is code that did not compile or import, or a missing script.
	signBroken
	// signSkipped is a test that was skipped, or a run that found none.
	signSkipped
	// signPassed is a test that ran and passed.
	signPassed
	// signPackagePassed is Go's line for a package, which skipped tests earn too.
	signPackagePassed
	// signVerbose is Go naming each test.
	signVerbose
	signCount
)

// wordings holds how the usual runners of Go, Python, Node, Rust, C, Java, C#
// and Ruby word each sign. Most begin with a literal or an anchor, which is fast.
var wordings = sync.OnceValue(func() (patterns [signCount][]*regexp.Regexp) {
	for s, forms := range [signCount][]string{
		signFailed: {
			`^--- FAIL: `, `^FAIL: \w+ \(`, `^E +assert `, `AssertionError`, `^test result: FAILED`,
			`^expect\(received\)`, `Tests run: \d+, Failures: [1-9]`,
		},
		signBroken: {
			`\.go:\d+:\d+: `, `\[(build|setup) failed\]`,
			`ImportError`, `ModuleNotFoundError`, `SyntaxError`, `AttributeError: module `, ` during collection`, `: No module named`,
			`Cannot find (module|package)`, `Failed to (resolve import|load url)`, `Test suite failed to run`, `error (TS|CS)\d+`,
			`^error\[E\d+\]`, `^error: could not compile`, `LoadError`,
			`:\d+: (fatal )?error: `, `undefined reference to`, `COMPILATION ERROR`,
			`No rule to make target`, `Missing script:`, `sh: (\d+: )?(cannot|Can't) open`, `can't open file`,
		},
		signSkipped: {
			`^--- SKIP: `, `\[no (tests to run|test files)\]`, `[1-9]\d* (skipped|ignored)\b`, `^SKIPPED `, `^OK \(skipped=`, `^Ran 0 tests`,
			`(?i)^ok \d+\b.*# skip`, `^1\.\.0\b`, `^(#|ℹ) (skipped [1-9]|tests 0)`, `^0 passing`, `^No tests found`,
			`^running 0 tests`, `^test \S+ \.\.\. ignored`,
		},
		signPassed:        {`^--- PASS: `, `[1-9]\d* (passed|passing)\b`, `^ok \d+\b[^#]*$`, `^(#|ℹ) pass [1-9]`},
		signPackagePassed: {`^ok\s+\S+\s+(\(cached\)|[\d.]+s)[^\[]*$`},
		signVerbose:       {`^=== RUN `},
	} {
		for _, form := range forms {
			patterns[s] = append(patterns[s], regexp.MustCompile(form))
		}
	}
	return patterns
})

// skippedName finds the name of a skipped test, from Go, TAP, Rust or pytest -v.
var skippedName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:--- SKIP: (\w+)|ok \d+ - (.+) # SKIP|test (?:\w+::)*(\w+) \.\.\. ignored|\S+::(\w+)\S* SKIPPED)`)
})

const maxSkips = 1000

// report reads a test runner's log for signs. It takes a logWriter's writes,
// which are whole lines and bounded in sum.
type report struct {
	scrub *scrubber
	// first is the first line that showed each sign.
	first    [signCount]string
	skips    []skip
	previous string
}

// skip is a skipped test and the line that says why.
type skip struct{ name, line string }

func (r *report) Write(p []byte) (int, error) {
	for line := range strings.Lines(string(p)) {
		if len(line) > window {
			continue
		}
		if strings.Contains(line, "\x1b") {
			line = plain(line)
		}
		if line = strings.TrimSpace(line); line != "" && line != r.previous {
			r.read(line)
			r.previous = line
		}
	}
	return len(p), nil
}

func (r *report) read(line string) {
	quoted := line
	if _, reason, ok := strings.Cut(r.previous, "_test.go:"); ok && strings.HasPrefix(line, "--- SKIP: ") {
		// Go prints the reason on the line before. The time would differ between runs.
		test, _, _ := strings.Cut(line, " (")
		quoted = test + ": " + strings.TrimLeft(reason, "0123456789: ")
	}
	for s, patterns := range wordings() {
		if r.first[s] == "" && slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(line) }) {
			r.first[s] = strings.Clone(quoted)
		}
	}
	if m := skippedName().FindStringSubmatch(line); m != nil && len(r.skips) < maxSkips {
		r.skips = append(r.skips, skip{name: strings.Clone(strings.Join(m[1:], "")), line: strings.Clone(quoted)})
	}
	// unittest counts "Ran 3 tests" and then "OK (skipped=2)": the rest passed.
	if skipped, ok := strings.CutPrefix(line, "OK (skipped="); ok && !strings.HasPrefix(r.previous, "Ran "+strings.TrimSuffix(skipped, ")")+" ") {
		r.first[signPassed] = line
	}
}

func (r *report) has(s sign) bool { return r.first[s] != "" }

func (r *report) quote(s sign) string {
	if s == signSkipped && len(r.skips) > 0 {
		return r.scrub.text(r.skips[0].line)
	}
	return r.scrub.text(r.first[s])
}

// ranNothing reports whether a run that exited 0 only skipped.
func (r *report) ranNothing() bool {
	return r.has(signSkipped) && !r.has(signPassed) && (r.has(signVerbose) || !r.has(signPackagePassed))
}
