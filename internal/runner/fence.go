package runner

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

// canConfine is a variable so that tests can stand in for a kernel without Landlock.
var canConfine = proc.CanConfine

// credentials are the paths below the home directory that would let an agent act as the approver.
var credentials = []string{".ssh", ".gnupg", ".config/gh", ".git-credentials", ".config/git/credentials"}

// fence is what the kernel lets the run read and write. A vendor's agent writes
// only to its workspace and to caches. A command is the user's own program, so
// it is only kept from reading what the manifest withholds.
func (c *call) fence() proc.Fence {
	w := c.Workspace
	own := []string{w.Dir, c.scratch()}
	fence := proc.Fence{
		Read: proc.Region{Allow: slices.Concat([]string{"/"}, own, w.readable), Deny: w.hidden},
		// The usual places for these may lie above a denied directory, where a new file cannot be read.
		Env: map[string]string{"TMPDIR": c.scratch("tmp"), "XDG_CACHE_HOME": c.scratch("cache")},
	}
	if c.vendor != nil {
		fence.Read.Deny = c.hiddenFromVendor()
		fence.Write = &proc.Region{Allow: slices.Concat(own, []string{"/dev"}, c.writable()), Deny: w.hidden}
		// Java ignores TMPDIR. The user's own options come last, and so win.
		javaTemp := `"-Djava.io.tmpdir=` + c.scratch("tmp") + `" `
		fence.Env["JAVA_TOOL_OPTIONS"] = javaTemp + os.Getenv("JAVA_TOOL_OPTIONS")
	}
	return fence
}

// access is the fence as a vendor is told of it, for its own sandbox to enforce where the kernel cannot.
func (c *call) access() agent.Access {
	w := c.Workspace
	return agent.Access{
		Fenced:   c.fenced,
		Builds:   !w.throwaway,
		Hidden:   existing(c.hiddenFromVendor()),
		Readable: existing(w.readable),
		// Only directories: given a file, Codex's sandbox runs no command at all.
		Writable: existing(slices.Concat([]string{w.Dir, c.scratch("tmp")}, c.writableDirs())),
	}
}

// hiddenFromVendor lists what a vendor's agent must not read.
func (c *call) hiddenFromVendor() []string {
	return slices.Concat(c.Workspace.hidden, transcripts(), below(home(), credentials))
}

// transcripts lists where the user's own sessions, of every vendor, have left their words.
func transcripts() []string {
	var paths []string
	for _, vendor := range agent.All() {
		dir := vendor.Home(thisHost{})
		for _, pattern := range vendor.Transcripts {
			names, _ := fs.Glob(os.DirFS(dir), pattern) // A test of package agent checks the patterns.
			paths = append(paths, below(dir, names)...)
		}
	}
	return paths
}

// confine puts the call's command inside its fence.
func (c *call) confine() error {
	argv, err := proc.Confine(c.argv, c.fence())
	if err != nil {
		return err
	}
	if err := c.mirrorCache(); err != nil {
		return fmt.Errorf("link to your caches: %w", err)
	}
	c.argv = argv
	c.result.confinement = append(c.result.confinement, "landlock")
	return nil
}

// mirrorCache gives the run a cache directory of links to the user's caches.
// The real one holds our hidden pools, so the fence admits nothing new in it.
func (c *call) mirrorCache() error {
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(cache)
	if err != nil {
		return err
	}
	if err := os.Mkdir(c.scratch("cache"), 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		if err := os.Symlink(filepath.Join(cache, entry.Name()), c.scratch("cache", entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func below(dir string, names []string) []string {
	var paths []string
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// existing returns those of paths that are there.
func existing(paths []string) []string {
	var found []string
	for _, path := range paths {
		if _, err := os.Stat(path); err == nil {
			found = append(found, path)
		}
	}
	return found
}
