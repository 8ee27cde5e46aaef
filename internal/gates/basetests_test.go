package gates

import (
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// baseTestsRow judges a change, given as the files that it writes over base. A blob's id is its text.
func baseTestsRow(t *testing.T, cmd string, base, change files, options ...func(*config.Gate)) Row {
	t.Helper()
	req := request(t, job("bt", cmd, append(options, func(g *config.Gate) { g.Builtin = config.BaseTests })...))
	head := maps.Clone(base)
	maps.Copy(head, change)
	req.Workspace = &workspace{t: t, head: head, base: base}
	req.ReadBlob = func(id record.ObjectID) ([]byte, error) { return []byte(id), nil }
	for _, name := range slices.Sorted(maps.Keys(change)) {
		req.Change = append(req.Change, record.FileChange{
			Path: name, Old: record.ObjectID(base[name]), New: record.ObjectID(head[name]), NewMode: record.ModeFile,
		})
	}
	return run(t, req)[0]
}

func TestBaseTestsRunOnlyIfAnOldTestMayBeWeakened(t *testing.T) {
	base := files{
		"a_test.go":      "old",
		"package.json":   `{"version": "1", "scripts": {"test": "mocha"}}`,
		"pyproject.toml": "[project]\nversion = '1'\n[tool.pytest.ini_options]\naddopts = '-q'\n",
		"Makefile":       "all:\n\tcc a.c\ntest:\n\t./run-tests\n",
	}
	for _, example := range []struct {
		file, text string
		runs       bool
	}{
		{"a.go", "code", false},
		{"b_test.go", "func TestB(", false},
		{"package.json", `{"scripts": {"test": "mocha", "test:ci": "x"}, "version": "2"}`, false},
		{"pyproject.toml", strings.Replace(base["pyproject.toml"], "'1'", "'2'", 1), false},
		{"Makefile", strings.Replace(base["Makefile"], "a.c", "b.c", 1), false},
		{"a_test.go", "new", true},
		{"b_test.go", "func TestMain(", true},
		{"b.test.js", "it.only(", true},
		{"conftest.py", "collect_ignore = []", true},
		{"setup.cfg", "[tool:pytest]\naddopts = -k x\n", true},
		{"package.json", `{"scripts": {"test": "mocha"}, "mocha": {"grep": "x"}}`, true},
		{"package.json", `{"scripts": {"test": "true"}}`, true},
		{"pyproject.toml", strings.Replace(base["pyproject.toml"], "-q", "-k x", 1), true},
		{"Makefile", strings.Replace(base["Makefile"], "-tests", "-tests || true", 1), true},
	} {
		row := baseTestsRow(t, "echo boom; false", base, files{example.file: example.text})
		if ran := len(row.Findings) == 1; ran != example.runs {
			t.Errorf("%+v: got %s: %s", example, row.Result, row.Evidence)
		}
	}
}

func TestBaseTestsKeepTheHeadsDependencies(t *testing.T) {
	row := baseTestsRow(t, "grep -q new-dep package.json && grep -q old-test package.json",
		files{"package.json": `{"scripts": {"test": "old-test"}}`},
		files{"package.json": `{"scripts": {"test": "true"}, "dependencies": {"new-dep": "1"}}`})
	expect(t, []Row{row}, "bt pass: the base's tests still pass")
}

// These use the real runners, where they are installed, since their wording is what is tested.
func TestBaseTestsNameWhatFails(t *testing.T) {
	type runner struct{ cmd, source, good, bad, gone, testFile, test string }
	golang := runner{
		"go test -vet=off .", "m.go", "package m\nconst A = 1", "package m\nconst A = 2", "package m", "m_test.go",
		"package m\nimport \"testing\"\nfunc Test_adds(t *testing.T) { if A != 1 { t.Error(\"wrong sum\") } }",
	}
	python := runner{
		"python3 -B -m unittest", "m.py", "a = 1", "a = 2", "b = 1", "test_m.py",
		"from m import a\nimport unittest\nclass T(unittest.TestCase):\n def test_adds(s): assert a == 1, 'wrong sum'",
	}
	node := runner{
		"node --test --test-reporter=tap", "m.mjs", "export const a = 1", "export const a = 2", "//", "m.test.mjs",
		"import {describe, it} from 'node:test'; import assert from 'node:assert'; import {a} from './m.mjs';" +
			"describe('m', () => it('adds', () => assert.equal(a, 1, 'wrong sum')))",
	}
	mocha := node
	mocha.test = strings.Replace(node.test, "import {describe, it} from 'node:test';", "", 1)
	with := func(r runner, cmd string) runner { r.cmd = cmd; return r }
	for _, r := range []runner{
		golang, with(golang, "go test -v -vet=off ."), python, with(python, "pytest"),
		node, with(node, "node --test --test-reporter=spec"), with(mocha, "mocha m.test.mjs"),
		{
			"rustc -Awarnings --test m_test.rs -o t && ./t", "m.rs", "pub const A: u8 = 1;", "pub const A: u8 = 2;", "//",
			"m_test.rs", `mod m; #[test] fn adds() { assert!(m::A == 1, "wrong sum") }`,
		},
	} {
		t.Run(r.cmd, func(t *testing.T) {
			tool, _, _ := strings.Cut(r.cmd, " ")
			if exec.Command(tool, "--version").Run() != nil && tool != "go" || testing.Short() {
				t.Skipf("%s is not installed, or -short", tool)
			}
			t.Parallel()
			base := files{"go.mod": "module m\n", r.source: r.good, r.testFile: r.test}
			for source, words := range map[string][]string{r.bad: {"adds", "wrong sum"}, r.gone: {"no longer compile"}} {
				row := baseTestsRow(t, r.cmd, base, files{r.source: source, r.testFile: "\n"})
				if len(row.Findings) != 1 || row.Findings[0].Kind != record.Human {
					t.Fatalf("got %+v after\n%s", row.Findings, row.Tail)
				}
				for _, word := range words {
					if !strings.Contains(row.Findings[0].Text, word) {
						t.Errorf("%q lacks %q, after\n%s", row.Findings[0].Text, word, row.Tail)
					}
				}
			}
		})
	}
}
