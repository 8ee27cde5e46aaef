package workspace

import (
	"bytes"
	"encoding/gob"
	"errors"
	"os"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// stateFile, in a slot's store, is absent while the slot is being changed. So one that a kill cut short starts again.
const stateFile = "state"

// state is what we last put in a worktree.
type state struct {
	// Checkouts has each one before its submodules.
	Checkouts []checkout
	// Setup identifies what setup ran on, and is empty if it has yet to run. Made lists the files that it left.
	Setup record.Digest
	Made  inventory
}

func (s *state) checkoutAt(path string) (checkout, bool) {
	i := slices.IndexFunc(s.Checkouts, func(c checkout) bool { return c.Path == path })
	if i < 0 {
		return checkout{Path: path}, false
	}
	return s.Checkouts[i], true
}

// takeState reads the state and removes its file.
func (w *Worktree) takeState() error {
	data, err := os.ReadFile(w.inStore(stateFile))
	if err != nil {
		return err
	}
	return errors.Join(gob.NewDecoder(bytes.NewReader(data)).Decode(&w.state), os.Remove(w.inStore(stateFile)))
}

func (w *Worktree) saveState() error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(w.state); err != nil {
		return err
	}
	return atomicfile.WritePrivate(w.inStore(stateFile), data.Bytes())
}
