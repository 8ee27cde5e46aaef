package detect

import (
	"path"
	"slices"
	"strings"
)

// findMake finds the Makefiles that have a lint, test or check target. One that a Makefile above it drives is left out.
func findMake(t *tree, others []Project) []Project {
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	var (
		projects []Project
		tested   []string
	)
	for _, dir := range t.dirsWith(names...) {
		if innermost(tested, dir) != "" {
			continue
		}
		p := Project{Ecosystem: Make, Dir: dir, Manifest: t.first(dir, names...)}
		text := t.read(p.Manifest)
		rules := readRules(text)
		for _, other := range others {
			if other.Dir == dir || within(other.Dir, dir) && entersDir(text, relative(dir, other.Dir)) {
				p.drives = append(p.drives, other.Dir)
			}
			if other.Dir == dir {
				p.enter += other.enter
			}
		}
		p.Lint, p.Test = makeCommand(p.enter, rules, "lint"), makeCommand(p.enter, rules, "test", "check", "tests")
		if p.Test != "" {
			tested = append(tested, dir)
		}
		// With no such target it is a project only if it is all that the repository has.
		if p.Lint != "" || p.Test != "" || dir == "." && len(others) == 0 {
			projects = append(projects, p)
		}
	}
	return projects
}

// makeCommand returns the command for the first of targets that has a rule, or "".
func makeCommand(enter string, rules []string, targets ...string) string {
	for _, target := range targets {
		if slices.Contains(rules, target) {
			return enter + "make " + target
		}
	}
	return ""
}

// readRules returns the targets that a Makefile has rules for.
func readRules(makefile string) []string {
	var rules []string
	for line := range strings.Lines(makefile) {
		targets, rest, hasColon := strings.Cut(line, ":")
		// A colon may also stand in a recipe, a comment, a variable's value or ":=".
		if hasColon && !strings.ContainsAny(targets, "\t#=") && !strings.HasPrefix(strings.TrimLeft(rest, ":"), "=") {
			rules = append(rules, strings.Fields(targets)...)
		}
	}
	return rules
}

// entersDir reports whether a Makefile's commands enter a directory.
func entersDir(makefile, dir string) bool {
	words := strings.FieldsFunc(makefile, func(r rune) bool { return strings.ContainsRune(" \t\r\n;&()@=\"'", r) })
	for i := 1; i < len(words); i++ {
		enters := slices.Contains([]string{"cd", "-C", "--prefix", "--dir", "--cwd", "--directory"}, words[i-1])
		if enters && path.Clean(words[i]) == dir {
			return true
		}
	}
	return false
}
