package config

import (
	"path"
	"slices"
	"strings"
)

// entryFiles are the files that say what a task runner's targets do.
var entryFiles = [...]struct {
	programs, files string
}{
	{"make gmake", "Makefile makefile GNUmakefile"},
	{"just", "justfile Justfile .justfile"},
	{"task", "Taskfile.yml Taskfile.yaml"},
	{"tox", "tox.ini"},
	{"nox", "noxfile.py"},
	{"rake", "Rakefile"},
	{"npm pnpm yarn bun", "package.json"},
}

// NamedFiles lists the paths that the gate's command may run: its own words,
// also as seen from each directory that it enters, and the file behind a task
// runner such as make. Most of them do not exist.
func (g Gate) NamedFiles() []string {
	words := strings.FieldsFunc(g.Cmd, func(c rune) bool { return strings.ContainsRune(" \t\r\n;&|()<>\"'`=", c) })
	dirs, names := []string{"."}, []string(nil)
	for i, word := range words {
		for _, root := range []string{"$PDCA_WORKTREE", "${PDCA_WORKTREE}", "$PWD", "${PWD}"} {
			word = strings.TrimPrefix(word, root)
		}
		word = strings.TrimPrefix(word, "/")
		if i > 0 && slices.Contains([]string{"cd", "-C", "--prefix"}, words[i-1]) {
			dirs = append(dirs, word)
			continue
		}
		names = append(names, word)
		for _, runner := range entryFiles {
			if slices.Contains(strings.Fields(runner.programs), path.Base(word)) {
				names = append(names, strings.Fields(runner.files)...)
			}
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
