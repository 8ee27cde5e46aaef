package config

import (
	"path"
	"slices"
	"strings"
)

// These say where, in a shell command, a word names a file that is run.
const (
	interpreters = " sh bash dash zsh ksh . source python node deno bun tsx ts-node ruby perl php lua pwsh bats Rscript run make just "
	wrappers     = " env exec time nice nohup timeout xargs sudo command if then else elif while until do ! { "
)

// entryFiles are the files that say what a task runner's targets do.
var entryFiles = [...]struct{ programs, files string }{
	{" make gmake ", "Makefile makefile GNUmakefile"},
	{" just ", "justfile Justfile .justfile"},
	{" task ", "Taskfile.yml Taskfile.yaml"},
	{" tox ", "tox.ini"},
	{" nox ", "noxfile.py"},
	{" rake ", "Rakefile"},
	{" npm pnpm yarn bun ", "package.json"},
}

func among(list, word string) bool { return strings.Contains(list, " "+word+" ") }

// NamedFiles lists the paths that the gate's command may run: a program, what
// an interpreter is given, and the file behind a task runner such as make, each
// from every directory that the command enters. Files that it only reads are
// what the gate judges, and are left out.
func (g Gate) NamedFiles() []string {
	dirs, names := []string{"."}, []string(nil)
	cmd := strings.NewReplacer(`"`, "", "'", "", "${PDCA_WORKTREE}", ".", "$PDCA_WORKTREE", ".", "${PWD}", ".", "$PWD", ".").Replace(g.Cmd)
	for simple := range strings.FieldsFuncSeq(cmd, func(c rune) bool { return strings.ContainsRune(";&|()`\n", c) }) {
		runs, wrapped, previous := true, false, ""
		for word := range strings.FieldsFuncSeq(simple, func(c rune) bool { return strings.ContainsRune(" \t\r<", c) }) {
			program := path.Base(word)
			switch {
			case among(" cd -C --prefix ", previous):
				dirs = append(dirs, word)
			case strings.HasPrefix(word, "-") || strings.Contains(word, "="):
			case among(wrappers, word):
				wrapped = true
			default:
				if runs || wrapped && strings.Contains(word, "/") {
					names = append(names, word)
				}
				runs = among(interpreters, program) || strings.HasPrefix(program, "python")
				for _, runner := range entryFiles {
					if among(runner.programs, program) {
						names = append(names, strings.Fields(runner.files)...)
					}
				}
			}
			previous = word
		}
	}
	var files []string
	for _, dir := range dirs {
		for _, name := range names {
			files = append(files, path.Join(dir, name))
		}
	}
	return files
}

// Watched is the gate's inputs with its own scripts.
func (g Gate) Watched() Globs {
	named := slices.DeleteFunc(g.NamedFiles(), func(file string) bool { return file == "." || strings.ContainsAny(file, `*?[]{}\`) })
	return slices.Concat(g.Inputs, g.Scripts, named)
}
