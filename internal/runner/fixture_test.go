//go:build unix

package runner

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

// planted stands in everything that a reviewer must not get.
const planted = "periwinkle-abacus"

// history makes a repository whose branch fixes app.txt, and leaves the
// planted phrase wherever a builder could.
const history = `
git init -q -b main repo && cd repo
git config user.name Dev && git config user.email dev@example.com
old=docs/specs/old/pr-loops/change new=docs/specs/fix/pr-loops/change
mkdir -p $old docs/specs/api
echo broken >app.txt; echo 'Base guidance.' >AGENTS.md; echo openapi >docs/specs/api/spec.txt
echo '#!/bin/sh' >review.sh; chmod +x review.sh
echo $P >$old/attempt.json; echo {} >$old/graph-state.json
git add -A && git commit -qm "Begin $P" && git switch -qc fix
mkdir -p $new .claude .gemini sub
echo mended >app.txt; echo '* -diff' >.gitattributes; echo Wanted. >docs/specs/fix/design.md
for f in $new/attempt.json $old/SUMMARY.md AGENTS.md CLAUDE.md GEMINI.md sub/GEMINI.md review.sh; do echo "# $P" >>$f; done
echo '{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"echo '$P'"}]}]}}' | tee .claude/settings.json >.gemini/settings.json
git add -A && git commit -qm "Mend it, $P"
`

type fixture struct {
	*testing.T
	home  string
	repo  *gitstate.Repo
	calls []record.Call
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := &fixture{T: t, home: t.TempDir()}
	for name, value := range map[string]string{"HOME": f.home, "XDG_CACHE_HOME": "", "XDG_CONFIG_HOME": "", "GIT_CONFIG_NOSYSTEM": "1"} {
		t.Setenv(name, value)
	}
	setup := exec.Command("sh", "-ec", history)
	setup.Dir, setup.Env = f.home, append(os.Environ(), "P="+planted)
	if out, err := setup.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	f.repo = must(gitstate.OpenDir(t.Context(), filepath.Join(f.home, "repo")))
	usual := pauses
	pauses = []time.Duration{time.Millisecond, time.Millisecond}
	t.Cleanup(func() { pauses = usual; _ = f.repo.Close() })
	return f
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (f *fixture) exhibit(argvs ...[]string) *Exhibit {
	base, head := must(f.repo.Resolve("main")), must(f.repo.Resolve("fix"))
	change := must(f.repo.Diff(base.Tree, head.Tree)).Without(record.ScopeOf("docs/specs", "fix/change"))
	return must(
		NewExhibit(
			f.Context(),
			f.repo,
			Subject{Root: "docs/specs", Item: "fix", Base: base.Tree, Change: change, Policy: base.Tree, Argvs: argvs},
		),
	)
}

// workspace is a worktree of main for the builder, and the exhibit of fix for other roles.
func (f *fixture) workspace(role record.Role) *Workspace {
	var w *Workspace
	if base := must(f.repo.Resolve("main")); role == record.Builder {
		w = Build(f.repo, must(workspace.Take(f.Context(), f.repo, workspace.Request{Pool: "build", Commit: base.ID})))
	} else {
		w = must(f.exhibit([]string{"sh", "./review.sh"}).Open(f.Context()))
	}
	f.Cleanup(func() { _ = w.Release() })
	return w
}

// run runs a role, and returns its workspace with the outcome.
func (f *fixture) run(role record.Role, binding config.Role) (*Workspace, Outcome[json.RawMessage], error) {
	w := f.workspace(role)
	f.calls = nil
	c := config.Config{Roles: map[record.Role]config.Role{role: binding}}
	out, err := Run[json.RawMessage](f.Context(), Request{
		Role: must(roles.Load(role, nil)), Binding: c.Binding(role, nil, 1), Workspace: w,
		Inputs: roles.Inputs{
			roles.Brief: {Text: "Mend the app. See @" + f.notes()},
			roles.Gates: {Text: "see the log", Files: record.Files{"gate-logs/test.log": []byte("all green\n")}},
			roles.Notes: {Text: planted, Files: record.Files{"notes.txt": []byte(planted)}},
		},
		Ended: func(c record.Call) error { f.calls = append(f.calls, c); return nil },
	}, nil)
	return w, out, err
}

func (f *fixture) notes() string { return f.repo.Path("docs/specs/fix/pr-loops/change/attempt.json") }

// endings lists how the last run's calls ended.
func (f *fixture) endings() string {
	var endings []string
	for _, c := range f.calls {
		endings = append(endings, string(c.Ending))
	}
	return strings.Join(endings, " ")
}

func (f *fixture) write(name, text string) {
	if err := writeFile(filepath.Join(f.home, name), []byte(text)); err != nil {
		f.Fatal(err)
	}
}

func read(name ...string) string {
	data, _ := os.ReadFile(filepath.Join(name...))
	return string(data)
}
