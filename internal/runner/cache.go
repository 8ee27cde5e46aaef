package runner

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Paths below the home directory where build tools keep downloads, beside the user's cache directory.
var (
	cacheDirs = []string{
		"go/pkg", ".npm", ".yarn", ".pnpm-store", ".local/share/pnpm/store", ".bun/install/cache",
		".cargo/registry", ".cargo/git", ".m2/repository", ".m2/wrapper", ".gradle", ".nuget/packages",
	}
	cacheFiles = []string{".cargo/.package-cache", ".cargo/.global-cache"}
)

// cacheVariables name a cache that the user has moved.
var cacheVariables = []string{
	"GOCACHE", "GOMODCACHE", "CARGO_TARGET_DIR", "npm_config_cache", "NPM_CONFIG_CACHE", "YARN_CACHE_FOLDER",
	"PIP_CACHE_DIR", "UV_CACHE_DIR", "GRADLE_USER_HOME", "NUGET_PACKAGES",
}

// writable lists what a vendor's agent may write outside its own directories.
func (c *call) writable() []string { return slices.Concat(c.writableDirs(), below(home(), cacheFiles)) }

func (c *call) writableDirs() []string {
	dirs := below(home(), cacheDirs)
	if cache, err := os.UserCacheDir(); err == nil {
		dirs = append(dirs, cache)
	}
	for _, variable := range cacheVariables {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	if paths := filepath.SplitList(os.Getenv("GOPATH")); len(paths) > 0 && filepath.IsAbs(paths[0]) {
		dirs = append(dirs, filepath.Join(paths[0], "pkg"))
	}
	for _, dir := range c.Binding.Writable {
		if rest, ok := strings.CutPrefix(dir, "~/"); ok {
			dir = home(rest)
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// makeWritable creates what a confined agent may write, since a fence can admit only what exists.
// What cannot be made, as in a home that is read-only, the agent could not have made either.
func (c *call) makeWritable() {
	for _, dir := range c.writableDirs() {
		if filepath.IsAbs(dir) {
			_ = os.MkdirAll(dir, 0o755)
		}
	}
	for _, file := range below(home(), cacheFiles) {
		if f, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL, 0o644); err == nil {
			_ = f.Close()
		}
	}
}
