package config

import (
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/shell"
)

// These say where, in a shell command, a word names a file that is run.
var (
	// interpreters run the file that follows them.
	interpreters = []string{
		"sh", "bash", "dash", "zsh", "ksh", "source", "node", "deno", "bun", "tsx", "ts-node",
		"ruby", "perl", "php", "lua", "pwsh", "bats", "Rscript", "run", "make", "just",
	}
	// wrappers are followed by another command.
	wrappers = []string{
		"env", "exec", "time", "nice", "nohup", "timeout", "xargs", "sudo", "command", "eval",
	}
	// readers run nothing, whatever words they are given.
	readers = []string{
		"grep", "egrep", "rg", "test", "[", "cat", "head", "tail", "wc", "diff", "cmp", "ls", "jq", "echo", "printf",
	}
	// directoryWords are followed by a directory that the command enters.
	directoryWords = []string{"cd", "-C", "--prefix"}
)

// taskFiles returns the files that say what a task runner's targets do.
func taskFiles(program string) []string {
	switch program {
	case "make", "gmake":
		return []string{"Makefile", "makefile", "GNUmakefile"}
	case "just":
		return []string{"justfile", "Justfile", ".justfile"}
	case "task":
		return []string{"Taskfile.yml", "Taskfile.yaml"}
	case "tox":
		return []string{"tox.ini"}
	case "nox":
		return []string{"noxfile.py"}
	case "rake":
		return []string{"Rakefile"}
	case "npm", "pnpm", "yarn", "bun":
		return []string{"package.json"}
	default:
		return nil
	}
}

// NamedFiles lists the paths that the gate's command may run: a program, what
// an interpreter is given, and the file behind a task runner such as make, each
// from every directory that the command enters. Files that it only reads are
// what the gate judges, and are left out.
func (g Gate) NamedFiles() []string {
	entered, names := readScript(g.Cmd)
	dirs := append([]string{"."}, entered...)
	var files []string
	for _, dir := range dirs {
		for _, name := range names {
			files = append(files, path.Join(dir, name))
		}
	}
	return files
}

// readScript returns the directories that a script enters, and the files that it may run.
func readScript(script string) (dirs, files []string) {
	// A path that a command computes is most often the root's.
	root := strings.NewReplacer("${PDCA_WORKTREE}", ".", "${PWD}", ".", shell.Computed, ".")
	for _, words := range shell.Commands(script) {
		for i := range words {
			words[i] = root.Replace(words[i])
		}
		entered, run := readSimpleCommand(words)
		dirs, files = append(dirs, entered...), append(files, run...)
	}
	return dirs, files
}

// readSimpleCommand returns the directories that one simple command enters, and the files that it may run.
func readSimpleCommand(words []string) (dirs, files []string) {
	nextIsRun, wrapped := true, false
	for i, word := range words {
		switch {
		case i > 0 && slices.Contains(directoryWords, words[i-1]):
			dirs = append(dirs, word)
		case nextIsRun && i > 0 && strings.ContainsAny(word, " \n;&|") && takesScript(words[i-1]):
			entered, run := readScript(word)
			return append(dirs, entered...), append(files, run...)
		case strings.HasPrefix(word, "-") || strings.Contains(word, "="):
			// A flag or a variable.
		case nextIsRun && slices.Contains(readers, word):
			return dirs, files
		case slices.Contains(wrappers, word):
			wrapped = true
		default:
			// A wrapper may have operands of its own, as in "timeout 60 ./test.sh", so any later path counts.
			if nextIsRun || wrapped && strings.Contains(word, "/") {
				files = append(files, word)
			}
			program := path.Base(word)
			isInterpreter := slices.Contains(interpreters, program) || strings.HasPrefix(program, "python")
			// Anywhere but in a program's place, "." is a directory.
			nextIsRun = isInterpreter || nextIsRun && word == "."
			files = append(files, taskFiles(program)...)
		}
	}
	return dirs, files
}

// takesScript reports whether the word after this one is a script, as after the -c or -ec of a shell.
func takesScript(word string) bool {
	return word == "eval" || strings.HasPrefix(word, "-") && strings.HasSuffix(word, "c")
}

// Watched is the gate's inputs with its own scripts.
func (g Gate) Watched() Globs {
	// As a pattern, such a name would match far more than one file.
	isNoLiteral := func(file string) bool { return file == "." || strings.ContainsAny(file, `*?[]{}\`) }
	return slices.Concat(g.Inputs, g.Scripts, slices.DeleteFunc(g.NamedFiles(), isNoLiteral))
}
