package workspace

import (
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// startUpHook is what Python runs first in a worktree whose checkout has an editable install.
//
//go:embed sitecustomize.py
var startUpHook []byte

func (w *Worktree) hookDir() string { return w.inStore("python") }

// writeStartUpHook puts the hook where withoutEditableInstalls says that it is.
func (w *Worktree) writeStartUpHook() error {
	if err := errors.Join(removeAll(w.hookDir()), os.MkdirAll(w.hookDir(), 0o777)); err != nil {
		return fmt.Errorf("make room for Python's start-up hook: %w", err)
	}
	return os.WriteFile(filepath.Join(w.hookDir(), "sitecustomize.py"), startUpHook, 0o666)
}

// withoutEditableInstalls keeps Python from importing the user's checkout, or another worktree of the pool,
// through a `pip install -e` that was made outside this worktree.
//
// A virtualenv with such an install is deactivated, since setup would otherwise install into it. Any other
// Python may hold the user's tools too, so it stays. In both cases PYTHONPATH gets the worktree's own sources,
// and then the start-up hook, which hides the modules that only the checkout has.
func (w *Worktree) withoutEditableInstalls(env []string, moved redirect) []string {
	pool := filepath.Dir(w.Top)
	var bins, installed []string
	others := userPrefixes(env)
	for _, bin := range filepath.SplitList(lookUp(env, "PATH")) {
		prefix := filepath.Dir(bin)
		dirs := editableSources(prefix)
		installed, others = append(installed, dirs...), append(others, prefixesBehind(bin)...)
		leadsBack := slices.ContainsFunc(dirs, func(dir string) bool {
			return moved.path(dir) != dir || within(dir, pool) && !within(prefix, pool)
		})
		if !leadsBack || !leadsToFile(filepath.Join(prefix, "pyvenv.cfg")) {
			bins = append(bins, bin)
		} else if resolved(lookUp(env, "VIRTUAL_ENV")) == resolved(prefix) {
			env = proc.Without(env, "VIRTUAL_ENV")
		}
	}
	for _, prefix := range others {
		installed = append(installed, editableSources(prefix)...)
	}
	return w.withOwnSources(withList(env, "PATH", bins), installed, moved)
}

// withOwnSources has Python import from the worktree what is installed from the user's checkout.
func (w *Worktree) withOwnSources(env, installed []string, moved redirect) []string {
	// pairs has each directory of the checkout, followed by the worktree's.
	var sources, pairs []string
	for _, dir := range installed {
		ours := moved.path(dir)
		if ours == dir || slices.Contains(pairs, dir) {
			continue
		}
		pairs = append(pairs, dir, ours)
		if !slices.Contains(sources, ours) {
			sources = append(sources, ours)
		}
	}
	if len(sources) == 0 {
		return env
	}
	search := slices.Concat(filepath.SplitList(lookUp(env, "PYTHONPATH")), sources, []string{w.hookDir()})
	return withList(withList(env, "PYTHONPATH", search), "PDCA_EDITABLE", pairs)
}

// mappedPackage finds a package's path in the import hook that setuptools writes: MAPPING = {'name': '/path/name'}.
var mappedPackage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[\w.]+': '([^']+)'`) })

// editableSources lists the directories that editable installs add to the imports of the Python under prefix.
func editableSources(prefix string) []string {
	const sitePackages = "{lib/python*,lib/pypy*,local/lib/python*,Lib,Python3*}/{site,dist}-packages/"
	var dirs []string
	for _, file := range below(prefix, sitePackages+"{*.pth,__editable__*.py}") {
		text, _ := os.ReadFile(file) // What we cannot read, Python cannot either.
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
