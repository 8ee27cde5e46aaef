package gating

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/hunk"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

// lab gives the untested-hunks gate its worktrees. Each lane has a pool of its
// own, so nothing that was built with a hunk undone reaches another gate.
type lab struct {
	loop        *load.Loop
	fromNothing bool

	mu sync.Mutex // Guards the maps, and the writing of objects.
	// used holds the lanes that this run has had. What it left there may be kept even with fromNothing.
	used map[int]bool
	lent map[string]*workspace.Worktree
}

func newLab(l *load.Loop, fromNothing bool) *lab {
	return &lab{loop: l, fromNothing: fromNothing, used: map[int]bool{}, lent: map[string]*workspace.Worktree{}}
}

// Blob reads a blob of the repository.
func (l *lab) Blob(id record.ObjectID, limit int) ([]byte, error) { return l.loop.Repo.Blob(id, limit) }

// With lends a worktree that holds the judged commit but for these files.
func (l *lab) With(ctx context.Context, lane int, files []hunk.Undone, use func(dir string) error) (err error) {
	req, err := l.request(ctx, lane, files)
	if err != nil {
		return fmt.Errorf("commit the head with hunks undone: %w", err)
	}
	tree, err := workspace.Take(ctx, l.loop.Repo, req)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, tree.Release()) }()
	if tree.NeedsSetup() {
		if err := setUp(ctx, l.loop.Project, tree); err != nil {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if len(files) == 0 {
				return err
			}
			// Rewriting a lock file, to suit an undone manifest, counts as failing too.
			return errors.Join(gates.ErrSetup, err)
		}
	}
	l.mu.Lock()
	l.lent[tree.Top] = tree
	l.mu.Unlock()
	return use(tree.Top)
}

// worktreeAt returns the worktree that was lent in a directory, or nil.
func (l *lab) worktreeAt(dir string) *workspace.Worktree {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lent[dir]
}

func (l *lab) request(ctx context.Context, lane int, files []hunk.Undone) (workspace.Request, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var edit gitstate.Edit
	for _, f := range files {
		if f.Mode != "" && f.Blob == "" {
			edit.Put("", record.Files{f.Path: append([]byte{}, f.Text...)}) // To Put, nil is a removal.
			f.Blob = gitstate.BlobID(f.Text)
		}
		edit.Apply(record.Change{{Path: f.Path, NewMode: f.Mode, New: f.Blob}})
	}
	tip := l.loop.Branch.Tip
	tree, err := l.loop.Repo.WriteTree(ctx, tip.Tree, &edit)
	if err != nil {
		return workspace.Request{}, err
	}
	commit, err := l.loop.Repo.WriteScratchCommit(ctx, tree, tip.ID)
	if err != nil {
		return workspace.Request{}, err
	}
	req := request(l.loop.Project, workspace.Pool(fmt.Sprint("hunks", lane+1)), commit.ID)
	req.FromNothing = l.fromNothing && !l.used[lane]
	l.used[lane] = true
	return req, nil
}
