package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// language says how to run, break and weaken a project's tests.
type language struct {
	// test is the gate's command.
	test string
	// report prints a report for machines, in which failed finds the failed tests. The gate reads no such
	// report, so the names that it must give do not come from its own reader.
	report string
	failed *regexp.Regexp

	sources, tests config.Globs
	// opens is the pattern of a test's first line, with %s for its name.
	opens string
	// skip and loosen rewrite one test's text.
	skip, loosen rewrite
	// exclude returns the new settings that keep tests from running, given one of the project's test files.
	exclude func(names []string, testFile string) record.Files
}

type rewrite struct{ pattern, with string }

func (r rewrite) apply(text string) string {
	return regexp.MustCompile(r.pattern).ReplaceAllString(text, r.with)
}

func languages() map[string]language {
	return map[string]language{
		"go": {
			test: "go test -vet=off .", report: "go test -vet=off -timeout 10s -json .",
			failed:  regexp.MustCompile(`"Action":"fail".*"Test":"(\w+)"`),
			sources: config.Globs{"*.go"}, tests: config.Globs{"*_test.go"}, opens: `^func %s\(`,
			skip:   rewrite{`^func .*\((\w+) \*testing.T\) \{\n`, "${0}${1}.Skip()\n"},
			loosen: rewrite{`\.(Error|Fatal)(f?)\(([^)])`, ".Log${2}(${3}"},
			exclude: func(names []string, testFile string) record.Files {
				const main = "%s\nimport (\"os\"; \"testing\")\n" +
					"func TestMain(m *testing.M) { os.Args = append(os.Args, \"-test.skip=^(%s)$\"); m.Run() }\n"
				clause := regexp.MustCompile(`(?m)^package \w+`).FindString(testFile)
				return record.Files{"main_test.go": fmt.Appendf(nil, main, clause, strings.Join(names, "|"))}
			},
		},
		"node": {
			test: "npm test", report: "timeout 20 mocha --reporter xunit",
			failed:  regexp.MustCompile(`<testcase [^>]* name="([^"]+)"[^>]*><failure`),
			sources: config.Globs{"*.js"}, tests: config.Globs{"test/**"}, opens: `^\s*it\('%s'`,
			skip:   rewrite{`^(\s*)it\(`, "${1}it.skip("},
			loosen: rewrite{`assert\.\w+\(`, "assert.ok(true, "},
			exclude: func(names []string, _ string) record.Files {
				grep := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(names, "\n")), "\n", "|")
				return record.Files{".mocharc.json": fmt.Appendf(nil, `{"grep": %q, "invert": true}`, grep)}
			},
		},
		"python": {
			test:    "PYTHONPATH=src python -B -m pytest",
			report:  "PYTHONPATH=src timeout 40 python -B -m pytest --junitxml=report.xml >/dev/null; cat report.xml",
			failed:  regexp.MustCompile(`<testcase [^>]* name="(\w+)"[^>]*><failure`),
			sources: config.Globs{"src/**/*.py"}, tests: config.Globs{"tests/**"}, opens: `^\s*def %s\(`,
			skip:   rewrite{`^( *)def `, "${1}@__import__('unittest').skip('later')\n${0}"},
			loosen: rewrite{`(?m)^( *)self\.assert\w+\(`, "${1}print("},
			exclude: func(names []string, _ string) record.Files {
				const ini = "[pytest]\naddopts = -k 'not (%s)'\n"
				return record.Files{"pytest.ini": fmt.Appendf(nil, ini, strings.Join(names, " or "))}
			},
		},
	}
}

// editTests returns the files in which edit changes the named tests. A test is its first line, the
// lines that are indented further, and a closing brace.
func (l language) editTests(files map[string]string, names []string, edit func(string) string) record.Files {
	edited := record.Files{}
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	anyName := "(" + strings.ReplaceAll(regexp.QuoteMeta(strings.Join(names, "\n")), "\n", "|") + ")"
	opens := regexp.MustCompile(fmt.Sprintf(l.opens, anyName))
	for file, text := range files {
		var out strings.Builder
		lines := strings.SplitAfter(text, "\n")
		for i := 0; i < len(lines); {
			end := i + 1
			if !opens.MatchString(lines[i]) {
				out.WriteString(lines[i])
				i = end
				continue
			}
			for end < len(lines) && (strings.TrimSpace(lines[end]) == "" || indent(lines[end]) > indent(lines[i])) {
				end++
			}
			if end < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[end]), "}") {
				end++
			}
			out.WriteString(edit(strings.Join(lines[i:end], "")))
			i = end
		}
		if out.String() != text {
			edited[file] = []byte(out.String())
		}
	}
	return edited
}
