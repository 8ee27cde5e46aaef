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
	named, found := namedFiles(argv), slices.Clone(argv)
	for i, word := range argv {
		file := path.Clean(word)
		// A bare word may be a target of make, and only by chance the name of a file.
		if filepath.IsAbs(word) || !strings.ContainsAny(word, "./") || !slices.Contains(named, file) || i == 0 && !isRelative(word) {
			continue
		}
		if slices.Contains(w.unapproved, file) {
			return nil, fmt.Errorf("%s is not on the default branch, and a change cannot bring its own judge; commit it there first", word)
		}
		if _, err := os.Lstat(filepath.Join(w.Dir, file)); err == nil && filepath.IsLocal(file) {
			continue
		}
		if info, err := os.Stat(fromCheckout(w.checkout, word)); err == nil && info.Mode().IsRegular() {
			found[i] = fromCheckout(w.checkout, word)
		}
	}
	return found, CanStart(w.Dir, found[0])
}

// CanStart says why a program would not start in dir, if it would not.
func CanStart(dir, program string) error {
	file := program
	if isRelative(program) {
		file = fromCheckout(dir, program)
	}
	switch _, err := proc.LookPath(file); {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrPermission):
		return NotExecutable(program)
	case strings.Contains(program, " "):
		return fmt.Errorf(`there is no program %q; argv is not split at spaces, so write ["sh", "build.sh"] and the like`, program)
	default:
		return fmt.Errorf("%s is neither on PATH nor a file; correct argv in %s", program, record.FileConfig)
	}
}

// NotExecutable is the error for a script that lacks its mode bit.
func NotExecutable(program string) error {
	return fmt.Errorf("%s is not executable; run chmod +x on it, and commit that if it is tracked", program)
}
