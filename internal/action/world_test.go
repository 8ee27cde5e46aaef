package action_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/action"
	"github.com/git-pdca/gh-pdca/internal/action/actiontest"
	"github.com/git-pdca/gh-pdca/internal/cli"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/sign"
	"github.com/git-pdca/gh-pdca/internal/testenv"
)

// TestMain lets this binary stand in for our two programs, under their names.
func TestMain(m *testing.M) {
	proc.RunIfHelper()
	switch filepath.Base(os.Args[0]) {
	case "pdca-action":
		os.Exit(action.Main())
	case "git-pdca":
		os.Exit(cli.Main(os.Args[1:]))
	}
	os.Exit(testenv.Run(m))
}

// world is a repository on a fake GitHub, and its owner's clone.
type world struct {
	githubtest.T
	repo     *githubtest.Repo
	runner   actiontest.Runner
	dir, bin string
	env      []string
}

// newWorld commits config on main, with the owner's key and the workflows for uses.
func newWorld(t githubtest.T, config, uses string) *world {
	w := emptyWorld(t)
	w.write("pdca.toml", config)
	w.pdca("init", "--yes", "--key", filepath.Join(w.bin, "key"), "--action", uses)
	w.git("push", "-q", "origin", "main")
	return w
}

// emptyWorld has no commit yet.
func emptyWorld(t githubtest.T) *world {
	hub, top := githubtest.New(t), t.TempDir()
	w := &world{
		T:    t,
		repo: hub.NewRepo("acme/app"),
		dir:  filepath.Join(top, "clone"),
		bin:  top,
		env:  slices.Concat(os.Environ(), hub.Env("acme")),
	}
	self, err := os.Executable()
	w.ok(err)
	for _, name := range []string{"git-pdca", "pdca-action"} {
		w.ok(os.Symlink(self, filepath.Join(top, name)))
	}
	w.runner = actiontest.Runner{Repo: w.repo, Program: filepath.Join(top, "pdca-action"), Env: os.Environ(), Dir: top}
	_, err = sign.Generate(filepath.Join(top, "key"), "", "")
	w.ok(err)
	w.ok(os.Mkdir(w.dir, 0o777))
	w.git("init", "-q", "-b", "main", "--template=")
	w.git("remote", "add", "origin", w.repo.Remote("acme"))
	return w
}

func (w *world) ok(err error) {
	if err != nil {
		w.Fatalf("%v", err)
	}
}

func (w *world) exec(argv ...string) (string, error) {
	out, err := proc.Output(context.Background(), proc.Cmd{Argv: argv, Dir: w.dir, Env: w.env})
	return strings.TrimSpace(string(out)), err
}

func (w *world) git(args ...string) string {
	out, err := w.exec(append([]string{"git"}, args...)...)
	w.ok(err)
	return out
}

// pdca returns the output and the exit code of a command that gives an answer.
func (w *world) pdca(args ...string) (string, int) {
	out, err := w.exec(append([]string{filepath.Join(w.bin, "git-pdca")}, args...)...)
	code := max(proc.ExitCode(err), 0)
	if err != nil && code != 1 && code != 8 {
		w.Fatalf("git pdca %v: %v", args, err)
	}
	return out, code
}

func (w *world) write(file, text string) {
	path := filepath.Join(w.dir, file)
	w.ok(os.MkdirAll(filepath.Dir(path), 0o777))
	w.ok(os.WriteFile(path, []byte(text), 0o666))
}

func (w *world) commit(file, text string) {
	w.write(file, text)
	w.git("add", "--", file)
	w.git("commit", "-q", "--allow-empty", "-m", "Edit "+file)
}

const description = "- Defect: It is broken\n- Success criterion: It works\n- Scope: One file\n"
