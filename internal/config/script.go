package config

import (
	"path"
	"slices"
	"strings"
)

// These say where, in a shell command, a word names a file that is run.
var (
	// interpreters run the file that follows them.
	interpreters = []string{
		"sh", "bash", "dash", "zsh", "ksh", ".", "source", "node", "deno", "bun", "tsx", "ts-node",
		"ruby", "perl", "php", "lua", "pwsh", "bats", "Rscript", "run", "make", "just",
	}
	// wrappers are followed by another command.
	wrappers = []string{
		"env", "exec", "time", "nice", "nohup", "timeout", "xargs", "sudo", "command",
		"if", "then", "else", "elif", "while", "until", "do", "!", "{",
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
	cmd := strings.NewReplacer(
		`"`, "", "'", "",
		"${PDCA_WORKTREE}", ".", "$PDCA_WORKTREE", ".", "${PWD}", ".", "$PWD", ".",
	).Replace(g.Cmd)
	dirs := []string{"."}
	var names []string
	for _, simple := range splitAtAny(cmd, ";&|()`\n") {
		entered, run := readSimpleCommand(splitAtAny(simple, " \t\r<"))
		dirs = append(dirs, entered...)
		names = append(names, run...)
	}
	var files []string
	for _, dir := range dirs {
		for _, name := range names {
			files = append(files, path.Join(dir, name))
		}
	}
	return files
}

func splitAtAny(text, separators string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(separators, c) })
}

// readSimpleCommand returns the directories that one simple command enters, and the files that it may run.
func readSimpleCommand(words []string) (dirs, files []string) {
	nextIsRun, wrapped := true, false
	for i, word := range words {
		switch {
		case i > 0 && slices.Contains(directoryWords, words[i-1]):
			dirs = append(dirs, word)
		case strings.HasPrefix(word, "-") || strings.Contains(word, "="):
			// A flag or a variable.
		case slices.Contains(wrappers, word):
			wrapped = true
		default:
			// A wrapper may have operands of its own, as in "timeout 60 ./test.sh", so any later path counts.
			if nextIsRun || wrapped && strings.Contains(word, "/") {
				files = append(files, word)
			}
			program := path.Base(word)
			nextIsRun = slices.Contains(interpreters, program) || strings.HasPrefix(program, "python")
			files = append(files, taskFiles(program)...)
		}
	}
	return dirs, files
}

// Watched is the gate's inputs with its own scripts.
func (g Gate) Watched() Globs {
	// As a pattern, such a name would match far more than one file.
	isNoLiteral := func(file string) bool { return file == "." || strings.ContainsAny(file, `*?[]{}\`) }
	return slices.Concat(g.Inputs, g.Scripts, slices.DeleteFunc(g.NamedFiles(), isNoLiteral))
}
