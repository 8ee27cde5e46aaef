// Package exclude tells git and a project's other tools to leave the records alone: out of diffs,
// archives, packages and sites, and away from formatters and linters. It does no I/O of its own.
//
// A tool that reads a file in each directory gets one of ours, in the records directory.
// For any other, lines are added to the project's own file, and none there is changed.
package exclude

import (
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Project is a repository, as far as this package looks at it.
type Project struct {
	// Root is the records directory.
	Root string
	// Read returns a file by its path from the repository's root, and whether it exists.
	Read func(file string) (string, bool)
	// Commands is the text of the files that say which tools run, such as package.json and the workflows.
	Commands string
	// Shared says that Root also holds files which a package may need.
	Shared bool
	// InLFS says that the project's attributes send a work item's documents to Git LFS.
	InLFS bool
}

// Change is what one tool still needs.
type Change struct {
	Tool, File string
	// Text is the file's new content. It is empty if no added line will do, and then ByHand says what will.
	Text, ByHand string
}

// A tool is one program that would otherwise read the records.
type tool struct {
	name string
	// own is the name of our file in the records directory. A tool without one has configs.
	own string
	// configs are the names of the project's file for it, which may be in any directory above the records.
	configs []string
	// creates says that the first of configs is made at the top if there is none.
	creates bool
	// forPolicy says that the edit is for the other files of init, so it goes in the config at the top.
	forPolicy bool
	// source returns the directory that the tool reads, and that its patterns start from, as a config names it.
	// Without it, that is the config's own.
	source func(config string) string
	// wholeRoot says that the tool is told to leave out all of the records directory.
	wholeRoot bool
	used      func(p Project, config string) bool
	// edit returns the file with what the tool needs, or false if no added line will do.
	// dir is the records directory, as seen from the tool's source.
	edit func(text, dir string) (string, bool)
	// setting names where a person lists what the tool leaves out.
	setting string
}

// Changes returns what is still to be done for the tools that a project uses.
func Changes(p Project) []Change {
	var changes []Change
	if old, _ := p.Read(AttributesFile(p.Root)); old != Attributes(old, p.InLFS) {
		changes = append(changes, Change{Tool: "git", File: AttributesFile(p.Root), Text: Attributes(old, p.InLFS)})
	}
	for _, t := range tools() {
		file := t.fileIn(p)
		old, _ := p.Read(file)
		if file == "" || !t.used(p, old) {
			continue
		}
		text, ok := t.apply(p.Root, file, old)
		switch {
		case ok && text == old:
		case ok && (!t.wholeRoot || !p.Shared):
			changes = append(changes, Change{Tool: t.name, File: file, Text: text})
		default:
			changes = append(changes, Change{Tool: t.name, File: file, ByHand: t.advice(p, file, old)})
		}
	}
	return append(changes, forSites(p)...)
}

// advice says what a person can do for a tool that no added line will tell.
func (t tool) advice(p Project, file, config string) string {
	if t.forPolicy {
		return "add " + t.setting + " to " + file
	}
	if t.setting == "" {
		return "move your own files out of " + p.Root + ", and run init again"
	}
	pattern := below(t.sourceDir(file, config), p.Root) + "/**"
	if p.Shared {
		pattern += "/" + record.LoopsDir + "/**"
	}
	return "add " + pattern + " to " + t.setting + " in " + file
}

// sourceDir returns the directory that the tool reads, by its path from the repository's root.
func (t tool) sourceDir(file, config string) string {
	if t.source == nil {
		return path.Dir(file)
	}
	return path.Join(path.Dir(file), t.source(config))
}

// MayWrite reports whether Changes can name a file.
func MayWrite(root, file string) bool {
	if !strings.HasPrefix(root+"/", path.Dir(file)+"/") && path.Dir(file) != "." {
		return false
	}
	return file == AttributesFile(root) ||
		slices.ContainsFunc(tools(), func(t tool) bool { return t.reads(root, file) })
}

// Wrote reports whether the step from one text of a file to another is exactly what Changes would make it.
func Wrote(root, file, before, after string) bool {
	if file == AttributesFile(root) {
		return true // Like the attributes at the top, these run nothing, and they differ from release to release.
	}
	for _, t := range tools() {
		if !t.reads(root, file) {
			continue
		}
		if edited, ok := t.apply(root, file, before); ok && edited == after {
			return true
		}
	}
	return false
}

// reads reports whether a file is one that the tool is told through.
func (t tool) reads(root, file string) bool {
	if t.own != "" {
		return file == root+"/"+t.own
	}
	if t.forPolicy {
		return file == t.configs[0]
	}
	return slices.Contains(t.configs, path.Base(file)) && slices.Contains(above(root), path.Dir(file))
}

// fileIn returns the file that the tool is told through, or "" if the project has none.
func (t tool) fileIn(p Project) string {
	if t.own != "" {
		return p.Root + "/" + t.own
	}
	if t.forPolicy {
		return t.configs[0]
	}
	if file := p.nearest(t.configs...); file != "" || !t.creates {
		return file
	}
	return t.configs[0]
}

// apply is edit, for a file with either kind of line end. A config that names the records already is left as it is.
func (t tool) apply(root, file, text string) (string, bool) {
	source := t.sourceDir(file, text)
	dir := below(source, root)
	switch {
	case t.own != "", t.forPolicy:
	case !holds(source, root), strings.Contains(text, dir+"/*"):
		return text, true
	case strings.ContainsFunc(dir, needsQuoting):
		return "", false
	}
	if !strings.Contains(text, "\r\n") {
		return t.edit(text, dir)
	}
	edited, ok := t.edit(strings.ReplaceAll(text, "\r\n", "\n"), dir)
	allCRLF := strings.Count(text, "\n") == strings.Count(text, "\r\n")
	return strings.ReplaceAll(edited, "\n", "\r\n"), ok && allCRLF
}

// needsQuoting reports whether a character of a path may mean something else in some tool's config.
func needsQuoting(c rune) bool {
	plain := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || strings.ContainsRune("._-/", c)
	return !plain
}

// nearest returns the first file with one of the names in the directories above the records, or "".
func (p Project) nearest(names ...string) string {
	for _, dir := range above(p.Root) {
		for _, name := range names {
			if _, exists := p.Read(path.Join(dir, name)); exists {
				return path.Join(dir, name)
			}
		}
	}
	return ""
}

// above lists the directories that hold root, the nearest first.
func above(root string) []string {
	dirs := []string{path.Dir(root)}
	for last := dirs[0]; last != "."; last = path.Dir(last) {
		dirs = append(dirs, path.Dir(last))
	}
	return dirs
}

// holds reports whether root lies in a directory.
func holds(dir, root string) bool { return slices.Contains(above(root), dir) }

// below returns the path of root from a directory that holds it.
func below(dir, root string) string { return strings.TrimPrefix(root, dir+"/") }
