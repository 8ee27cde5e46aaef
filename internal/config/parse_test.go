package config

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/git-pdca/gh-pdca/internal/fault"
)

const twoGates = "[[gates.checks]]\nid = \"build\"\ncmd = \"make\"\n\n[[gates.checks]]\nid = \"test\"\ncmd = \"make test\"\n"

func TestErrorsNameTheLineAndTheNearestMatch(t *testing.T) {
	for text, want := range map[string]string{
		"[driver]\nlanez = 2":                 `line 2: unknown key "lanez"; did you mean "lanes"?`,
		"\n[drivr]\nlanes = 2":                `line 2: unknown key "drivr"; did you mean "driver"?`,
		"[[gates.check]]\nid = 'a'":           `line 1: unknown key "check"; did you mean "checks"?`,
		"[roles.builder]\nruner = 'manual'":   `line 2: unknown key "runer"; did you mean "runner"?`,
		"[driver]\nwave_mode = 'stak'":        `line 2: driver.wave_mode cannot be "stak"; did you mean "stack"?`,
		"driver.lanes = 0":                    `line 1: driver.lanes must be from 1 to 64`,
		"[driver]\nlanes = 'two'":             `line 2: driver.lanes must be a whole number`,
		twoGates + "needs = 'build'":          `line 8: gates.checks.needs must be a list of strings`,
		"[project]\nroot = '../x'":            `line 2: project.root must be a directory`,
		"[project]\nroot = '.'":               `line 2: project.root must be a directory`,
		"\n\n[[gates.checks]]\nid = 'a'":      `line 3: gates.checks.cmd is required`,
		twoGates + "tier = 'c4'":              `line 8: gates.checks.tier cannot be "c4"; did you mean "C4"?`,
		twoGates + "needs = ['biuld']":        `line 8: gates.checks.needs names the unknown gate "biuld"; did you mean "build"?`,
		twoGates + "needs = ['test']":         `line 8: gates.checks.needs leads back to "test"`,
		twoGates + "inputs = ['./src']":       `line 8: gates.checks.inputs has the bad pattern`,
		twoGates + "timeout_secs = -1":        `line 8: gates.checks.timeout_secs must be from`,
		twoGates + twoGates:                   `line 9: gates.checks.id repeats "build"`,
		"\xff\xfe[\x00":                       `save it as UTF-8`,
		strings.Repeat("#", MaxSize+1) + "\n": `larger than 256 KiB`,
	} {
		if _, err := Parse(
			[]byte(text),
		); err == nil || !strings.Contains(err.Error(), want) ||
			fault.KindOf(err) != fault.Usage {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestAGateWithNoLimitGetsOne(t *testing.T) {
	for _, line := range []string{"", "gating = false", "timeout_secs = 0"} {
		c, err := Parse([]byte(twoGates + line))
		if err != nil || c.Gates.Checks[1].Timeout() != 30*time.Minute {
			t.Errorf("with %q: got %+v, %v", line, c, err)
		}
	}
}

func TestAWindowsFileReadsTheSame(t *testing.T) {
	const text = twoGates + "[[gates.checks]]\nid = 'long'\ncmd = '''\nmake a\nmake b\n'''\n[worktree]\nsetup = '''\nmake c\n'''\n"
	clean, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	saved, err := Parse([]byte("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")))
	if diff := cmp.Diff(clean, saved); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestStarterReadsBack(t *testing.T) {
	gates := []Gate{NewGate("test", `it's "quoted" \ and`+"\nlong")}
	data, err := Starter(gates, Worktree{Setup: "npm ci"})
	if err != nil {
		t.Fatal(err)
	}
	c, err := Parse(data)
	if err != nil || !cmp.Equal(c.Gates.Checks, gates) || c.Worktree.Setup != "npm ci" {
		t.Errorf("%v:\n%s", err, data)
	}
}

func TestAGatesScriptsAreWhatItRuns(t *testing.T) {
	for _, c := range []struct {
		cmd, file string
		want      bool
	}{
		{"./ci/test.sh --fast", "ci/test.sh", true},
		{"FOO=1 bash -e ci/test.sh", "ci/test.sh", true},
		{`make && "$PDCA_WORKTREE/ci/x"`, "ci/x", true},
		{"timeout 60 ci/test", "ci/test", true},
		{"cd web && python3 check.py", "web/check.py", true},
		{"uv run python tools/lint.py", "tools/lint.py", true},
		{"go run tools/gen.go", "tools/gen.go", true},
		{"make -C lib test", "lib/Makefile", true},
		{"make -f ci.mk", "ci.mk", true},
		{"npm test", "package.json", true},
		{"sh -ec 'cd web && ./check'", "web/check", true},
		{`"$(git rev-parse --show-toplevel)/ci/x"`, "ci/x", true},
		{`test "$(ci/count)" = 3`, "ci/count", true},
		{"if ! . ci/env; then\n  sh <ci/x\nfi", "ci/x", true},
		{". ci/env && true", "ci/env", true},
		{`lint "$(cat version)" data.txt`, "data.txt", false},
		{"lint `cat version` data.txt", "data.txt", false},
		{"lint --match 'a|b(c)' data.txt", "data.txt", false},
		{"lint . data.txt", "data.txt", false},
		{"grep -q node data.txt", "data.txt", false},
		{"lint <<E\ndata.txt\nE", "data.txt", false},
		{"grep -q hello greeting.txt", "greeting.txt", false},
		{"sh test.sh data.txt", "data.txt", false},
		{"go test ./...", "go.mod", false},
		{"pytest tests/test_a.py", "tests/test_a.py", false},
	} {
		if got := slices.Contains(NewGate("g", c.cmd).NamedFiles(), c.file); got != c.want {
			t.Errorf("%q runs %q: %v", c.cmd, c.file, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(twoGates + "needs = ['build']\n[roles.builder]\nrunner = 'manual'\n"))
	f.Add([]byte("gates = {checks = [{id = 'a', cmd = '', x = 1}]}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := Parse(data)
		if err != nil {
			if fault.KindOf(err) != fault.Usage {
				t.Fatalf("not a usage fault: %v", err)
			}
			return
		}
		for _, g := range c.Gates.Checks {
			if g.Timeout() <= 0 || g.Cmd == "" || len(g.Watched()) < len(g.Inputs) {
				t.Fatalf("an unbounded or empty gate: %+v", g)
			}
		}
	})
}

func TestACharacterThatAnEditorPutInIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[driver]\rlanes = 2\r":      "line 1: it ends in a carriage return alone",
		"[driver]\nlanes =\u00a02\n": "line 2: U+00A0 cannot stand here",
		"[project]\nroot = “docs”\n": "line 2: U+201C '“' cannot stand here",
		"\n# Jos\xe9\n":              "UTF-8",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
