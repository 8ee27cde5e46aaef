package gitstate

import (
	"context"
	"fmt"
	"slices"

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

// maxVersions bounds how far back Versions looks.
const maxVersions = 256

// Versions returns the blobs that a file has been in a commit's history, newest first.
func (r *Repo) Versions(ctx context.Context, tip record.ObjectID, file string) ([]record.ObjectID, error) {
	ids, err := r.Git.Lines(ctx, "rev-list", fmt.Sprint("--max-count=", maxVersions), string(tip), "--", file)
	if err != nil {
		return nil, fmt.Errorf("list the commits that changed %s: %w", file, err)
	}
	commits, err := r.Commits(objectIDs(ids))
	if err != nil {
		return nil, err
	}
	var versions []record.ObjectID
	for _, c := range commits {
		entry, err := r.ReplayBase(ctx, c).File(file)
		if err != nil {
			return nil, err
		}
		if entry.ID != "" && !slices.Contains(versions, entry.ID) {
			versions = append(versions, entry.ID)
		}
	}
	return versions, nil
}
