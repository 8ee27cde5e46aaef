// Package salvage sees to it that what a builder does in a workspace is never lost. However its
// call ends, the work becomes a commit under a ref of its own, and the next call starts from it.
//
//	tip---start---work      the ref names work; start is there only if the set-up left files
//
// While a builder works, a note in the git directory names its workspace. So if the driver
// is killed, whoever next wants that workspace, or that work, keeps the work first.
package salvage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/gitstate/objects"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Ref names the work of one attempt. No push takes it along, and git gc respects it.
type Ref string

// RefOf returns where the work of a loop's attempt is kept.
func RefOf(id record.LoopID, attempt int) Ref {
	return Ref("refs/pdca/work/" + id.Branch() + "/" + strconv.Itoa(attempt))
}

// Exists reports whether any work is kept under the ref.
func (ref Ref) Exists(repo *gitstate.Repo) bool {
	_, err := repo.Resolve(string(ref))
	return err == nil
}

// Drop forgets work that has been committed.
func (ref Ref) Drop(ctx context.Context, repo *gitstate.Repo) error {
	return repo.Git.Write(ctx, nil, "update-ref", "-d", string(ref))
}

// set moves the ref. Its reflog has the work of earlier calls, in case a later one undid it.
func (ref Ref) set(ctx context.Context, repo *gitstate.Repo, to record.ObjectID) error {
	return repo.Git.Write(ctx, nil, "update-ref", "--create-reflog", "-m", "keep work", string(ref), string(to))
}

// Site is where a builder works. It is all that another process needs to keep the work.
type Site struct {
	Ref Ref
	// Dir is the workspace, and Index an index file that knows its files as they were checked out.
	Dir, Index string
	// Copied lists the files in Dir that came from the user's checkout. They are never work.
	Copied []string
	// Commit is what was checked out.
	Commit record.ObjectID
	// Start is the tree of the files before any builder touched them. Begin fills it in if it is empty.
	Start record.ObjectID
	// Checkout is the user's own, and Copy selects the files there that hold secrets.
	Checkout string
	Copy     []string
}

// Work is what a builder has done.
type Work struct {
	// Edits lead from the site's Start to what the builder left, with each of the Leaks masked.
	Edits record.Change
	// Submodules names those with edits or commits that only the workspace has.
	// Edits has them as plain directories.
	Submodules []string
	Leaks      []Leak
}

// Keep stores what the workspace holds under the site's ref. After that, the workspace may be reused.
func (s *Site) Keep(ctx context.Context, repo *gitstate.Repo) (Work, error) {
	work, err := s.collect(ctx, repo)
	if err == nil && len(work.Edits) > 0 {
		err = s.commit(ctx, repo, work.Edits)
	}
	if err != nil {
		return Work{}, fmt.Errorf("keep the builder's work in %s: %w; "+
			"mend that, or copy what you need and delete the directory", s.Dir, err)
	}
	return work, removeNote(repo, s.Dir)
}

func (s *Site) collect(ctx context.Context, repo *gitstate.Repo) (work Work, err error) {
	index, err := s.openIndex(repo)
	if err != nil {
		return work, err
	}
	defer index.close()
	end, err := index.snapshot(ctx)
	if err != nil {
		return work, err
	}
	work.Edits, err = repo.Diff(s.Start, end)
	if err != nil {
		return work, err
	}
	work.Edits = slices.DeleteFunc(work.Edits, func(f record.FileChange) bool {
		return slices.Contains(s.Copied, f.Path)
	})
	work.Edits, err = index.withoutUntouched(ctx, work.Edits)
	if err != nil {
		return work, err
	}
	for _, dir := range index.editedSubmodules {
		if slices.ContainsFunc(work.Edits, func(f record.FileChange) bool { return isBelow(f.Path, dir) }) {
			work.Submodules = append(work.Submodules, dir)
		}
	}
	work.Leaks, err = s.maskSecrets(ctx, repo, work.Edits)
	return work, err
}

// commit points the ref at a commit whose own diff is the edits.
func (s *Site) commit(ctx context.Context, repo *gitstate.Repo, edits record.Change) error {
	var edit gitstate.Edit
	edit.Apply(edits)
	tree, err := repo.WriteTree(ctx, s.Start, &edit)
	if err != nil {
		return err
	}
	parent, err := repo.Commit(s.Commit)
	if err != nil {
		return err
	}
	scratch := objects.Scratch{At: time.Now()}
	var startErr error
	if parent.Tree != s.Start {
		parent, startErr = scratch.Add("What the set-up left", s.Start, parent.ID)
	}
	kept, keptErr := scratch.Add("A builder's uncommitted work", tree, parent.ID)
	if err := errors.Join(startErr, keptErr); err != nil {
		return err
	}
	if err := scratch.Write(ctx, repo.Git); err != nil {
		return err
	}
	return s.Ref.set(ctx, repo, kept.ID)
}
