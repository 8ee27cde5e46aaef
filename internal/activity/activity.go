// Package activity keeps what only this machine knows of a loop: the step that is being taken, why the last one
// failed, and what its runners and gates printed. No verdict reads it, and no work fails because it cannot be written.
package activity

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxLoops is how many loops have their activity kept.
const maxLoops = 200

// Store holds the activity of a repository's loops, in a directory each.
type Store struct{ dir string }

// In returns the store in a repository's state directory.
func In(stateDir string) Store { return Store{filepath.Join(stateDir, "activity")} }

func (s Store) path(id record.LoopID, name ...string) string {
	return filepath.Join(s.dir, id.Flat(), filepath.Join(name...))
}

// Loops lists the loops that have any activity.
func (s Store) Loops() ([]record.LoopID, error) {
	entries, err := os.ReadDir(s.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the logs: %w", err)
	}
	var ids []record.LoopID
	for _, entry := range entries {
		if entry.IsDir() {
			ids = append(ids, record.LoopID(strings.ReplaceAll(entry.Name(), "+", "/")))
		}
	}
	return ids, nil
}

// Under lists the loops with activity that are id itself, or belong to the work item or plan of that name.
func (s Store) Under(id record.LoopID) ([]record.LoopID, error) {
	ids, err := s.Loops()
	return slices.DeleteFunc(ids, func(other record.LoopID) bool {
		return other != id && !strings.HasPrefix(string(other), string(id)+"/")
	}), err
}

// create makes a loop's directory, and room for it.
func (s Store) create(id record.LoopID) error {
	if _, err := os.Stat(s.path(id)); err == nil {
		return nil
	}
	s.prune()
	return os.MkdirAll(s.path(id), 0o700)
}

// prune forgets the loops that have been idle longest, until there is room for one more.
func (s Store) prune() {
	ids, _ := s.Loops() // If they cannot be listed, they cannot be removed.
	if len(ids) < maxLoops {
		return
	}
	changed := make(map[record.LoopID]time.Time, len(ids))
	for _, id := range ids {
		if info, err := os.Stat(s.path(id)); err == nil {
			changed[id] = info.ModTime()
		}
	}
	slices.SortFunc(ids, func(a, b record.LoopID) int { return changed[a].Compare(changed[b]) })
	for _, id := range ids[:len(ids)-maxLoops+1] {
		if !s.Busy(id) {
			_ = os.RemoveAll(s.path(id)) // The next new loop tries again.
		}
	}
}
