package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Program returns what a bound runner starts.
func Program(runner record.Runner, argv []string) []string {
	if len(argv) == 0 {
		return []string{string(runner)}
	}
	return slices.Clone(argv)
}

// namedFiles lists the paths that argv may run, by the rule for a gate's command.
func namedFiles(argv []string) []string {
	if len(argv) == 0 {
		return nil
	}
	return append(config.Gate{Cmd: strings.Join(argv, " ")}.NamedFiles(), path.Clean(argv[0]))
}

// isRelative reports whether a program is named by a path from the working directory.
func isRelative(program string) bool {
	return strings.Contains(program, "/") && !filepath.IsAbs(program)
}

// fromCheckout returns a path as a shell in the user's checkout would read it.
func fromCheckout(checkout, file string) string {
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		return home(rest)
	}
	return filepath.Join(checkout, file)
}

// locate returns argv with each script that the workspace lacks, because it is
// not committed or lies outside the repository, at its place on this machine.
// It fails if the program cannot start.
func (w *Workspace) locate(argv []string) ([]string, error) {
	located := slices.Clone(argv)
	for i, word := range argv {
		if !isScript(argv, i) {
			continue
		}
		file := path.Clean(word)
		if slices.Contains(w.unapproved, file) {
			return nil, fmt.Errorf("%s is not on the default branch, and a change cannot bring its own judge; "+
				"commit it there first", word)
		}
		if w.has(file) {
			continue
		}
		if outside := fromCheckout(w.checkout, word); isRegularFile(outside) {
			located[i] = outside
		}
	}
	return located, CanStart(w.Dir, located[0])
}

// isScript reports whether argv[i] is the relative path of a file that the command runs.
func isScript(argv []string, i int) bool {
	word := argv[i]
	switch {
	case filepath.IsAbs(word):
		return false
	case i == 0 && !isRelative(word):
		// It is looked for on PATH.
		return false
	case !strings.ContainsAny(word, "./"):
		// A bare word may be a target of make, and only by chance the name of a file.
		return false
	}
	return slices.Contains(namedFiles(argv), path.Clean(word))
}

// has reports whether a path leads to something inside the workspace.
func (w *Workspace) has(file string) bool {
	if !filepath.IsLocal(file) {
		return false
	}
	_, err := os.Lstat(filepath.Join(w.Dir, file))
	return err == nil
}

// CanStart says why a program would not start in dir, if it would not.
func CanStart(dir, program string) error {
	file := program
	if isRelative(program) {
		file = fromCheckout(dir, program)
	}
	_, err := proc.LookPath(file)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrPermission):
		return NotExecutable(program)
	case strings.Contains(program, " "):
		return fmt.Errorf(
			`there is no program %q; argv is not split at spaces, so write ["sh", "build.sh"] and the like`,
			program,
		)
	default:
		return fmt.Errorf("%s is %w, nor a file; install it, or correct argv in %s",
			program, ErrNotInstalled, record.FileConfig)
	}
}

// NotExecutable is the error for a script that lacks its mode bit.
func NotExecutable(program string) error {
	return fmt.Errorf("%s is not executable; run chmod +x on it, and commit that if it is tracked", program)
}
