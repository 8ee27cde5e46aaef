package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// canConfine is a variable so that tests can stand in for a kernel without Landlock.
var canConfine = proc.CanConfine

// Paths below the home directory.
var (
	// credentials would let an agent act as the approver.
	credentials = []string{".ssh", ".gnupg", ".config/gh", ".git-credentials", ".config/git/credentials"}
	// caches are where build tools keep downloads, beside the user's cache directory.
	caches = []string{
		"go/pkg", ".npm", ".yarn", ".pnpm-store", ".local/share/pnpm/store", ".bun/install/cache", ".cargo/registry", ".cargo/git",
		".cargo/.package-cache", ".cargo/.global-cache", ".m2/repository", ".gradle", ".nuget/packages",
	}
)

// transcripts is where the user's own agent sessions, which may have built the change, leave their words.
func transcripts() []string {
	var paths []string
	for dir, patterns := range map[string][]string{
		claudeHome(): {"projects", "history.jsonl", "file-history", "plans", "todos", "debug"},
		codexHome():  {"*sessions", "history.jsonl", "log", "memories", "*.sqlite*"},
		geminiHome(): {"tmp", "history"},
	} {
		for _, pattern := range patterns {
			names, _ := fs.Glob(os.DirFS(dir), pattern) // The patterns are valid.
			paths = append(paths, below(dir, names)...)
		}
	}
	return paths
}

func below(dir string, names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// fence is what the run may read and write. A vendor's agent writes only to
// its workspace and to caches. A command is the user's own program, so it is
// only kept from reading what the manifest withholds.
func (c *call) fence() proc.Fence {
	w := c.Workspace
	own := []string{w.Dir, c.scratch()}
	for _, l := range c.logins {
		own = append(own, l.file)
	}
	f := proc.Fence{Read: proc.Region{Allow: slices.Concat([]string{"/"}, own, w.readable), Deny: w.hidden}}
	// The usual places may lie above a denied directory.
	f.Env = map[string]string{"TMPDIR": c.scratch("tmp"), "XDG_CACHE_HOME": c.scratch("cache")}
	if !c.Runner.IsVendor() {
		return f
	}
	f.Read.Deny = slices.Concat(f.Read.Deny, transcripts(), below(home(), credentials))
	f.Write = &proc.Region{Allow: slices.Concat(own, []string{"/dev"}, c.writable()), Deny: w.hidden}
	return f
}

// writable lists what a vendor's agent may write outside its own directories.
func (c *call) writable() []string {
	dirs := below(home(), caches)
	if cache, err := os.UserCacheDir(); err == nil {
		dirs = append(dirs, cache)
	}
	for _, variable := range []string{"GOCACHE", "GOMODCACHE", "CARGO_TARGET_DIR", "npm_config_cache"} {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	for _, dir := range c.Binding.Writable {
		if rest, ok := strings.CutPrefix(dir, "~/"); ok {
			dir = home(rest)
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// confine puts the call's command inside its fence, where the kernel has one.
func (c *call) confine() (err error) {
	if !c.fenced {
		return nil
	}
	c.confinement = append(c.confinement, "landlock")
	c.argv, err = proc.Confine(c.argv, c.fence())
	return errors.Join(err, c.mirrorCache())
}

// mirrorCache makes the run a cache directory of links to the user's caches.
// The real one holds our pools, so the fence admits nothing new in it.
func (c *call) mirrorCache() error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(cache)
	err = errors.Join(err, os.Mkdir(c.scratch("cache"), 0o700))
	for _, entry := range entries {
		err = errors.Join(err, os.Symlink(filepath.Join(cache, entry.Name()), c.scratch("cache", entry.Name())))
	}
	return err
}
