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
	"os"
	"path/filepath"
	"time"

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

const lockSuffix = ".lock"

func slotAt(dir string) slot { return slot{dir: dir, lock: flock.New(dir + lockSuffix)} }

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
		return slot{}, fmt.Errorf("find a place for workspaces: %w", err)
	}
	for n := 1; ; n++ {
		s := slotAt(filepath.Join(root, fmt.Sprintf("%s-%d", pool, n)))
		locked, err := s.lock.TryLock()
		if err != nil {
			return slot{}, fmt.Errorf("lock a workspace: %w", err)
		}
		if locked {
			_ = os.Chtimes(s.lock.Path(), time.Time{}, time.Now()) // Without it, the slot is only tidied away sooner.
			if !isScratch(r) {                                     // A rehearsal leaves everything as it was.
				tidyIfDue(filepath.Dir(root))
			}
			return s, nil
		}
	}
}

// poolRoot returns the directory of a repository's pools. It is never in the user's checkout, where
// tools that look upwards would find their node_modules and their config files.
func poolRoot(r *gitstate.Repo) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	allPools := filepath.Join(resolved(cache), "git-pdca")
	if within(allPools, r.Top) {
		allPools = filepath.Join(resolved(os.TempDir()), fmt.Sprintf("git-pdca-%d", os.Getuid()))
		if err := makePrivateDir(allPools); err != nil {
			return "", err
		}
	}
	return filepath.Join(allPools, record.NewFields("pool").Add(r.CommonDir).Digest().Short()), nil
}

// makePrivateDir makes a directory that is ours alone, in a place where other users can write.
func makePrivateDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if !isDir(dir) {
		return fmt.Errorf("%s is a link; remove it", dir)
	}
	return os.Chmod(dir, 0o700) // Only its owner may.
}

// makePoolRoot is poolRoot, but makes the directory. Making one removes those whose repository is gone.
func makePoolRoot(r *gitstate.Repo) (string, error) {
	root, err := poolRoot(r)
	if err != nil {
		return "", err
	}
	if ownerOf(root) != "" {
		return root, nil
	}
	// Workspaces hold private code, copied secrets and the keys of filters.
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", err
	}
	if err := atomicfile.WritePrivate(filepath.Join(root, ownerFile), []byte(r.CommonDir)); err != nil {
		return "", err
	}
	removeOrphans(filepath.Dir(root))
	return root, nil
}
