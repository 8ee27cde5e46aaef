package gatefile

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
)

// A table maps a file to what is read from it, or to "error: " and a part of the error.
type table map[string]string

func (files table) check(t *testing.T, read func(string) ([]string, error)) {
	t.Helper()
	for file, want := range files {
		items, err := read(file)
		cause, wantsError := strings.CutPrefix(want, "error: ")
		switch got := strings.Join(items, "; "); {
		case wantsError && !strings.Contains(fmt.Sprint(err), cause):
			t.Errorf("%s\ngot the error %v, want %q", file, err, cause)
		case !wantsError && (err != nil || got != want):
			t.Errorf("%s\ngot %q (%v), want %q", file, got, err, want)
		}
	}
}

// fuzz checks that no input crashes a reader, and that a byte order mark changes nothing.
func (files table) fuzz(f *testing.F, read func(string) ([]string, error)) {
	f.Helper()
	for file := range files {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		file = strings.TrimLeft(file, "\uFEFF")
		plain, _ := read(file)
		marked, _ := read("\uFEFF" + file)
		if fmt.Sprint(plain) != fmt.Sprint(marked) {
			t.Errorf("got %q, and %q with a byte order mark", plain, marked)
		}
	})
}

func suite(cases string) string { return `<testsuite name="s">` + cases + `</testsuite>` }

var junitFiles = table{
	suite(`<testcase classname="a" name="b"><system-out>x</system-out></testcase>`):         "a.b passed",
	suite(`<testcase name="b"><failure message="Failed">got 1</failure></testcase>`):        "s.b failed got 1",
	suite(`<testcase name="b"><error message="x">long</error><skipped/></testcase>`):        "s.b failed x",
	suite(`<testcase name="b"><skipped><![CDATA[no ` + "\x1b" + `]]></skipped></testcase>`): "s.b skipped no",
	suite(`<testcase name="b"><flakyFailure/></testcase>`):                                  "s.b flaky",
	suite(`<testcase name="b"><failure/></testcase><testcase name="b"/>`):                   "s.b flaky",
	suite(`<testcase name="b"/><testcase name="b"><failure/></testcase>`):                   "s.b failed",
	suite(suite(`<testcase classname="test" name="b"/>`) + `<testcase name="c"/>`):          "s.s.b passed; s.c passed",

	`<?xml version="1.0" encoding="ISO-8859-1"?>` + suite("<testcase name='\xe9'/>"): "s.é passed",

	`<testsuites tests="9"/>`:         "",
	"":                                "error: no XML",
	"all passed":                      "error: no XML",
	`<html/>`:                         "error: its root is <html>",
	`<testsuite><testcase name="b"/>`: "error: unexpected EOF",

	strings.Repeat("<testsuite>", 999): "error: too deeply",
}

func readTests(file string) (items []string, _ error) {
	tests, err := ReadTests(strings.NewReader(file))
	for _, t := range Merge(tests) {
		items = append(items, strings.TrimSpace(fmt.Sprint(t.ID(), " ", t.Status, " ", t.Message)))
	}
	return items, err
}

func TestReadTests(t *testing.T) { junitFiles.check(t, readTests) }
func FuzzReadTests(f *testing.F) { junitFiles.fuzz(f, readTests) }

func sarif(run string) string { return `{"runs": [{` + run + `}], "x": [{}], "version": "2.1.0"}` }

func at(location string) string {
	return `"results": [{"ruleId": "R", "message": {"text": "m"}, "locations": [{"physicalLocation":
		{"artifactLocation": {` + location + `}, "region": {"startLine": 3}}}]}]`
}

var sarifFiles = table{
	sarif(`"results": []`):                   "",
	sarif(at(`"uri": "file:///w/a%20b.py"`)): "{R m false /w/a b.py 3}",

	sarif(at(`"index": 0`) + `, "artifacts": [{"location": {"uri": "a"}}]`): "{R m false a 3}",

	sarif(at(`"uri": "a", "uriBaseId": "S"`) + `, "originalUriBaseIds": {"S": {"uri": "src/"}}`): "{R m false src/a 3}",

	sarif(`"results": [{"ruleIndex": 0, "message": {"text": "no {0}", "arguments": ["x"]}}],
		"tool": {"driver": {"rules": [{"id": "R", "defaultConfiguration": {"level": "note"}}]}}`): "{R no x true  0}",
	sarif(`"results": [{"kind": "pass"}, {"baselineState": "absent"}, {"suppressions": [{"kind": "inSource"}]},
		{"ruleId": "R", "suppressions": [{"status": "rejected"}]}]`): "{R  false  0}",

	sarif(`"results": [], "invocations": [{"executionSuccessful": false}]`): "error: did not finish",

	sarif(`"tool": {}`):                "error: no list of results",
	sarif(`"results": null`):           "error: not SARIF",
	sarif(`"results": []`) + "{}":      "error: more follows",
	`{"version": "2.1.0", "runs": []}`: "error: no run",
	`{"version": "2.1.0", "runs": [`:   "error: cut short",
	`{}`:                               "error: not SARIF 2.1.0",
	``:                                 "error: empty",
}

func readResults(file string) (items []string, _ error) {
	results, err := ReadResults(strings.NewReader(file))
	for _, r := range results {
		items = append(items, fmt.Sprint(r))
	}
	return items, err
}

func TestReadResults(t *testing.T) { sarifFiles.check(t, readResults) }
func FuzzReadResults(f *testing.F) { sarifFiles.fuzz(f, readResults) }

var coverageFiles = table{
	"mode: set\na.go:3.1,5.2 2 0\na.go:6.1,6.2 0 0\na.go:7.1,7.9 1 4\n": "{a.go [] 3 5 false}; {a.go [] 7 7 true}",

	"TN:\r\nSF:a.js\r\nFN:1,f\r\nDA:1,1e3,x\r\nDA:2,0\r\nend_of_record\r\n": "{a.js [] 1 1 true}; {a.js [] 2 2 false}",

	`<coverage><sources><source>src</source></sources>
		<class filename="a.py"><lines><line number="2" hits="0"/></lines></class></coverage>`: "{a.py [src] 2 2 false}",

	"mode: set\nm/a.go:3.1,5":       "error: line 2",
	"mode: set\nm/a.go:5.1,3.2 1 1": "error: out of order",
	"SF:a.js\nDA:1,1\n":             "error: cut short",
	"SF:a.js\nDA:1\n":               "error: not a number",
	"<coverage><class>":             "error: unexpected EOF",
	"<report/>":                     "error: its root is <report>",
	"97%":                           "error: not LCOV",
	"\n":                            "error: empty",
}

func readCoverage(file string) (items []string, _ error) {
	err := ReadCoverage(strings.NewReader(file), func(s Span) { items = append(items, fmt.Sprint(s)) })
	return items, err
}

func TestReadCoverage(t *testing.T) { coverageFiles.check(t, readCoverage) }
func FuzzReadCoverage(f *testing.F) { coverageFiles.fuzz(f, readCoverage) }

func TestAFilePastItsBoundDoesNotEndAsIfWhole(t *testing.T) {
	for size, want := range map[int]error{4: nil, 5: ErrTooLarge} {
		_, err := io.ReadAll(&bounded{r: strings.NewReader("12345"[:size]), left: 4})
		if !errors.Is(err, want) {
			t.Errorf("%d bytes: got %v, want %v", size, err, want)
		}
	}
}
