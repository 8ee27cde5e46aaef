package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// leaseRefs holds, on origin, a ref for each loop that some clone is driving. Users know a lease as a claim.
const leaseRefs = "refs/pdca/claims/"

// leaseMessage is the message of a lease's commit: its owner, and when it runs out, in Unix milliseconds.
const leaseMessage = "%s until %d"

// ErrLeased means that another clone is driving the loop.
var ErrLeased = errors.New("another clone is working on it")

// Lease is one clone's sole right to drive a loop. Every change of it is a compare-and-swap of a ref on origin.
type Lease struct {
	repo       *gitstate.Repo
	ref, owner string
	lasts      time.Duration
	// seen is what we believe the ref to be. A push succeeds only if we are right.
	seen record.ObjectID
}

// CloneID returns a name that this clone keeps, and that a copy of it does not have.
func CloneID(r *gitstate.Repo) (string, error) {
	file := filepath.Join(r.StateDir(), "clone-id")
	id, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		id = []byte(rand.Text())
		err = atomicfile.WritePrivate(file, id)
	}
	if err != nil {
		return "", fmt.Errorf("name this clone: %w", err)
	}
	host, _ := os.Hostname() // The random part is enough for all but copies.
	return record.NewFields("clone").Add(string(id), host, r.CommonDir).Digest().Short(), nil
}

// TakeLease takes a loop that is free, is already the owner's, or whose lease has
// run out. Otherwise it returns ErrLeased. The lease lasts until a Renew is overdue.
func TakeLease(
	ctx context.Context, r *gitstate.Repo, id record.LoopID, owner string, lasts time.Duration,
) (*Lease, error) {
	l := &Lease{repo: r, ref: leaseRefs + id.Flat(), owner: owner, lasts: lasts}
	var refused error
	for range maxRefusals {
		refused = l.Renew(ctx)
		if refused == nil {
			return l, nil
		}
		replaceable, err := l.findReplaceable(ctx)
		if err != nil {
			return nil, err
		}
		l.seen = replaceable
	}
	return nil, fmt.Errorf("claim %s on %s: %w", id.Short(), gitstate.OriginName, refused)
}

// findReplaceable returns what origin's ref is now, or "" if the loop is free.
// It returns ErrLeased if that is another clone's lease and still runs.
func (l *Lease) findReplaceable(ctx context.Context) (record.ObjectID, error) {
	refs, err := l.repo.RemoteRefs(ctx, gitstate.OriginName, l.ref)
	if err != nil {
		return "", err
	}
	current := refs[l.ref]
	// One that is released in the meantime cannot be fetched, and the next try finds it free.
	fetched := current != "" && l.repo.Fetch(ctx, gitstate.OriginName, l.ref) == nil
	if !fetched {
		return "", nil
	}
	c, err := l.repo.Resolve(string(current))
	if errors.Is(err, gitstate.ErrNotFound) {
		return "", ErrLeased // It was renewed in the meantime.
	}
	if err != nil {
		return "", err
	}
	var (
		owner string
		until int64
	)
	_, _ = fmt.Sscanf(c.Message, leaseMessage, &owner, &until) // One that cannot be read has run out.
	if owner != l.owner && time.Now().UnixMilli() < until {
		return "", ErrLeased
	}
	return current, nil
}

// Renew makes the lease last longer. It fails if another clone has taken it over.
func (l *Lease) Renew(ctx context.Context) error {
	message := fmt.Sprintf(leaseMessage+"\n", l.owner, time.Now().Add(l.lasts).UnixMilli())
	next, err := l.repo.WriteCommit(ctx, gitstate.EmptyTree, nil, message)
	if err != nil {
		return err
	}
	if err := l.push(ctx, []string{"--no-verify"}, string(next.ID)+":"+l.ref); err != nil {
		return err
	}
	l.seen = next.ID
	return nil
}

// Release gives the lease up.
func (l *Lease) Release(ctx context.Context) error {
	return l.push(ctx, []string{"--no-verify"}, ":"+l.ref)
}

// Deliver gives the lease up and, in the same atomic push, moves origin's copy
// of a branch from was, which is "" for none, to its Tip. So a clone that has
// lost its lease delivers nothing. The user's hooks run.
func (l *Lease) Deliver(ctx context.Context, b gitstate.Branch, was record.ObjectID) error {
	branch := gitstate.Heads + b.Name
	return l.push(ctx, []string{"--atomic", gitstate.OnlyIfAt(branch, was)}, ":"+l.ref, string(b.Tip.ID)+":"+branch)
}

func (l *Lease) push(ctx context.Context, flags []string, refspecs ...string) error {
	flags = append(flags, "--no-recurse-submodules", gitstate.OnlyIfAt(l.ref, l.seen))
	return l.repo.Push(ctx, flags, gitstate.OriginName, refspecs...)
}
