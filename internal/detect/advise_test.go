package detect

import (
	"slices"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/config"
)

func TestAdviceNamesOnlyWhatTheFailurePointsAt(t *testing.T) {
	projects := files{"package.json": tested, "package-lock.json": ""}.find(t)
	failure := Failure{
		Ignored: []string{
			".env",
			"node_modules/",
			"lib/",
			"api/api.pb.go",
			"app/_version.py",
			"src/schema.ts",
			"a.log",
		},
		Variables: map[string][]string{".env": VariablesIn("# NOTE=1\r\nexport DB_URL = x\r\n")},
	}
	installs := config.Worktree{Setup: "npm ci"}
	for _, c := range []struct {
		worktree     config.Worktree
		output, want string
	}{
		{config.Worktree{}, "sh: 1: vitest: not found", "node_modules"},
		{config.Worktree{}, "expected 1, got 2", ""},
		{installs, "Cannot find module 'left-pad'", ""},
		{installs, "KeyError: 'DB_URL'", ".env"},
		{installs, "KeyError: 'OTHER_DB_URL', NOTE", ""},
		{installs, "process.env.X is undefined", ""},
		{installs, "sh: .: cannot open ./.env: No such file", ".env"},
		{config.Worktree{Setup: "npm ci", Copy: config.Globs{".env"}}, "DB_URL is wrong", ""},
		{installs, "sh: ./lib/util.sh: not found", "lib"},
		{installs, "glib/x.h: not found, and the lib is missing", ""},
		{installs, "api/client.go:3:9: undefined: Request", "api/api.pb.go"},
		{installs, "ModuleNotFoundError: No module named 'app._version'", "app/_version.py"},
		{installs, "Cannot find module './schema'", "src/schema.ts"},
		{installs, "a.log: not found", ""},
	} {
		failure.Output = c.output
		var got string
		if advice := Advise(failure, projects, c.worktree); advice != nil {
			got = strings.Join(slices.Concat(advice.Installed, advice.Files), " ")
		}
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.output, got, c.want)
		}
	}
}

func TestAdviceKeepsWhatTheTableHas(t *testing.T) {
	projects := files{"api/requirements.txt": "pytest", "api/test_a.py": ""}.find(t)
	failure := Failure{Output: "No module named pytest", Ignored: []string{"api/venv/"}}
	w := Advise(failure, projects, config.Worktree{Setup: "make gen", Copy: config.Globs{"key"}}).Worktree
	want := "(cd api && python3 -m venv venv && venv/bin/pip install -r requirements.txt) && make gen"
	if w.Setup != want || len(w.Inputs) > 0 || !slices.Equal(w.Copy, config.Globs{"key"}) {
		t.Errorf("got %+v", w)
	}
}
