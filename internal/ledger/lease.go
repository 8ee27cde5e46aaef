package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// claims holds, on origin, a ref for each loop that some clone is driving.
const claims = "refs/pdca/claims/"

// ErrLeased means that another clone is driving the loop.
var ErrLeased = errors.New("another clone is working on it")

// Lease is one clone's sole right to drive a loop. Every change of it is a
// compare-and-swap of a ref on origin.
type Lease struct {
	repo       *gitstate.Repo
	ref, owner string
	lasts      time.Duration
	// held is what we last put there.
	held record.ObjectID
}

// CloneID returns a name that this clone keeps, and that a copy of it does not have.
func CloneID(r *gitstate.Repo) (string, error) {
	file := filepath.Join(r.StateDir(), "clone-id")
	id, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		id = []byte(rand.Text())
		err = atomicfile.WritePrivate(file, id)
	}
	host, _ := os.Hostname() // The random part is enough for all but copies.
	return record.NewFields("clone").Add(string(id), host, r.CommonDir).Digest().Short(), err
}

// TakeLease takes a loop that is free, is already the owner's, or whose claim has
// run out. Otherwise it returns ErrLeased. It lasts until a Renew is overdue.
func TakeLease(ctx context.Context, r *gitstate.Repo, id record.LoopID, owner string, lasts time.Duration) (*Lease, error) {
	c := &Lease{repo: r, ref: claims + id.Flat(), owner: owner, lasts: lasts}
	var refused error
	for range maxRefusals {
		if refused = c.Renew(ctx); refused == nil {
			return c, nil
		}
		refs, err := r.RemoteRefs(ctx, gitstate.OriginName, c.ref)
		if err != nil {
			return nil, err
		}
		// One that is released in the meantime cannot be fetched, and the next try finds it free.
		if c.held = refs[c.ref]; c.held == "" || r.Fetch(ctx, gitstate.OriginName, c.ref) != nil {
			c.held = ""
			continue
		}
		theirs, err := r.Resolve(string(c.held))
		if errors.Is(err, gitstate.ErrNotFound) {
			return nil, ErrLeased // It was renewed in the meantime.
		} else if err != nil {
			return nil, err
		}
		var (
			by    string
			until int64
		)
		if _, err := fmt.Sscanf(theirs.Message, "%s until %d", &by, &until); err == nil && by != owner && time.Now().UnixMilli() < until {
			return nil, ErrLeased
		}
	}
	return nil, fmt.Errorf("claim %s on %s: %w", id, gitstate.OriginName, refused)
}

// Renew makes the claim last longer. It fails if another clone has taken it over.
func (c *Lease) Renew(ctx context.Context) error {
	message := fmt.Sprintf("%s until %d\n", c.owner, time.Now().Add(c.lasts).UnixMilli())
	next, err := c.repo.WriteCommit(ctx, gitstate.EmptyTree, nil, message)
	if err != nil {
		return err
	}
	if err = c.push(ctx, []string{"--no-verify"}, string(next.ID)+":"+c.ref); err == nil {
		c.held = next.ID
	}
	return err
}

// Release gives the claim up.
func (c *Lease) Release(ctx context.Context) error {
	return c.push(ctx, []string{"--no-verify"}, ":"+c.ref)
}

// Deliver gives the claim up and, in the same atomic push, moves origin's copy
// of a branch from was, which is "" for none, to its Tip. So a clone that has
// lost its claim delivers nothing. The user's hooks run.
func (c *Lease) Deliver(ctx context.Context, b gitstate.Branch, was record.ObjectID) error {
	return c.push(ctx, []string{"--atomic", "--force-with-lease=" + gitstate.Heads + b.Name + ":" + string(was)}, ":"+c.ref, string(b.Tip.ID)+":"+gitstate.Heads+b.Name)
}

func (c *Lease) push(ctx context.Context, flags []string, refspecs ...string) error {
	_, err := c.repo.Git(ctx, slices.Concat(
		[]string{"push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", "--force-with-lease=" + c.ref + ":" + string(c.held)},
		flags, []string{"--", gitstate.OriginName}, refspecs)...)
	return err
}
