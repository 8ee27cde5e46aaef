package detect

import (
	"path"
	"slices"
	"strings"
)

// findGo finds each module, since ./... stops at the edge of one.
func findGo(t *tree) []Project {
	var projects []Project
	dirs := t.dirsWith("go.mod")
	for _, dir := range dirs {
		// A nested module with no code only pins tools, and go vet fails where it finds no package.
		isCode := func(file string) bool { return path.Base(file) != "tools.go" }
		if dir != "." && !slices.ContainsFunc(t.below(dir, dirs, "*.go"), isCode) {
			continue
		}
		goCommand := "go"
		if isOutsideGoWork(t, dir) {
			goCommand = "GOWORK=off go"
		}
		manifest := t.first(dir, "go.mod")
		projects = append(projects, Project{
			Ecosystem: Go, Dir: dir, Manifest: manifest, LockFile: t.first(dir, "go.sum"), VersionFile: manifest,
			Lint: goCommand + " vet ./...", Test: goCommand + " test ./...",
		})
	}
	return projects
}

// isOutsideGoWork reports whether a go.work governs dir and does not use it. Go refuses to build there.
func isOutsideGoWork(t *tree, dir string) bool {
	work := t.nearest(dir, "go.work")
	if work == "" {
		return false
	}
	for line := range strings.Lines(t.read(work)) {
		line, _, _ = strings.Cut(line, "//")
		words := strings.Fields(strings.NewReplacer("(", " ", ")", " ", `"`, "").Replace(line))
		if len(words) > 0 && words[0] == "use" {
			words = words[1:]
		}
		if len(words) == 1 && path.Join(path.Dir(work), words[0]) == dir {
			return false
		}
	}
	return true
}
