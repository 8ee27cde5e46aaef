package workspace

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// withoutEditableInstalls keeps Python from importing the user's checkout, or another worktree of the pool,
// through a `pip install -e` that was made outside this worktree.
//
// A virtualenv with such an install is deactivated, since setup would otherwise install into it. Any other
// Python on PATH may hold the user's tools too, so it stays. In both cases PYTHONPATH gets the worktree's own sources.
func withoutEditableInstalls(env []string, moved redirect, pool string) []string {
	var bins, sources []string
	for _, bin := range filepath.SplitList(lookUp(env, "PATH")) {
		prefix, leadsBack := filepath.Dir(bin), false
		for _, dir := range editableSources(prefix) {
			ours := moved.path(dir)
			if ours != dir && !slices.Contains(sources, ours) {
				sources = append(sources, ours)
			}
			leadsBack = leadsBack || ours != dir || within(dir, pool) && !within(prefix, pool)
		}
		if !leadsBack || !leadsToFile(filepath.Join(prefix, "pyvenv.cfg")) {
			bins = append(bins, bin)
		} else if resolved(lookUp(env, "VIRTUAL_ENV")) == resolved(prefix) {
			env = proc.Without(env, "VIRTUAL_ENV")
		}
	}
	env = withList(env, "PATH", bins)
	if len(sources) > 0 {
		env = withList(env, "PYTHONPATH", append(filepath.SplitList(lookUp(env, "PYTHONPATH")), sources...))
	}
	return env
}

// mappedPackage finds a package's path in the import hook that setuptools writes: MAPPING = {'name': '/path/name'}.
var mappedPackage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'\w+': '([^']+)'`) })

// editableSources lists the directories that editable installs add to the imports of the Python under prefix.
func editableSources(prefix string) []string {
	const sitePackages = "{lib/python*,Lib}/site-packages/"
	if !filepath.IsAbs(prefix) {
		return nil
	}
	var dirs []string
	// A prefix that cannot be read has no installs that Python could use.
	files, _ := doublestar.Glob(os.DirFS(prefix), sitePackages+"{*.pth,__editable__*.py}")
	for _, file := range files {
		text, _ := os.ReadFile(filepath.Join(prefix, file))
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			if filepath.IsAbs(line) {
				dirs = append(dirs, line)
			}
			if strings.HasPrefix(line, "MAPPING") {
				for _, match := range mappedPackage().FindAllStringSubmatch(line, -1) {
					dirs = append(dirs, filepath.Dir(match[1]))
				}
			}
		}
	}
	return dirs
}

// lookUp returns a variable's value, or "". Windows spells PATH in any case.
func lookUp(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

func withList(env []string, name string, items []string) []string {
	return append(proc.Without(env, name), name+"="+strings.Join(items, string(os.PathListSeparator)))
}
