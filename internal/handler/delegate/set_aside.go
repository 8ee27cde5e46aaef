package delegate

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// setAside keeps paid work that could not be committed, as when it would
// overwrite the user's edits.
func setAside(l *load.Loop, b *built) error {
	data, err := json.Marshal(b)
	if err != nil {
		return fmt.Errorf("set the builder's work aside: %w", err)
	}
	return atomicfile.WritePrivate(setAsideFile(l), data)
}

// takeSetAside returns work that was set aside from the same start, or nil. It
// is only a saving, so whatever is wrong with it, the builder runs again.
func takeSetAside(l *load.Loop, from record.Digest) *built {
	data, err := os.ReadFile(setAsideFile(l))
	if err != nil {
		return nil
	}
	if err := os.Remove(setAsideFile(l)); err != nil {
		return nil
	}
	var b built
	if err := json.Unmarshal(data, &b); err != nil {
		return nil
	}
	if b.From != from {
		return nil
	}
	for _, f := range b.Edits {
		if _, err := l.Repo.Blob(f.New, 0); f.New != "" && err != nil {
			return nil
		}
	}
	return &b
}

func setAsideFile(l *load.Loop) string {
	return filepath.Join(l.Repo.StateDir(), "builds", record.NewFields("loop").Add(string(l.ID)).Digest().Short())
}
