package detect

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
)

// Listing is the regular files of a commit, by their paths from its root.
type Listing struct {
	Files []File
	// Read returns the content of a listed file.
	Read func(file string) ([]byte, error)
}

// File is one entry of a Listing.
type File struct {
	Path       string
	Executable bool
}

// tree answers questions about a Listing.
type tree struct {
	listing Listing
	// names has the sorted names of the files in each directory.
	names      map[string][]string
	executable map[string]bool
	// err is the first failure to read a file, which then counts as empty.
	err error
}

func newTree(listing Listing) *tree {
	t := &tree{listing: listing, names: map[string][]string{}, executable: map[string]bool{}}
	for _, f := range listing.Files {
		// No config could hold such a name.
		if !utf8.ValidString(f.Path) || strings.ContainsFunc(f.Path, unicode.IsControl) {
			continue
		}
		dir := path.Dir(f.Path)
		t.names[dir] = append(t.names[dir], path.Base(f.Path))
		if f.Executable {
			t.executable[f.Path] = true
		}
	}
	for _, names := range t.names {
		slices.Sort(names)
	}
	return t
}

// all returns the paths of the files in dir whose names match, in the order of the patterns.
func (t *tree) all(dir string, patterns ...string) []string {
	var files []string
	for _, pattern := range patterns {
		for _, name := range t.names[dir] {
			matches, _ := path.Match(pattern, name) // The patterns are ours, and valid.
			if matches {
				files = append(files, path.Join(dir, name))
			}
		}
	}
	return files
}

// first returns the first of all, or "".
func (t *tree) first(dir string, patterns ...string) string {
	return cmp.Or(t.all(dir, patterns...)...)
}

func (t *tree) has(dir string, patterns ...string) bool { return t.first(dir, patterns...) != "" }

// nearest is like first, and goes on to the directories above dir.
func (t *tree) nearest(dir string, patterns ...string) string {
	for dir != "." && !t.has(dir, patterns...) {
		dir = path.Dir(dir)
	}
	return t.first(dir, patterns...)
}

// below returns the matching files at any depth of dir, less those in the projects nested there.
func (t *tree) below(dir string, projectDirs []string, patterns ...string) []string {
	var files []string
	for sub := range t.names {
		if within(sub, dir) && cmp.Or(innermost(projectDirs, sub), dir) == dir {
			files = append(files, t.all(sub, patterns...)...)
		}
	}
	slices.Sort(files)
	return files
}

// dirsWith returns the directories of the repository's own code that have a matching file, outer ones first.
func (t *tree) dirsWith(patterns ...string) []string {
	dirs := slices.DeleteFunc(slices.Collect(maps.Keys(t.names)), func(dir string) bool {
		return isSetAside(dir) || !t.has(dir, patterns...)
	})
	slices.SortFunc(dirs, func(a, b string) int { return cmp.Compare(sortKey(a), sortKey(b)) })
	return dirs
}

// read joins the text of files. The name "" stands for none.
func (t *tree) read(files ...string) string {
	var text strings.Builder
	for _, file := range files {
		if file == "" {
			continue
		}
		data, err := t.listing.Read(file)
		if err != nil && t.err == nil {
			t.err = fmt.Errorf("read %s: %w", file, err)
		}
		text.WriteString(strings.TrimPrefix(string(data), "\uFEFF") + "\n")
	}
	return text.String()
}

// isSetAside reports whether a manifest in dir belongs to a fixture, an example or someone else's code.
func isSetAside(dir string) bool {
	if dir == "." {
		return false
	}
	for name := range strings.SplitSeq(strings.ToLower(dir), "/") {
		switch strings.ReplaceAll(name, "-", "_") {
		case "test", "tests", "spec", "testdata", "test_data", "fixture", "fixtures", "test_fixtures", "resources",
			"example", "examples", "sample", "samples", "demo", "demos", "template", "templates", "playground",
			"vendor", "vendored", "third_party", "thirdparty", "3rdparty", "external", "extern", "deps",
			"node_modules", "bower_components", "site_packages", "dist", "fuzz":
			return true
		}
		if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || strings.Contains(name, "{{") {
			return true
		}
	}
	return false
}

// within reports whether file is dir, or lies below it.
func within(file, dir string) bool {
	return dir == "." || file == dir || strings.HasPrefix(file, dir+"/")
}

// relative returns the path from dir to a file within it.
func relative(dir, file string) string { return strings.TrimPrefix(file, dir+"/") }

// innermost returns the deepest of dirs that file is within, or "". Outer dirs come first.
func innermost(dirs []string, file string) string {
	for _, dir := range slices.Backward(dirs) {
		if within(file, dir) {
			return dir
		}
	}
	return ""
}

// outermost drops each of dirs that lies in another. Outer dirs come first.
func outermost(dirs []string) []string {
	var outer []string
	for _, dir := range dirs {
		if innermost(outer, dir) == "" {
			outer = append(outer, dir)
		}
	}
	return outer
}

// literal returns the pattern that stands for this path.
func literal(file string) string {
	return strings.NewReplacer(
		"*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]",
		`\`, "?", "!", "?", "../", ".?/", // The config refuses these in a pattern.
	).Replace(file)
}

// under returns patterns from the repository's root, for patterns from dir.
func under(dir string, patterns ...string) []string {
	var rooted []string
	for _, pattern := range patterns {
		rooted = append(rooted, path.Join(literal(dir), pattern))
	}
	return rooted
}

// isMember reports whether a workspace at root takes in dir. A pattern that starts with "!" leaves directories out.
func isMember(root string, patterns []string, dir string) bool {
	if dir == root || !within(dir, root) {
		return false
	}
	member := false
	for _, pattern := range patterns {
		pattern, leavesOut := strings.CutPrefix(pattern, "!")
		if doublestar.MatchUnvalidated(path.Clean(pattern), relative(root, dir)) {
			member = !leavesOut
		}
	}
	return member
}

// isInRepository reports whether a clean path names something below the repository's root.
func isInRepository(file string) bool { return file != "." && fs.ValidPath(file) }
