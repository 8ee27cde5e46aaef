// Package workspace makes the checkouts that gates and agents work in, apart from the user's own.
//
// They are pooled, in the user's cache directory, because many tools skip every path with .git in it:
//
//	<cache>/git-pdca/<repository>/<pool>-<n>         a slot
//	<cache>/git-pdca/<repository>/<pool>-<n>.store   what we know of the slot's files
//	<cache>/git-pdca/<repository>/<pool>-<n>.lock    held by whoever has the slot
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Pool names a set of reusable checkouts. The caches that `[worktree] keep` names stay in a
// worktree between uses, so work that must not share them uses different pools.
type Pool string

// ownerFile, among a repository's pools, holds the path of that repository.
const ownerFile = "repository"

// slot is a directory of a pool, which has one owner until Release.
type slot struct {
	dir  string
	lock *flock.Flock
}

// Release returns the directory to its pool.
func (s slot) Release() error { return s.lock.Unlock() }

// inStore returns a path in the directory beside the slot's, which is ours alone.
func (s slot) inStore(name string) string { return filepath.Join(s.dir+".store", name) }

// empty removes all that the slot holds.
func (s slot) empty() error { return errors.Join(removeAll(s.inStore("")), removeAll(s.dir)) }

// takeSlot locks the first free slot of a pool. Its directory may not exist yet.
func takeSlot(r *gitstate.Repo, pool Pool) (slot, error) {
	root, err := makePoolRoot(r)
	if err != nil {
		return slot{}, fmt.Errorf("find a place for worktrees: %w", err)
	}
	for n := 1; ; n++ {
		dir := filepath.Join(root, fmt.Sprintf("%s-%d", pool, n))
		lock := flock.New(dir + ".lock")
		locked, err := lock.TryLock()
		if err != nil {
			return slot{}, fmt.Errorf("lock a worktree: %w", err)
		}
		if locked {
			return slot{dir: dir, lock: lock}, nil
		}
	}
}

// poolRoot returns the directory of a repository's pools.
func poolRoot(r *gitstate.Repo) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(cache, "git-pdca", record.NewFields("pool").Add(r.CommonDir).Digest().Short()), nil
}

// makePoolRoot is poolRoot, but makes the directory. Making one removes those whose repository is gone.
func makePoolRoot(r *gitstate.Repo) (string, error) {
	root, err := poolRoot(r)
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(filepath.Join(root, ownerFile)); err == nil {
		return root, nil
	}
	if err := atomicfile.WritePrivate(filepath.Join(root, ownerFile), []byte(r.CommonDir)); err != nil {
		return "", err
	}
	removeOrphans(filepath.Dir(root))
	return root, nil
}

// removeOrphans removes the pools of repositories that are gone. It ignores
// errors, since tidying must not stop the work in hand.
func removeOrphans(allPools string) {
	roots, _ := os.ReadDir(allPools)
	for _, root := range roots {
		dir := filepath.Join(allPools, root.Name())
		owner, err := os.ReadFile(filepath.Join(dir, ownerFile))
		if err != nil {
			continue
		}
		if _, err := os.Stat(string(owner)); errors.Is(err, fs.ErrNotExist) {
			_ = os.RemoveAll(dir)
		}
	}
}
