package salvage

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Earlier is what became of the work of earlier calls. It is zero if there was none.
type Earlier struct {
	// Ref holds the work.
	Ref Ref
	// Patch is the work, if it conflicts with what has been committed since. Otherwise the workspace holds it.
	Patch string
}

// Begin readies a clean workspace for a builder. It brings back the work that is kept under the
// site's ref, less the paths that skip selects, and leaves the note. Keep must follow.
func (s *Site) Begin(ctx context.Context, repo *gitstate.Repo, skip func(file string) bool) (Earlier, error) {
	if err := rescueRef(ctx, repo, s.Ref); err != nil {
		return Earlier{}, err
	}
	if s.Start == "" {
		if err := s.takeStart(ctx, repo); err != nil {
			return Earlier{}, fmt.Errorf("store what the set-up left: %w", err)
		}
	}
	earlier, err := s.resume(ctx, repo, skip)
	if err != nil {
		return Earlier{}, fmt.Errorf("bring back the builder's work: %w; to start afresh, run git update-ref -d %s",
			err, s.Ref)
	}
	return earlier, s.writeNote(repo)
}

func (s *Site) takeStart(ctx context.Context, repo *gitstate.Repo) error {
	index, err := s.openIndex(repo)
	if err != nil {
		return err
	}
	defer index.close()
	s.Start, err = index.snapshot(ctx)
	return err
}

func (s *Site) resume(ctx context.Context, repo *gitstate.Repo, skip func(string) bool) (Earlier, error) {
	kept, err := repo.Resolve(string(s.Ref))
	if errors.Is(err, gitstate.ErrNotFound) {
		return Earlier{}, nil
	}
	if err != nil {
		return Earlier{}, err
	}
	layer, err := layerOf(ctx, repo, kept, skip)
	if err != nil {
		return Earlier{}, err
	}
	if layer.From == layer.To {
		return Earlier{}, nil
	}
	tree, err := repo.Overlay(ctx, gitstate.Commit{ID: s.Commit, Tree: s.Start}, layer)
	if _, conflicts := errors.AsType[*gitstate.ConflictError](err); conflicts {
		return s.putAside(ctx, repo, kept, layer)
	}
	if err != nil {
		return Earlier{}, err
	}
	index, err := s.openIndex(repo)
	if err != nil {
		return Earlier{}, err
	}
	defer index.close()
	return Earlier{Ref: s.Ref}, index.checkOut(ctx, tree)
}

// layerOf returns what a commit changes, less the paths that skip selects.
func layerOf(
	ctx context.Context, repo *gitstate.Repo, c gitstate.Commit, skip func(string) bool,
) (gitstate.Layer, error) {
	if len(c.Parents) == 0 {
		return gitstate.Layer{}, errors.New("its commit has no parent")
	}
	parent, err := repo.Commit(c.Parents[0])
	if err != nil {
		return gitstate.Layer{}, err
	}
	change, err := repo.Diff(parent.Tree, c.Tree)
	if err != nil {
		return gitstate.Layer{}, err
	}
	var edit gitstate.Edit
	edit.Apply(slices.DeleteFunc(change, func(f record.FileChange) bool { return skip(f.Path) }))
	tree, err := repo.WriteTree(ctx, parent.Tree, &edit)
	return gitstate.Layer{From: parent.Tree, To: tree}, err
}

// putAside gives work that no longer applies a ref of its own, which the next call's work will not replace.
func (s *Site) putAside(
	ctx context.Context, repo *gitstate.Repo, kept gitstate.Commit, layer gitstate.Layer,
) (Earlier, error) {
	aside := s.Ref + Ref("-"+kept.ID.Short())
	if err := aside.set(ctx, repo, kept.ID); err != nil {
		return Earlier{}, err
	}
	patch, err := repo.Git.Output(ctx,
		"-c", "core.bigFileThreshold=256k", "diff-tree", "--patch", string(layer.From), string(layer.To))
	return Earlier{Ref: aside, Patch: patch}, err
}
