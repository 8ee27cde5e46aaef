// Package draft keeps what a person has typed about a loop until it is signed, so that
// a review which is stopped, refused or overtaken by a new commit loses nothing.
package draft

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// Store holds one unsigned answer for each loop. The terminal and the browser share it.
type Store struct{ dir string }

// In returns the store in a repository's state directory.
func In(stateDir string) Store { return Store{dir: filepath.Join(stateDir, "drafts")} }

func (s Store) file(id record.LoopID) string { return filepath.Join(s.dir, id.Flat()+".json") }

// IsEmpty reports whether an answer has nothing in it that a person typed.
func IsEmpty(a sheet.Answer) bool { return a.Reason == "" && len(a.Comments)+len(a.Clears) == 0 }

// Save replaces a loop's draft. It keeps the words and not the decision, which a person makes afresh each time.
func (s Store) Save(id record.LoopID, a sheet.Answer) error {
	if IsEmpty(a) {
		return s.Remove(id)
	}
	a.Token = ""
	data, err := json.MarshalIndent(a, "", "  ")
	if err != nil {
		return fmt.Errorf("encode your comments: %w", err)
	}
	if err := atomicfile.WritePrivate(s.file(id), data); err != nil {
		return fmt.Errorf("keep your comments: %w", err)
	}
	return nil
}

// Remove forgets a loop's draft, if it has one.
func (s Store) Remove(id record.LoopID) error {
	if err := os.Remove(s.file(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("remove your kept comments: %w", err)
	}
	return nil
}

// Resume returns the answer to begin with on a sheet: the loop's draft, fitted to what the sheet shows,
// or else an empty one. It has the sheet's content, and no decision.
func (s Store) Resume(shown *sheet.Sheet) (sheet.Answer, error) {
	file := s.file(shown.Loop)
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return sheet.Answer{Content: shown.Content}, nil
	}
	if err != nil {
		return sheet.Answer{}, fmt.Errorf("read your kept comments: %w", err)
	}
	var kept sheet.Answer
	if err := json.Unmarshal(data, &kept); err != nil {
		return sheet.Answer{}, fmt.Errorf("read your kept comments: %w; mend or remove %s", err, file)
	}
	return fit(kept, shown), nil
}
