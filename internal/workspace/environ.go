package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// Environ is the environment for whoever works in the worktree. Where ours names a path in one of the user's
// checkouts, this one names the same path in the worktree.
func (w *Worktree) Environ() []string {
	moved := newRedirect(w.checkouts, w.Top)
	env := proc.Without(proc.UntrustedEnv(), "PWD", "OLDPWD")
	for i, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		env[i] = name + "=" + moved.list(value)
	}
	return append(w.withoutEditableInstalls(env, moved), "PWD="+w.Top)
}

// redirect rewrites paths in the user's checkouts as paths in a worktree.
type redirect struct {
	// from finds a checkout's root in a text, with the character on each side. It is nil if there is none to find.
	from *regexp.Regexp
	to   string
}

func newRedirect(checkouts []string, to string) redirect {
	home, _ := os.UserHomeDir() // With none, no checkout holds it.
	var roots []string
	for _, dir := range checkouts {
		// Under a checkout of dotfiles lie all of the user's tools, which gates need.
		if !within(resolved(home), dir) {
			roots = append(roots, regexp.QuoteMeta(filepath.Clean(dir)))
		}
	}
	if len(roots) == 0 {
		return redirect{}
	}
	// One checkout may lie in another, so the longest is tried first.
	slices.SortFunc(roots, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	const before, after = `(^/*|[\s"'=,;(\[]/*|(?:^|\s)-\w+)`, `($|[/\\\s"',;:)\]])`
	return redirect{from: regexp.MustCompile(before + "(?:" + strings.Join(roots, "|") + ")" + after), to: to}
}

// list rewrites a variable's value, which may be a list like PATH.
func (r redirect) list(value string) string {
	separator := string(os.PathListSeparator)
	items := strings.Split(value, separator)
	for i, item := range items {
		items[i] = r.path(item)
	}
	return strings.Join(items, separator)
}

// path rewrites a path, even one that reaches a checkout through a link, or a text that has paths in it.
func (r redirect) path(text string) string {
	if moved := r.text(text); moved != text || !filepath.IsAbs(text) {
		return moved
	}
	target := resolved(text)
	if moved := r.text(target); moved != target {
		return moved
	}
	return text
}

func (r redirect) text(text string) string {
	if r.from == nil {
		return text
	}
	return r.from.ReplaceAllString(text, "${1}"+strings.ReplaceAll(r.to, "$", "$$")+"${2}")
}

// resolved follows the links in a path, as far as it exists.
func resolved(file string) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	if parent := filepath.Dir(file); parent != file {
		return filepath.Join(resolved(parent), filepath.Base(file))
	}
	return file
}

// within reports whether file is dir, or lies below it.
func within(file, dir string) bool {
	rel, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(rel)
}
