package main

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// Every hook pays for package initialisation. Allocation stands in for its
// time, which a test cannot measure.
func TestNoPackageIsCostlyToStart(t *testing.T) {
	t.Parallel()
	trace := newSandbox(t, "").sh("GODEBUG=inittrace=1 git-pdca version")
	packages := regexp.MustCompile(`(?m)^init (\S+) .* (\d+) bytes`).FindAllStringSubmatch(trace, -1)
	if len(packages) == 0 {
		t.Fatalf("no trace in %q", trace)
	}
	for _, m := range packages {
		most := 256 << 10
		if strings.Contains(m[1], "gh-pdca/internal/") {
			most = 4 << 10
		}
		// Only tests link these.
		if bytes, _ := strconv.Atoi(m[2]); bytes > most && !regexp.MustCompile(`kin-openapi|githubtest|rapid|jsonschema/v6`).MatchString(m[1]) {
			t.Errorf("%s allocates %d bytes at start-up", m[1], bytes)
		}
	}
}

func TestGitIsStartedBeforeTheCostliestLibraries(t *testing.T) {
	t.Parallel()
	before, after, _ := strings.Cut(newSandbox(t, "").sh("GODEBUG=inittrace=1 git-pdca version"), "/headstart ")
	for _, library := range []string{"goldmark/parser ", "itchyny/gojq ", "go-git/v5/plumbing/object "} {
		if strings.Contains(before, library) || !strings.Contains(after, library) {
			t.Errorf("%sis not initialised after headstart, so that imports too much", library)
		}
	}
}
