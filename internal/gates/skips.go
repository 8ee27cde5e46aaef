package gates

import (
	"regexp"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// skippedAmong quotes a log on a skipped test that may be in one of the files, or returns "".
func skippedAmong(seen *testLog, in *checkout, files record.Change) string {
	canSkip := regexp.MustCompile(`(?i)skip|pending|\bx(it|describe|test)\b|@(Disabled|Ignore)\b`)
	for _, f := range files {
		source := in.text(f.Path)
		for _, s := range seen.skips {
			inFile := s.name == f.Path || strings.HasSuffix(f.Path, "/"+s.name)
			if inFile || strings.Contains(source, s.name) {
				return seen.scrub.text(s.line)
			}
		}
		// A runner that only counts its skips leaves the source to say whether one can be here.
		if len(seen.skips) == 0 && seen.has(clueSkipCount) && canSkip.MatchString(source) {
			return seen.quote(clueSkipCount)
		}
	}
	return ""
}

// hidesSkips reports whether the log is that of go test without -v.
func (l *testLog) hidesSkips() bool { return l.has(cluePackagePassed) && !l.has(clueVerbose) }

// verboseGo returns the variable that makes go test name each test. Other commands of go ignore the flag.
func verboseGo(env []string) string {
	flags := ""
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry, "GOFLAGS="); ok {
			flags = value
		}
	}
	return "GOFLAGS=" + strings.TrimSpace(flags+" -test.v=true")
}
