package gates

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gatefile"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// judgeEachTest adds to a red-green gate's outcome what its junit file says of each of the change's tests.
// The file is that of the run in base, without the change, and files are the change's test files.
func (s *session) judgeEachTest(job Job, base *checkout, files record.Change, o outcome) (outcome, error) {
	if job.Gate.JUnit == "" || o.result == record.NoVerdict {
		return o, nil
	}
	tests, unread := base.readTests(job.Gate.JUnit)
	if unread != nil && o.result == record.Pass {
		return o.as(record.Unverifiable, base.scrub.text("without the change, "+unread.Error())), nil
	}
	sources, err := s.testSources(base, files)
	if err != nil {
		return outcome{}, err
	}
	var red, skipped []string
	for _, t := range tests {
		at, isNew := sources.find(t)
		var says string
		switch {
		// A runner lists a file that does not build as a failed test, whose name no source has.
		case t.Status == gatefile.Failed && (at.Path != "" || o.result == record.Pass):
			red, says = append(red, base.scrub.text(t.Name)), "fails without the change, and so proves it."
		case isNew && t.Status == gatefile.Passed:
			says = "passes without the change too, so it does not show that the change is needed."
		case isNew && t.Status == gatefile.Skipped:
			skipped = append(skipped, base.scrub.text(t.Name))
			says = "was skipped without the change, so it shows nothing."
		default:
			continue
		}
		text := "Test " + base.name(t) + " " + says
		o.findings = append(o.findings, record.NewGateFinding(record.Standing, text, at, string(t.Status), t.ID()))
	}
	slices.SortFunc(o.findings, func(a, b record.GateFinding) int { return strings.Compare(a.Text, b.Text) })
	if len(red) > 0 {
		slices.Sort(red)
		return o.as(record.Pass, "green with the change, red without: "+strings.Join(red, ", ")), nil
	}
	if len(skipped) > 0 && o.result == record.Fail {
		return o.as(record.Unverifiable, "a test of the change was skipped: "+slices.Min(skipped)), nil
	}
	return o, nil
}

// testSources maps each word and quoted text of the change's test files to where it stands.
type testSources map[string]mention

type mention struct {
	at    record.Location
	added bool
}

func (s *session) testSources(in *checkout, files record.Change) (testSources, error) {
	names := regexp.MustCompile("\"[^\"]+\"|'[^']+'|`[^`]+`|\\w+")
	sources := testSources{}
	for _, f := range files {
		added, err := s.addedLines(f)
		if err != nil {
			return nil, fmt.Errorf("look for the change's tests: %w", err)
		}
		for i, line := range strings.Split(in.text(f.Path), "\n") {
			_, isAdded := slices.BinarySearch(added, i+1)
			for _, name := range names.FindAllString(line, -1) {
				name = strings.ReplaceAll(strings.Trim(name, "\"'`"), " ", "_")
				if _, seen := sources[name]; !seen {
					sources[name] = mention{record.Location{Path: f.Path, Line: i + 1}, isAdded}
				}
			}
		}
	}
	return sources, nil
}

// find returns where the sources name a test, and whether the change added that line.
func (ts testSources) find(t gatefile.Test) (at record.Location, isNew bool) {
	// Runners put groups before the name that the source has, and parameters after it.
	own := t.Name
	for _, separator := range []string{"/", "::", " > "} {
		if i := strings.LastIndex(own, separator); i >= 0 {
			own = own[i+len(separator):]
		}
	}
	plain, _, _ := strings.Cut(strings.TrimSuffix(t.Name, "()"), "[")
	for _, name := range []string{t.Name, plain, own} {
		if m, ok := ts[strings.ReplaceAll(name, " ", "_")]; ok {
			return m.at, m.added
		}
	}
	return record.Location{}, false
}
