package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite golden files")

// scriptCommands and scriptPrograms extend the script language: with commands
// that run in the test, and with programs on the scripts' PATH.
var (
	scriptCommands = map[string]func(ts *testscript.TestScript, neg bool, args []string){}
	scriptPrograms = map[string]func(){"git-pdca": main}
)

func TestMain(m *testing.M) {
	proc.RunIfHelper()
	// A script often waits for a timeout or for the disk, so one for each core would leave cores idle.
	// This is only the default: the command line is parsed later.
	if err := flag.Set("test.parallel", strconv.Itoa(runtime.GOMAXPROCS(0)+2)); err != nil {
		panic(err)
	}
	testscript.Main(m, scriptPrograms)
}

// TestScript runs testdata/script/<area>/*.txtar on real git. Run one with
// -run TestScript/<area>/<name>.
func TestScript(t *testing.T) {
	areas, err := filepath.Glob(filepath.Join("testdata", "script", "*"))
	if err != nil {
		t.Fatal(err)
	}
	path := scratchPath(t)
	for _, dir := range areas {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Dir:                 dir,
				Cmds:                scriptCommands,
				UpdateScripts:       *update,
				RequireExplicitExec: true,
				Condition:           scriptCondition,
				Setup: func(env *testscript.Env) error {
					home := filepath.Join(env.WorkDir, "home")
					env.Vars = append(env.Vars, testenv.ThriftyVars(home, path...)...)
					env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
					env.Setenv("PDCA_CORPUS", os.Getenv("PDCA_CORPUS"))
					// The bundle of the loop that `start` begins.
					env.Setenv("B", "docs/specs/fix/pr-loops/change")
					return testenv.MakeHome(home)
				},
			})
		})
	}
}

// scratchPath returns the directories of git-pdca and of the allowed tools.
func scratchPath(t *testing.T) []string {
	t.Helper()
	tools := t.TempDir()
	if err := testenv.LinkTools(tools); err != nil {
		t.Fatal(err)
	}
	// testscript.Main has put our programs first.
	programs, _, _ := strings.Cut(os.Getenv("PATH"), string(os.PathListSeparator))
	return []string{programs, tools}
}

// scriptCondition knows [reftable]: whether this git can store refs that way.
func scriptCondition(name string) (bool, error) {
	if name == "corpus" {
		return os.Getenv("PDCA_CORPUS") != "", nil
	}
	if name == "config-hooks" {
		usage, _ := exec.Command("git", "hook", "-h").CombinedOutput() // It exits 129.
		return bytes.Contains(usage, []byte("hook list")), nil
	}
	if name != "reftable" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	usage, _ := exec.Command("git", "init", "-h").CombinedOutput() // It exits 129.
	return bytes.Contains(usage, []byte("ref-format")), nil
}
