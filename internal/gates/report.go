package gates

import (
	"regexp"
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

// signs holds how the usual runners of Go, Python, Node, Rust, C, Java, C# and
// Ruby word each sign.
var signs = sync.OnceValue(func() (patterns [signCount]*regexp.Regexp) {
	for s, forms := range [signCount][]string{
		signFailed: {
			`^--- FAIL: `, `^FAIL: \w+ \(`, `^E +assert `, `\bAssertionError\b`, `^test result: FAILED`,
			`^expect\(received\)`, `Tests run: \d+, Failures: [1-9]`,
		},
		signBroken: {
			`\[(build|setup) failed\]`, `^\S+\.go:\d+:\d+: `,
			`\b(ImportError|ModuleNotFoundError|SyntaxError|LoadError)\b`, `AttributeError: module `, `errors? during collection`,
			`Cannot find (module|package)`, `Failed to (resolve import|load url)`, `Test suite failed to run`, `\berror (TS|CS)\d+`,
			`^error\[E\d+\]`, `^error: could not compile`,
			`:\d+:\d+: (fatal )?error: `, `undefined reference to`, `COMPILATION ERROR`, `error: cannot find symbol`,
			`No rule to make target`, `Missing script:`, `sh: (\d+: )?(cannot|Can't) open`, `can't open file`, `: No module named`,
		},
		signSkipped: {
			`^--- SKIP: `, `\[no (tests to run|test files)\]`, `\b[1-9]\d* (skipped|ignored|pending)\b`, `^SKIPPED `, `\bskipped=[1-9]`,
			`(?i)^ok \d+\b.*# skip`, `^1\.\.0\b`, `^(#|ℹ) (skipped [1-9]|tests 0)`, `^running 0 tests`, `^Ran 0 tests`, `\b0 passing`, `^No tests found`,
		},
		signPassed: {
			`^--- PASS: `, `\b[1-9]\d* (passed|passing)\b`, `^ok \d+\b[^#]*$`, `^(#|ℹ) pass [1-9]`, `\.\.\. ok$`, `^[sx]*\.[.sx]*$`,
		},
		signPackagePassed: {`^ok\s+\S+\s+(\(cached\)|[\d.]+s)[^\[]*$`},
		signVerbose:       {`^=== RUN `},
	} {
		patterns[s] = regexp.MustCompile(strings.Join(forms, "|"))
	}
	return patterns
})

// report reads a test runner's log for signs. It takes a logWriter's writes,
// which are whole lines and bounded in number.
type report struct {
	scrub *scrubber
	// first is the first line that showed each sign.
	first    [signCount]string
	previous string
}

func (r *report) Write(p []byte) (int, error) {
	for raw := range strings.Lines(string(p)) {
		if len(raw) > window {
			continue
		}
		line := strings.TrimSpace(raw)
		if strings.Contains(line, "\x1b") {
			line = plain(line)
		}
		if line == "" || line == r.previous {
			continue
		}
		for s, pattern := range signs() {
			if r.first[s] == "" && pattern.MatchString(line[:min(len(line), 300)]) {
				r.first[s] = line
				// Go prints the reason for a skip, indented, on the line before.
				if _, reason, ok := strings.Cut(r.previous, "_test.go:"); ok && strings.HasPrefix(line, "--- SKIP: ") {
					r.first[s] = strings.TrimLeft(reason, "0123456789: ") + " " + line
				}
			}
		}
		r.previous = line
	}
	return len(p), nil
}

func (r *report) has(s sign) bool { return r.first[s] != "" }

func (r *report) quote(s sign) string { return r.scrub.text(r.first[s]) }

// ranNothing reports whether a run that exited 0 only skipped.
func (r *report) ranNothing() bool {
	return r.has(signSkipped) && !r.has(signPassed) && (r.has(signVerbose) || !r.has(signPackagePassed))
}
