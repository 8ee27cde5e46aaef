package gates

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestARedGatesEvidenceIsItsFirstFailure(t *testing.T) {
	for output, want := range map[string]string{
		"--- FAIL: TestA (0.00s)\n    a_test.go:3: got 2\n--- FAIL: TestB (0.00s)\nFAIL\n": "TestA failed: a_test.go:3: got 2",
		"FAILED t.py::test_a - assert 1 == 2\n== 1 failed in 0.1s ==\n":                    "t.py::test_a failed: assert 1 == 2",
		"# m\n./a.go:3:9: undefined: B\nFAIL\tm [build failed]\nFAIL\n":                    "./a.go:3:9: undefined: B",
		"cc a.c\na.c:1:2: error: no x\nmake: *** [Makefile:2: all] Error 1\n":              "a.c:1:2: error: no x",
		"panic: no luck\n\ngoroutine 1:\nexit status 2\n":                                  "panic: no luck",
		"the mirror is down\nexit status 1\n":                                              "the mirror is down",
		"error: one thing\nthe mirror is down\n":                                           "the mirror is down",
		"--- FAIL: TestA (0.00s)\nPDCA-EVIDENCE: my own words\nFAIL\n":                     "my own words",
		"===== no tests ran in 0.1s =====\n":                                               "no tests ran in 0.1s",
		"== is not defined for x\n":                                                        "== is not defined for x",
		"=====\n":                                                                          "=====",
		"npm error code EUSAGE\nnpm error\nnpm error It needs a\nnpm error lock file.\nnpm error\nnpm error Usage:\n" +
			"npm error A complete log of this run can be found in: /a.log\n": "It needs a lock file.",
		"npm ERR! code 3\nnpm ERR! path /a\nnpm ERR! command failed\nnpm ERR! command sh -c make\n\n" +
			"npm ERR! A complete log of this run can be found in:\nnpm ERR!     /a.log\n": "command sh -c make",
		"error Your lockfile is old.\ninfo Visit the manual\n":             "Your lockfile is old.",
		"ERROR: No matching distribution\n\n[notice] To update, run pip\n": "No matching distribution",
		"FAIL\n": "FAIL",
	} {
		req := request(t, job("g", "cat output; exit 1"))
		req.Workspace = &workspace{t: t, head: files{"output": output}}
		expect(t, run(t, req), "g fail: "+want)
	}
}

func TestRedGreenIsUnverifiableIfTheNewTestMayBeSkipped(t *testing.T) {
	for _, example := range []struct {
		output, source string
		want           record.Result
	}{
		{"test_new (t.T.test_new) ... skipped 'no db'\nRan 2 tests\nOK (skipped=1)", "def test_new", record.Unverifiable},
		{"tests/t.py .s   [100%]\n1 passed, 1 skipped", "@needs_db", record.Unverifiable},
		{"tests/t.py ..   [ 50%]\ntests/u.py s  [100%]\n2 passed, 1 skipped", "skipif", record.Fail},
		{"1 passed, 1 skipped", "@pytest.mark.skipif", record.Unverifiable},
		{"1 passed, 1 skipped", "def test_new", record.Fail},
		{"﹣ adds up (0.1ms) # no db\nℹ pass 1\nℹ skipped 1", "t('adds up')", record.Unverifiable},
		{"  1 passing\n  1 pending", "it.skip('adds')", record.Unverifiable},
		{"2 passed", "@pytest.mark.skipif", record.Fail},
	} {
		row := redGreenRow(t, "cat output", files{"output": example.output + "\n"},
			files{"m.py": "fixed", "tests/t.py": example.source})
		if row.Result != example.want {
			t.Errorf("%q on %q: got %s: %s", example.output, example.source, row.Result, row.Evidence)
		}
	}
}

func TestRedGreenFindsASkipThatGoHides(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil || testing.Short() {
		t.Skip("go is not installed, or -short")
	}
	t.Parallel()
	row := redGreenRow(t, "go test -vet=off .", files{"go.mod": "module m\n", "m.go": "package m\n"}, files{
		"m.go":      "package m\nconst A = 1\n",
		"m_test.go": "package m\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Skip(\"no docker\") }\n",
	})
	expect(t, []Row{row}, "rg unverifiable: a test of the change was skipped: --- SKIP: TestA: no docker")
}

