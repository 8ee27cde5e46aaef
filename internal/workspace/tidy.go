package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/salvage"
)

// The bounds on the pools of all repositories together. Measuring takes a while, so they are applied once a day.
const (
	MaxPoolBytes = 20 << 30
	maxIdle      = 14 * 24 * time.Hour
	tidyEvery    = 24 * time.Hour
	// tidiedFile, among the repositories' pools, is as old as the last tidying.
	tidiedFile = "tidied"
)

// Usage is the room that a repository's workspaces take.
type Usage struct {
	Dir        string
	Workspaces int
	Bytes      int64
}

// Measure adds up a repository's workspaces.
func Measure(r *gitstate.Repo) (Usage, error) {
	root, err := poolRoot(r)
	if err != nil {
		return Usage{}, fmt.Errorf("find the workspaces: %w", err)
	}
	usage := Usage{Dir: root}
	for _, s := range filledSlots(root) {
		usage.Workspaces++
		usage.Bytes += s.size()
	}
	return usage, nil
}

// EmptyPools removes a repository's workspaces, but for those in use. A builder's unfinished work is kept first.
func EmptyPools(ctx context.Context, r *gitstate.Repo) error {
	root, err := poolRoot(r)
	if err != nil {
		return fmt.Errorf("find the workspaces: %w", err)
	}
	for _, s := range filledSlots(root) {
		err := s.ifFree(func() error {
			if err := salvage.Rescue(ctx, r, s.dir); err != nil {
				return err
			}
			return s.empty()
		})
		if err != nil {
			return fmt.Errorf("remove the workspace %s: %w", s.dir, err)
		}
	}
	return nil
}

// tidyIfDue applies the bounds if a day has passed. It ignores errors, since tidying must not stop the work in hand.
func tidyIfDue(allPools string) {
	stamp := filepath.Join(allPools, tidiedFile)
	if time.Since(modTime(stamp)) < tidyEvery {
		return
	}
	if os.WriteFile(stamp, []byte("\n"), 0o600) == nil {
		tidy(allPools, MaxPoolBytes)
	}
}

// tidy removes the workspaces that are idle and, from the least lately used, those that do not fit in room.
func tidy(allPools string, room int64) {
	removeOrphans(allPools)
	var slots []slot
	roots, _ := os.ReadDir(allPools)
	for _, root := range roots {
		slots = append(slots, filledSlots(filepath.Join(allPools, root.Name()))...)
	}
	slices.SortFunc(slots, func(a, b slot) int { return b.lastUsed().Compare(a.lastUsed()) })
	for _, s := range slots {
		room -= s.size()
		if room >= 0 && time.Since(s.lastUsed()) < maxIdle {
			continue
		}
		_ = s.ifFree(func() error {
			if salvage.IsPending(ownerOf(filepath.Dir(s.dir)), s.dir) {
				return nil
			}
			return s.empty()
		})
	}
}

// removeOrphans removes the pools of repositories that are gone.
func removeOrphans(allPools string) {
	roots, _ := os.ReadDir(allPools)
	for _, root := range roots {
		dir := filepath.Join(allPools, root.Name())
		owner := ownerOf(dir)
		if _, err := os.Stat(owner); owner != "" && errors.Is(err, fs.ErrNotExist) {
			_ = removeAll(dir) // The next tidying tries again.
		}
	}
}

// ownerOf returns the git directory of the repository whose pools are in root, or "".
func ownerOf(root string) string {
	owner, _ := os.ReadFile(filepath.Join(root, ownerFile))
	return string(owner)
}

// filledSlots lists the slots in a repository's pools that hold anything. They are not locked.
func filledSlots(root string) []slot {
	var slots []slot
	entries, _ := os.ReadDir(root) // There is none before the first use.
	for _, entry := range entries {
		name, isLock := strings.CutSuffix(entry.Name(), lockSuffix)
		s := slotAt(filepath.Join(root, name))
		if isLock && (isDir(s.dir) || isDir(s.inStore(""))) {
			slots = append(slots, s)
		}
	}
	return slots
}

// ifFree calls do with the slot locked, unless someone has it.
func (s slot) ifFree(do func() error) error {
	locked, err := s.lock.TryLock()
	if !locked {
		return err
	}
	return errors.Join(do(), s.Release())
}

func (s slot) lastUsed() time.Time { return modTime(s.lock.Path()) }

// size counts the bytes of the files that can be seen.
func (s slot) size() (bytes int64) {
	add := func(_ string, entry fs.DirEntry, _ error) error {
		if entry == nil || entry.IsDir() {
			return nil
		}
		if info, _ := entry.Info(); info != nil {
			bytes += info.Size()
		}
		return nil
	}
	_, _ = filepath.WalkDir(s.dir, add), filepath.WalkDir(s.inStore(""), add) // add never fails.
	return bytes
}

// modTime returns the zero time for a file that is not there.
func modTime(file string) time.Time {
	info, err := os.Stat(file)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
