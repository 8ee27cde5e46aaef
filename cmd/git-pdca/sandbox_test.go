package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/sign"
	"github.com/git-pdca/gh-pdca/internal/testenv"
)

var soak = flag.Int("soak", 1, "run this many times more random trials")

// sandbox is a directory that holds a repository, its HOME and its key, for
// tests that choose their steps at random.
type sandbox struct {
	t    *testing.T
	dir  string
	path []string
	env  []string
	// log is every script that was run, for a failure to show.
	log []string
}

func newSandbox(t *testing.T, config string) *sandbox {
	t.Helper()
	s := &sandbox{t: t, dir: t.TempDir(), path: scratchPath(t)}
	_, err := sign.Generate(filepath.Join(s.dir, "key"), "", "")
	if err = errors.Join(
		err,
		testenv.MakeHome(filepath.Join(s.dir, "home")),
		os.Mkdir(s.repo(), 0o777),
		os.WriteFile(filepath.Join(s.repo(), "pdca.toml"), []byte(config), 0o666),
	); err != nil {
		t.Fatal(err)
	}
	s.sh(
		"git init -qb main && git config gc.auto 0 && echo 0 >a && echo 0 >b && git add -A && git commit -qm first && git pdca init --yes --key ../key",
	)
	return s
}

func (s *sandbox) repo() string { return filepath.Join(s.dir, "repo") }

// fork returns a copy for a subtest.
func (s *sandbox) fork(t *testing.T) *sandbox {
	t.Helper()
	return s.forkTo(t, t.TempDir())
}

func (s *sandbox) forkTo(t *testing.T, dir string) *sandbox {
	t.Helper()
	twin := &sandbox{t: t, dir: dir, path: s.path, env: s.env}
	if out, err := exec.Command("cp", "-Rp", s.dir+"/.", twin.dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return twin
}

func (s *sandbox) command(script string) *exec.Cmd {
	s.log = append(s.log, script)
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = s.repo()
	cmd.Env = append(testenv.ThriftyVars(filepath.Join(s.dir, "home"), s.path...), "WORK="+s.dir,
		"B=docs/specs/fix/pr-loops/change", "GORACE="+os.Getenv("GORACE"))
	cmd.Env = append(cmd.Env, s.env...)
	return cmd
}

// try runs a script in the repository, and returns its exit code and output.
func (s *sandbox) try(script string) (int, string) {
	cmd := s.command(script)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), strings.TrimSpace(string(out))
}

// sh runs a script that must succeed.
func (s *sandbox) sh(script string) string {
	s.t.Helper()
	code, out := s.try(script)
	s.require(code == 0, "it failed: "+out)
	return out
}

func (s *sandbox) require(ok bool, complaint string) {
	s.t.Helper()
	if !ok {
		s.t.Fatalf("%s\nafter:\n%s", complaint, strings.Join(s.log, "\n"))
	}
}
