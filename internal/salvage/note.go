package salvage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Rescue keeps the work that a killed driver left in a workspace, if there is any.
// Call it with the workspace locked, before anything in it is changed or deleted.
func Rescue(ctx context.Context, repo *gitstate.Repo, dir string) error {
	return rescueIf(ctx, repo, noteFile(repo, dir), func(*Site) bool { return true })
}

// rescueRef is Rescue for whichever workspace holds the work of a ref. The
// caller is the loop's only driver, so no builder is at work there.
func rescueRef(ctx context.Context, repo *gitstate.Repo, ref Ref) error {
	notes, _ := os.ReadDir(noteDir(repo)) // There is none before the first build.
	for _, note := range notes {
		if filepath.Ext(note.Name()) != noteSuffix {
			continue
		}
		file := filepath.Join(noteDir(repo), note.Name())
		if err := rescueIf(ctx, repo, file, func(s *Site) bool { return s.Ref == ref }); err != nil {
			return err
		}
	}
	return nil
}

// rescueIf keeps the work that a note names, if there is such a note and wanted selects it.
func rescueIf(ctx context.Context, repo *gitstate.Repo, note string, wanted func(*Site) bool) error {
	if !exists(note) {
		return nil
	}
	// The work's own loop and the workspace's next owner may come at once.
	turn := flock.New(filepath.Join(noteDir(repo), "rescue.lock"))
	if _, err := turn.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("wait to keep a builder's work: %w", err)
	}
	defer turn.Close()
	data, err := os.ReadFile(note)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("look for a builder's work: %w", err)
	}
	var s Site
	if err := json.Unmarshal(data, &s); err != nil {
		return fmt.Errorf("read %s: %w; delete it", note, err)
	}
	if !wanted(&s) {
		return nil
	}
	return s.rescue(ctx, repo)
}

func (s *Site) rescue(ctx context.Context, repo *gitstate.Repo) error {
	if !exists(s.Dir) {
		return removeNote(repo, s.Dir)
	}
	if _, err := repo.Lookup(s.Start, record.FileConfig); err != nil {
		// No ref held the tree, and git gc took it. The set-up's files then count as work.
		commit, err := repo.Commit(s.Commit)
		if err != nil {
			return fmt.Errorf("keep the builder's work in %s: %w; copy what you need and delete it", s.Dir, err)
		}
		s.Start = commit.Tree
	}
	_, err := s.Keep(ctx, repo)
	return err
}

const noteSuffix = ".json"

func noteDir(repo *gitstate.Repo) string { return filepath.Join(repo.StateDir(), "building") }

func noteFile(repo *gitstate.Repo, dir string) string {
	return filepath.Join(noteDir(repo), record.NewFields("workspace").Add(dir).Digest().Short()+noteSuffix)
}

func (s *Site) writeNote(repo *gitstate.Repo) error {
	data, err := json.Marshal(s)
	if err != nil {
		return fmt.Errorf("note where the builder works: %w", err)
	}
	return atomicfile.WritePrivate(noteFile(repo, s.Dir), data)
}

func removeNote(repo *gitstate.Repo, dir string) error { return os.RemoveAll(noteFile(repo, dir)) }

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
