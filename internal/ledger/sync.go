package ledger

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// maxPushes bounds a Sync. Each round has a winner, so this many writers at once all get through.
	maxPushes = 100
	// maxRefusals bounds the pushes that fail although nobody else got in.
	maxRefusals = 3
)

// Refspec fetches the remote's copy. As a pattern, it is no error while there is none.
func (l *Ledger) Refspec() string {
	return "+" + gitstate.Heads + record.LedgerBranch + "*:" + l.theirs + "*"
}

// Fetch reads the remote's copy anew.
func (l *Ledger) Fetch(ctx context.Context) error {
	return l.locked(ctx, func() error { return l.fetch(ctx) })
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
	return l.locked(ctx, func() error { return l.push(ctx) })
}

func (l *Ledger) push(ctx context.Context) error {
	// refusals counts the failed pushes by where the remote's copy stood.
	refusals := map[record.ObjectID]int{}
	for try := 0; ; try++ {
		theirs, err := l.tip(l.theirs)
		if err != nil {
			return err
		}
		ours, err := l.catchUp(ctx)
		if err != nil {
			return err
		}
		if ours.ID == theirs.ID {
			return nil
		}
		refused := l.repo.PushRecords(ctx, l.remote, ours.ID, record.LedgerBranch)
		if refused == nil {
			return l.repo.Git.Write(ctx, nil, "update-ref", l.theirs, string(ours.ID))
		}
		refusals[theirs.ID]++
		if try == maxPushes || refusals[theirs.ID] == maxRefusals {
			return explainRefusal(refused)
		}
		// Writers that wait alike would meet again.
		time.Sleep(rand.N(50 * time.Millisecond << min(try, 5)))
		if err := l.fetch(ctx); err != nil {
			return err
		}
	}
}
