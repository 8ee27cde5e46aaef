package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// renewalLead is how long before a token expires that the vendors renew it.
	renewalLead = 5 * time.Minute
	// loginPoll is how often logins are brought in step, and how often a call asks for its turn.
	loginPoll = 200 * time.Millisecond
)

// logins are what one call has borrowed of the user's.
//
// A refresh token works once, and an agent that sends a spent one logs itself out. So a call that may
// have to renew takes a turn, and a renewal reaches the user's file and every other call at once:
//
//	call 1   takes the turn ── renews ──┬─ works ──────────
//	user's file   old ──────────────────┴─ new ─┬──────────
//	call 2   waits for the turn ────────────────┴─ works ──
type logins struct {
	loans []*loan
	// turn is held from before the agent starts until it has renewed, or shown that it need not.
	turn *flock.Flock
	// served is set once the agent's service has answered it. By then it has renewed,
	// or it does not use this login, as when the environment has a key.
	served atomic.Bool

	stopWatching context.CancelFunc
	watching     sync.WaitGroup
}

// borrow copies the logins that the user has for a call of that length, and keeps them in step until giveBack.
func (l *logins) borrow(ctx context.Context, vendor record.Runner, wanted []agent.Login, length time.Duration) error {
	for _, login := range wanted {
		lent, err := openLoan(login)
		if err != nil {
			return err
		}
		if lent != nil {
			l.loans = append(l.loans, lent)
		}
	}
	if len(l.loans) == 0 {
		return nil
	}
	if err := l.awaitTurn(ctx, vendor, length); err != nil {
		return err
	}
	// An agent that is being stopped may still renew, so only giveBack ends this.
	ctx, l.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	l.watching.Go(func() {
		for pause(ctx, loginPoll) == nil {
			served := l.served.Load() // A renewal that came before this is then seen by sync.
			_ = l.sync()              // giveBack reports an error that lasts.
			if served {
				l.endTurn()
			}
		}
	})
	return nil
}

// awaitTurn returns when the logins will outlast the call, or when it is this call's turn to renew them.
func (l *logins) awaitTurn(ctx context.Context, vendor record.Runner, length time.Duration) error {
	due := func(lent *loan) bool { return lent.expiresBy(time.Now().Add(length + renewalLead)) }
	if !slices.ContainsFunc(l.loans, due) {
		return nil
	}
	turn, err := takeTurn(ctx, vendor)
	if err != nil {
		return fmt.Errorf("wait for another call to renew it: %w", err)
	}
	l.turn = turn
	if err := l.sync(); err != nil {
		return err
	}
	for _, lent := range l.loans {
		// Renewing now, and not at some moment of the call, keeps the turn short.
		if l.turn.Locked() && due(lent) && lent.Hasten != nil {
			if err := lent.give(lent.Hasten(lent.users)); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeTurn locks a vendor's login against the user's other calls, in any repository.
func takeTurn(ctx context.Context, vendor record.Runner) (*flock.Flock, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(cache, "git-pdca")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	turn := flock.New(filepath.Join(dir, string(vendor)+"-login.lock"))
	_, err = turn.TryLockContext(ctx, loginPoll)
	return turn, err
}

// sync brings every loan in step, and ends the turn if one was renewed.
func (l *logins) sync() error {
	var errs []error
	for _, lent := range l.loans {
		renewed, err := lent.sync()
		if renewed {
			l.endTurn()
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (l *logins) endTurn() {
	if l.turn != nil {
		_ = l.turn.Unlock() // At worst the lock ends with this process.
	}
}

// giveBack ends the loans. It is called however far borrow got.
func (l *logins) giveBack() error {
	if l.stopWatching != nil {
		l.stopWatching()
		l.watching.Wait()
	}
	err := l.sync()
	l.endTurn()
	for _, lent := range l.loans {
		err = errors.Join(err, lent.dir.Close())
	}
	return err
}
