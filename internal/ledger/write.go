package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// locked runs work while no other process of this clone writes a ledger, and then reads the ledger anew.
func (l *Ledger) locked(ctx context.Context, work func() error) error {
	if err := os.MkdirAll(l.repo.StateDir(), 0o777); err != nil {
		return fmt.Errorf("lock the ledger: %w", err)
	}
	lock := flock.New(filepath.Join(l.repo.StateDir(), "ledger.lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("lock the ledger: %w", err)
	}
	return errors.Join(work(), l.load(), lock.Unlock())
}

// write commits an edit of our copy, after that has taken in the remote's. fill may read the ledger.
func (l *Ledger) write(ctx context.Context, message string, fill func(*gitstate.Edit) error) error {
	return l.locked(ctx, func() error {
		tip, err := l.catchUp(ctx)
		if err != nil {
			return err
		}
		if err := l.load(); err != nil {
			return err
		}
		var edit gitstate.Edit
		if err := fill(&edit); err != nil {
			return err
		}
		return l.commit(ctx, tip, &edit, message)
	})
}

// commit moves our copy on from its tip, unless the edit changes nothing.
func (l *Ledger) commit(ctx context.Context, tip gitstate.Commit, edit *gitstate.Edit, message string) error {
	if edit.IsEmpty() {
		return nil
	}
	tree, err := l.repo.WriteTree(ctx, tip.Tree, edit)
	if err != nil {
		return err
	}
	if tree == tip.Tree {
		return nil
	}
	var parents []record.ObjectID
	if tip.ID != "" {
		parents = append(parents, tip.ID)
	}
	c, err := l.repo.WriteCommit(ctx, tree, parents, message+"\n")
	if err != nil {
		return err
	}
	return l.repo.UpdateRef(ctx, l.ours, tip.ID, c.ID, message)
}

// catchUp makes our copy the union of both, and returns its tip.
func (l *Ledger) catchUp(ctx context.Context) (gitstate.Commit, error) {
	ours, theirs, err := l.copies()
	if err != nil {
		return gitstate.Commit{}, err
	}
	tip, err := l.union(ctx, ours, theirs)
	if err != nil {
		return gitstate.Commit{}, err
	}
	if tip.ID == ours.ID {
		return ours, nil
	}
	return tip, l.repo.UpdateRef(ctx, l.ours, ours.ID, tip.ID, "take in the remote's ledger")
}

// union returns a commit that holds both copies: one of them if it holds the other, and else a merge.
//
//	base---T1---T2  theirs
//	    \         \
//	     O1---O2---M      M is theirs, plus what ours (O2) has gained since base
//
// Copies that were begun apart have no base.
func (l *Ledger) union(ctx context.Context, ours, theirs gitstate.Commit) (gitstate.Commit, error) {
	if ours.ID == "" || ours.ID == theirs.ID {
		return theirs, nil
	}
	if theirs.ID == "" {
		return ours, nil
	}
	baseID, err := l.repo.CommonAncestor(ctx, ours.ID, theirs.ID)
	if err != nil {
		return gitstate.Commit{}, err
	}
	switch baseID {
	case theirs.ID:
		return ours, nil
	case ours.ID:
		return theirs, nil
	case "":
		return l.merge(ctx, gitstate.Commit{}, ours, theirs)
	}
	base, err := l.repo.Commit(baseID)
	if err != nil {
		return gitstate.Commit{}, err
	}
	return l.merge(ctx, base, ours, theirs)
}

// merge cannot conflict. Only a journal is ever rewritten, and its lines are a set.
func (l *Ledger) merge(ctx context.Context, base, ours, theirs gitstate.Commit) (gitstate.Commit, error) {
	gained, err := l.repo.Diff(base.Tree, ours.Tree)
	if err != nil {
		return gitstate.Commit{}, err
	}
	var edit gitstate.Edit
	for _, f := range gained {
		switch {
		case strings.HasPrefix(f.Path, record.DirJournals+"/"):
			lines, err := l.readJournal(f.Path, theirs, ours)
			if err != nil {
				return gitstate.Commit{}, err
			}
			edit.Put("", record.Files{f.Path: lines})
		case f.New != "":
			edit.Set(f.Path, gitstate.Entry{Mode: f.NewMode, ID: f.New})
		}
	}
	tree, err := l.repo.WriteTree(ctx, theirs.Tree, &edit)
	if err != nil {
		return gitstate.Commit{}, err
	}
	return l.repo.WriteCommit(ctx, tree, []record.ObjectID{theirs.ID, ours.ID}, "pdca: merge the ledger\n")
}