func TestBaseTestsGiveThePlaceOfATest(t *testing.T) {
	const old = "import m\n\ndef test_a():\n  pass\n\ndef test_b():\n  assert m.b\n"
	const report = `<testsuite><testcase classname="t" name="test_b[1]"><failure message="no b"/></testcase></testsuite>`
	handsIn := func(g *config.Gate) { g.JUnit = "report.xml" }
	for head, line := range map[string]int{
		"# New.\n" + strings.Replace(old, "m.b", "1", 1):  7,
		"import m\n\ndef test_a():\n  pass\n\nprint(1)\n": 5, // It is gone, so this is where it stood.
	} {
		base, change := files{"test_t.py": old, "given.xml": report}, files{"test_t.py": head}
		byLog := baseTestsRow(t, "echo 'FAILED test_t.py::test_b - no b'; exit 1", base, change)
		byFile := baseTestsRow(t, "cp given.xml report.xml", base, change, handsIn)
		for _, row := range []Row{byLog, byFile} {
			want := record.Location{Path: "test_t.py", Line: line}
			if len(row.Findings) != 1 || row.Findings[0].Location != want || row.Result != record.Fail {
				t.Errorf("got %s with %v, want one finding at %v", row.Result, row.Findings, want)
			}
		}
	}
}

func TestEvidenceSumsUpSeveralLinesOfCounts(t *testing.T) {
	const (
		jestEnd   = "Snapshots:   0 total\nTime:        0.22 s\nRan all test suites.\n"
		vitestEnd = "   Start at  22:42:47\n   Duration  185ms (transform 23ms)\n\n"
		node      = "# tests 3\n# suites 0\n# pass 2\n# fail 0\n# cancelled 0\n# skipped 1\n# todo 0\n# duration_ms 1.7\n"
	)
	for _, example := range []struct{ output, exit, want string }{
		{"  ─\n\n  21 tests passed\n  1 test skipped\n", "0", "pass: 21 tests passed, 1 test skipped"},
		{"  2 passing (2ms)\n  1 pending\n\nDone in 0.4s.\n", "0", "pass: 2 passing (2ms), 1 pending"},
		{"Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total\n" + jestEnd, "0", "pass: Tests: 2 passed, 2 total"},
		{" Test Files  1 passed (1)\n      Tests  2 passed (2)\n" + vitestEnd, "0", "pass: Tests 2 passed (2)"},
		{node, "0", "pass: tests 3, pass 2, skipped 1"},
		{strings.ReplaceAll(node, "#", "ℹ"), "0", "pass: tests 3, pass 2, skipped 1"},
		{"  2 tests passed\nbuilt\n", "0", "pass: built"},
		{"Time: 3 s\n", "0", "pass: Time: 3 s"},
		{node + "PDCA-EVIDENCE: my own words\n", "0", "pass: my own words"},
		{
			"  ✘ [fail]: adds up Error thrown in test\n  ─\n\n  adds up\n\n  a.js:1\n  ─\n\n  1 test failed\n  1 test skipped\n",
			"1", "fail: adds up failed",
		},
		{"  ─\n\n  1 test skipped\n  1 uncaught exception\n", "1", "fail: 1 test skipped, 1 uncaught exception"},
		{"  SyntaxError: no\n  ─\n\n  1 uncaught exception\n", "1", "fail: SyntaxError: no"},
		{
			"Test Suites: 1 failed, 1 total\nTests:       0 total\n" + jestEnd,
			"1", "fail: Test Suites: 1 failed, 1 total, Tests: 0 total",
		},
		{"  2 tests passed\n  1 test skipped\nthe types are wrong\n", "1", "fail: the types are wrong"},
	} {
		req := request(t, job("g", "cat output; exit "+example.exit))
		req.Workspace = &workspace{t: t, head: files{"output": example.output}}
		expect(t, run(t, req), "g "+example.want)
	}
}
