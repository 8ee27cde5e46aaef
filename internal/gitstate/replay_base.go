package gitstate

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay"
)

// ReplayBase returns a commit as the base of a replay. It reads nothing until it is asked.
func (r *Repo) ReplayBase(ctx context.Context, base Commit) replay.Base {
	return replayBase{ctx: ctx, repo: r, commit: base}
}

type replayBase struct {
	ctx    context.Context
	repo   *Repo
	commit Commit
}

func (b replayBase) File(path string) (replay.Entry, error) {
	entry, err := b.repo.Lookup(b.commit.Tree, path)
	if err != nil {
		return replay.Entry{}, fmt.Errorf("look for %s in %s: %w", path, b.commit.ID.Short(), err)
	}
	if entry.IsTree() {
		return replay.Entry{}, nil
	}
	return replay.Entry(entry), nil
}

func (b replayBase) Blob(id record.ObjectID, limit int) ([]byte, bool, error) {
	return b.repo.FindBlob(id, limit)
}

// SinceRemoval compares the base with the parent of the commit that removed the path.
//
//	A---B---C---D  base      C removes the path: the answer is from B to D.
func (b replayBase) SinceRemoval(path string) (record.Change, error) {
	ids, err := b.repo.Git.Lines(b.ctx, "rev-list", "--first-parent", "--max-count=1", string(b.commit.ID), "--", path)
	if err != nil {
		return nil, fmt.Errorf("find the commit that removed %s: %w", path, err)
	}
	if len(ids) == 0 {
		return nil, nil
	}
	removal, err := b.repo.Commit(record.ObjectID(ids[0]))
	if err != nil {
		return nil, err
	}
	if len(removal.Parents) == 0 {
		return nil, nil
	}
	last, err := b.repo.Commit(removal.Parents[0])
	if err != nil {
		return nil, err
	}
	return b.repo.Diff(last.Tree, b.commit.Tree)
}
