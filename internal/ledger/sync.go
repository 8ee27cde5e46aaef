package ledger

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// maxPushes bounds a Sync. Each round has a winner, so this many writers at once all get through.
	maxPushes = 100
	// maxRefusals bounds the pushes that fail although nobody else got in.
	maxRefusals = 3
)

// turn runs work while no other process of this clone writes a ledger.
func (l *Ledger) turn(ctx context.Context, work func() error) error {
	if err := os.MkdirAll(l.repo.StateDir(), 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(l.repo.StateDir(), "ledger.lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("lock the ledger: %w", err)
	}
	return errors.Join(work(), l.load(), lock.Unlock())
}

// write commits an edit of our copy, after that has taken in the remote's.
func (l *Ledger) write(ctx context.Context, message string, fill func(gitstate.Commit, *gitstate.Edit) error) error {
	return l.turn(ctx, func() error {
		tip, err := l.merge(ctx)
		if err != nil {
			return err
		}
		var edit gitstate.Edit
		if err := errors.Join(l.load(), fill(tip, &edit)); err != nil || edit.IsEmpty() {
			return err
		}
		tree, err := l.repo.WriteTree(ctx, tip.Tree, &edit)
		if err != nil || tree == tip.Tree {
			return err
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
	})
}

// merge makes our copy the union of both, and returns its tip.
func (l *Ledger) merge(ctx context.Context) (gitstate.Commit, error) {
	ours, ourErr := l.tip(l.ours)
	theirs, theirErr := l.tip(l.theirs)
	if err := errors.Join(ourErr, theirErr); err != nil || theirs.ID == "" || theirs.ID == ours.ID {
		return ours, err
	}
	merged := theirs
	if ours.ID != "" {
		base, err := l.repo.CommonAncestor(ctx, ours.ID, theirs.ID)
		if err != nil || base == theirs.ID {
			return ours, err
		}
		if base != ours.ID {
			if merged, err = l.union(ctx, base, ours, theirs); err != nil {
				return ours, err
			}
		}
	}
	return merged, l.repo.UpdateRef(ctx, l.ours, ours.ID, merged.ID, "take in the remote's ledger")
}

// union adds to theirs what ours has gained since base, which may be "".
func (l *Ledger) union(ctx context.Context, base record.ObjectID, ours, theirs gitstate.Commit) (gitstate.Commit, error) {
	var (
		since gitstate.Commit
		err   error
		edit  gitstate.Edit
	)
	if base != "" {
		if since, err = l.repo.Commit(base); err != nil {
			return gitstate.Commit{}, err
		}
	}
	gained, err := l.repo.Diff(since.Tree, ours.Tree)
	if err != nil {
		return gitstate.Commit{}, err
	}
	for _, f := range gained {
		if strings.HasPrefix(f.Path, record.DirJournals+"/") {
			theirLines, theirErr := l.journal(theirs.Tree, f.Path)
			ourLines, ourErr := l.journal(ours.Tree, f.Path)
			if err := errors.Join(theirErr, ourErr); err != nil {
				return gitstate.Commit{}, err
			}
			edit.Put("", record.Files{f.Path: unionOfLines(theirLines, ourLines)})
		} else if f.New != "" {
			edit.Set(f.Path, gitstate.Entry{Mode: f.NewMode, ID: f.New})
		}
	}
	tree, err := l.repo.WriteTree(ctx, theirs.Tree, &edit)
	if err != nil {
		return gitstate.Commit{}, err
	}
	return l.repo.WriteCommit(ctx, tree, []record.ObjectID{theirs.ID, ours.ID}, "pdca: merge the ledger\n")
}

// Refspec fetches the remote's copy. As a pattern, it is no error while there is none.
func (l *Ledger) Refspec() string {
	return "+" + gitstate.Heads + record.LedgerBranch + "*:" + l.theirs + "*"
}

// Fetch reads the remote's copy anew.
func (l *Ledger) Fetch(ctx context.Context) error {
	return l.turn(ctx, func() error { return l.fetch(ctx) })
}

func (l *Ledger) fetch(ctx context.Context) error {
	return l.repo.FetchPruning(ctx, l.remote, l.Refspec())
}

// Sync makes both copies their union.
func (l *Ledger) Sync(ctx context.Context) error {
	if err := l.Fetch(ctx); err != nil {
		return err
	}
	return l.Push(ctx)
}

// Push is Sync for a ledger that has just been fetched. It never forces: when
// another writer gets in first, it takes their work in and tries again.
func (l *Ledger) Push(ctx context.Context) error {
	return l.turn(ctx, func() error {
		var seen gitstate.Commit
		for try, refusals := 0, 0; ; try++ {
			theirs, err := l.tip(l.theirs)
			if err != nil {
				return err
			}
			ours, err := l.merge(ctx)
			if err != nil || ours.ID == theirs.ID {
				return err
			}
			refused := l.repo.PushRecords(ctx, l.remote, ours.ID, record.LedgerBranch)
			if refused == nil {
				return l.repo.GitWrite(ctx, nil, "update-ref", l.theirs, string(ours.ID))
			}
			if refusals++; theirs.ID != seen.ID {
				seen, refusals = theirs, 1
			}
			if try == maxPushes || refusals == maxRefusals {
				return fmt.Errorf("push %s: %w", record.LedgerBranch, refused)
			}
			// Writers that wait alike would meet again.
			time.Sleep(rand.N(50 * time.Millisecond << min(try, 5)))
			if err := l.fetch(ctx); err != nil {
				return err
			}
		}
	})
}
