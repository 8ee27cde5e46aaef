package workspace

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// NeedsSetup reports whether `[worktree] setup` has yet to run here. If so, nothing is left of an earlier run.
func (w *Worktree) NeedsSetup() bool { return w.Declared.Setup != "" && w.state.Setup == "" }

// KeepSetup notes that setup has succeeded. Later users of the worktree get the files that it made,
// for as long as they and its inputs stay the same.
func (w *Worktree) KeepSetup(ctx context.Context) error {
	made := inventory{}
	err := w.eachUntracked(ctx, func(file string) error { return w.leftovers().list(file, made) })
	if err != nil {
		return fmt.Errorf("list what [worktree] setup made: %w", err)
	}
	for _, file := range w.copied {
		delete(made, file) // Each user gets a new copy.
	}
	w.state.Setup, w.state.Made = w.setupKey, made
	return w.saveState()
}

// settleSetup removes what setup made, unless it still holds now that the paths in changed have changed.
func (w *Worktree) settleSetup(ctx context.Context, changed []string) error {
	key, anyFile, err := w.identifySetup()
	if err != nil {
		return err
	}
	outdates := func(file string) bool {
		_, overwritten := w.state.Made[file]
		return overwritten || anyFile && !record.IsAnyRecord(w.RecordRoot, file)
	}
	w.setupKey = key
	if key == w.state.Setup && !slices.ContainsFunc(changed, outdates) {
		return nil
	}
	hasFiles := len(w.state.Made) > 0
	w.state.Setup, w.state.Made = "", nil
	if !hasFiles {
		return nil
	}
	return w.eachUntracked(ctx, func(file string) error {
		_, err := w.leftovers().sweep(file, nil)
		return err
	})
}

// identifySetup digests all that setup's result depends on. With anyFile, no declared input is in
// the commit, and it depends on every file too.
func (w *Worktree) identifySetup() (key record.Digest, anyFile bool, err error) {
	commit, err := w.repo.Commit(w.Commit)
	if err != nil {
		return "", false, err
	}
	// As for a gate, a script that the command names counts among the inputs.
	asGate := config.Gate{ID: "setup", Cmd: w.Declared.Setup, Inputs: w.Declared.Inputs}
	inputs, err := w.repo.InputsDigest(commit.Tree, record.Scope{}, asGate)
	if err != nil {
		return "", false, err
	}
	fields := record.NewFields("setup").Add(w.Declared.Setup, string(inputs)).Add(w.Declared.Keep...)
	for _, file := range w.copied {
		digest, err := digestContent(w.repo.Path(file))
		if err != nil {
			return "", false, fmt.Errorf("read %s for [worktree] copy: %w", file, err)
		}
		fields = fields.Add(file, digest)
	}
	return fields.Digest(), inputs == "", nil
}
