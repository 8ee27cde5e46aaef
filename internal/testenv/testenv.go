// Package testenv gives tests a scratch HOME and PATH, so that they see none
// of the machine's config, keys or agent CLIs.
package testenv

import (
	"errors"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// tools are the only programs that a test can find.
const tools = "git sh bash env cat cp mv rm mkdir ln ls chmod touch head tail tr wc grep sed awk sort seq sleep yes true false " +
	"test printf echo kill dirname basename uname cut find xargs tee cmp diff date mktemp dd setsid expr ssh ssh-keygen"

// LinkTools fills dir with links to the programs that tests may run.
func LinkTools(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name := range strings.FieldsSeq(tools) {
		path, err := proc.LookPath(name)
		if err != nil {
			continue // A test that needs it says so with [exec:name].
		}
		if err := os.Symlink(path, filepath.Join(dir, name)); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	return nil
}

// Vars returns a whole environment, with a git identity.
func Vars(home string, path ...string) []string {
	return []string{
		"HOME=" + home,
		"PATH=" + strings.Join(path, string(os.PathListSeparator)),
		"XDG_CACHE_HOME=" + filepath.Join(home, ".cache"),
		"GIT_CONFIG_NOSYSTEM=1",
		"LC_ALL=C",
		"GIT_EDITOR=true",
		"GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=Dev",
		"GIT_AUTHOR_EMAIL=dev@example.com",
		"GIT_COMMITTER_NAME=Dev",
		"GIT_COMMITTER_EMAIL=dev@example.com",
	}
}

// ThriftyVars is Vars for a test. It spares each short-lived Go program its extra threads and most of its garbage
// collection, since the tests beside it already fill the cores. The race detector gets the usual runtime.
func ThriftyVars(home string, path ...string) []string {
	if UnderRaceDetector() {
		return Vars(home, path...)
	}
	return append(Vars(home, path...), "GOMAXPROCS=1", "GOGC=400")
}

// UsualRuntime undoes ThriftyVars, for a test that measures a program's memory.
func UsualRuntime() []string { return []string{"GOMAXPROCS=", "GOGC="} }

// UnderRaceDetector reports whether the tests were built with -race.
func UnderRaceDetector() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// thriftyConfig spares git work that no throwaway repository needs: a process after each commit,
// fetch and push that looks for upkeep to do, waiting for the disk, compression, threads and sample hooks.
const thriftyConfig = `[maintenance]
	auto = false
[receive]
	autogc = false
[core]
	fsync = none
	compression = 0
	createObject = rename
[pack]
	threads = 1
[init]
	templateDir =
`

// MakeHome makes the directory that Vars names as HOME. It leaves ~/.gitconfig to the test.
func MakeHome(home string) error {
	dir := filepath.Join(home, ".config", "git")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "config"), []byte(thriftyConfig), 0o666)
}

// Run runs a package's tests in a scratch environment, and returns their exit code.
func Run(m interface{ Run() int }) (code int) {
	proc.RunIfHelper()
	home, err := os.MkdirTemp("", "pdca-test-")
	bin := filepath.Join(home, "bin")
	if err = errors.Join(err, LinkTools(bin), MakeHome(home)); err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for _, entry := range os.Environ() {
		// What is left steers the test binary itself.
		if name, _, _ := strings.Cut(
			entry,
			"=",
		); name != "TMPDIR" && !strings.HasPrefix(name, "PDCA_") &&
			!strings.HasPrefix(name, "GO") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	for _, entry := range ThriftyVars(home, bin) {
		name, value, _ := strings.Cut(entry, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	if err != nil {
		panic(err)
	}
	return m.Run()
}
