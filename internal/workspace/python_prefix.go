package workspace

import (
	"os"
	"path/filepath"

	"github.com/bmatcuk/doublestar/v4"
)

// prefixesBehind lists the installations of Python, other than its own parent, that a directory on PATH may start.
// Which version a shim picks depends on where it is called, so all of them count.
func prefixesBehind(bin string) []string {
	if !filepath.IsAbs(bin) {
		return nil
	}
	var prefixes []string
	if filepath.Base(bin) == "shims" {
		// The first is the layout of pyenv, and the second that of asdf and mise.
		prefixes = below(filepath.Dir(bin), "{versions,installs/python}/*")
	}
	for _, name := range []string{"python", "python3"} {
		program := filepath.Join(bin, name)
		if !leadsToFile(program) {
			continue
		}
		if home := filepath.Dir(resolved(program)); home != bin {
			prefixes = append(prefixes, filepath.Dir(home))
		}
	}
	return prefixes
}

// userPrefixes lists where `pip install --user` installs, on Linux, macOS and Windows.
func userPrefixes(env []string) []string {
	if base := lookUp(env, "PYTHONUSERBASE"); base != "" {
		return []string{base}
	}
	return append(below(lookUp(env, "HOME"), "{.local,Library/Python/*}"), below(lookUp(env, "APPDATA"), "Python")...)
}

// below returns the paths under an absolute dir that match. What cannot be read holds nothing that Python could use.
func below(dir, pattern string) []string {
	if !filepath.IsAbs(dir) {
		return nil
	}
	paths, _ := doublestar.Glob(os.DirFS(dir), pattern)
	for i, path := range paths {
		paths[i] = filepath.Join(dir, path)
	}
	return paths
}
