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

// redGreenRow judges a change, given as the files that it writes over base.
func redGreenRow(t *testing.T, cmd string, base, change files, tests ...string) Row {
	t.Helper()
	req := request(t, job("rg", cmd, func(g *config.Gate) { g.Builtin, g.Tests = config.RedGreen, tests }))
	head := maps.Clone(base)
	maps.Copy(head, change)
	req.Workspace = &workspace{t: t, head: head, base: base}
	for _, name := range slices.Sorted(maps.Keys(change)) {
		req.Change = append(req.Change, record.FileChange{Path: name, New: "blob"})
	}
	return run(t, req)[0]
}

func TestRedGreen(t *testing.T) {
	base := files{"answer": "41\n"}
	for test, want := range map[string]string{
		`cat answer; grep -q 42 answer`:       "pass: green with the change, red without: 41",
		`true`:                                "fail: the tests pass without the change too, so they do not show that it is needed",
		`cat answer; false`:                   "fail: 42",
		`echo no docker; exit 77`:             "unverifiable: no docker",
		`echo 3 skipped; grep -q 42 answer`:   "unverifiable: no test ran, even with the change: 3 skipped",
		`grep -q 42 answer || exit 77`:        "unverifiable: without the change: no output; exit status 77",
		`grep -q 42 answer || exit 127`:       "unverifiable: the tests cannot run without the change: no output; exit status 127",
		`echo $PDCA_TESTS; grep -q 42 answer`: "pass: green with the change, red without: tests/a.sh",
	} {
		expect(t, []Row{redGreenRow(t, "sh tests/a.sh", base, files{"answer": "42\n", "tests/a.sh": test})}, "rg "+want)
	}
	expect(t, []Row{
		redGreenRow(t, "true", base, files{"answer": "42\n"}),
		redGreenRow(t, "true", base, files{"a_test.go": ""}),
		redGreenRow(t, "sh proof", base, files{"answer": "42\n", "proof": "cat answer; grep -q 42 answer"}, "proof"),
	}, "rg unverifiable: the change adds or alters no test",
		"rg unverifiable: the change holds only tests, so there is no fix to take away",
		"rg pass: green with the change, red without: 41")
}

// These use the real runners, where they are installed, since their wording is what is tested.
func TestRedGreenTellsRedFromBrokenAndSkipped(t *testing.T) {
	type language struct {
		cmd, source, old, fixed, testFile string
		// The four tests: an assertion on old code, a use of new code, a skip, and a skip beside a pass.
		red, broken, skipped, partly string
	}
	const (
		goHead   = "package m\nimport \"testing\"\n"
		goSkip   = goHead + "func TestA(t *testing.T) { t.Skip(\"no docker\") }\n"
		pyHead   = "import m, unittest\nclass T(unittest.TestCase):\n"
		pySkip   = pyHead + " @unittest.skip('no docker')\n def test_a(s): pass\n"
		nodeHead = "import t from 'node:test'; import assert from 'node:assert';"
		nodeSkip = nodeHead + "t('adds', {skip: 'no docker'}, () => {});"
		rustSkip = "#[test] #[ignore = \"no docker\"] fn adds() {}\n"
	)
	python := language{
		"python3 -B -m unittest",
		"m.py",
		"a = 1\n",
		"a = b = 2\n",
		"test_m.py",
		pyHead + " def test_a(s): s.assertEqual(m.a, 2)\n",
		"from m import b\n" + pyHead + " def test_a(s): pass\n",
		pySkip,
		"",
	}
	pytest := python
	pytest.cmd, pytest.partly = "pytest -v", pySkip+" def test_b(s): pass\n"
	for tool, l := range map[string]language{
		"go": {
			"go test -v -vet=off .", "m.go", "package m\nconst A = 1\n", "package m\nconst A, B = 2, 2\n", "m_test.go",
			goHead + "func TestA(t *testing.T) { if A != 2 { t.Fail() } }", goHead + "func TestA(t *testing.T) { _ = B }", goSkip, goSkip + "func TestB(*testing.T) {}",
		},
		"python3": python,
		"pytest":  pytest,
		"node": {
			"node --test --test-reporter=tap", "m.mjs", "export const a = 1", "export const a = 2, b = 2", "m.test.mjs",
			nodeHead + "import {a} from './m.mjs'; t('a', () => assert.equal(a, 2))", nodeHead + "import {b} from './m.mjs'; t('a', () => {})", nodeSkip, nodeSkip + "t('b', () => {})",
		},
		"rustc": {
			"rustc -Awarnings --test m_test.rs -o t && ./t", "m.rs", "pub const A: u8 = 1;", "pub const A: u8 = 2; pub const B: u8 = 2;", "m_test.rs",
			"mod m; #[test] fn a() { assert_eq!(m::A, 2) }", "mod m; #[test] fn a() { m::B; }", rustSkip, rustSkip + "#[test] fn b() {}",
		},
	} {
		t.Run(tool, func(t *testing.T) {
			if exec.Command(tool, "--version").Run() != nil && tool != "go" || testing.Short() {
				t.Skipf("%s is not installed, or -short", tool)
			}
			t.Parallel()
			for test, want := range map[string]string{
				l.red:     "pass: green with the change, red without: ",
				l.broken:  "unverifiable: the tests do not build without the change: ",
				l.skipped: "unverifiable: no test ran, even with the change: ",
				l.partly:  "unverifiable: a test of the change was skipped: ",
			} {
				if test == "" {
					continue
				}
				row := redGreenRow(t, l.cmd, files{"go.mod": "module m\n", l.source: l.old},
					files{l.source: l.fixed, l.testFile: test})
				got := string(row.Result) + ": " + row.Evidence
				t.Log(got)
				// Only unittest keeps a skip's reason to itself.
				if !strings.HasPrefix(got, want) ||
					strings.Contains(test, "no docker") && tool != "python3" && !strings.Contains(got, "no docker") {
					t.Errorf("got %q, want %q\n%s", got, want, read(t, row.Log))
				}
			}
		})
	}
}

func TestARunThatPassedSomeTestsRanSomething(t *testing.T) {
	for output, want := range map[string]bool{
		"Ran 2 tests in 0.000s\n\nOK (skipped=1)\n":            false,
		"Ran 12 tests in 0.000s\n\nOK (skipped=12)\n":          true,
		"?   \tm/a\t[no test files]\nok  \tm\t0.002s\n":        false,
		"?   \tm/a\t[no test files]\n":                         true,
		"ok  \tm\t0.002s [no tests to run]\n":                  true,
		"\x1b[32m10 passed\x1b[0m, 2 skipped in 0.1s\n":        false,
		"running 0 tests\ntest result: ok. 0 passed; 0 failed": true,
		"all fine\n": false,
	} {
		seen := &testLog{}
		if _, _ = seen.Write([]byte(output)); seen.ranNothing() != want {
			t.Errorf("%q: ranNothing is not %v", output, want)
		}
	}
}

func BenchmarkReport(b *testing.B) {
	log := []byte(
		strings.Repeat(
			"=== RUN   TestSomething/with_a_case\n    some_test.go:12: request 123 took 4ms and gave 200\n",
			10_000,
		),
	)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		_, _ = (&testLog{}).Write(log)
	}
}
