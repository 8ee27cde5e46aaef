package gitstate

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

	"github.com/git-pdca/gh-pdca/internal/record"
)

// claims holds, on origin, a ref for each loop that some clone is driving.
const claims = "refs/pdca/claims/"

// ErrClaimed means that another clone is driving the loop.
var ErrClaimed = errors.New("another clone is working on it")

// Claim is one clone's sole right to drive a loop. Every change of it is a
// compare-and-swap of a ref on origin.
type Claim struct {
	repo       *Repo
	ref, owner string
	lasts      time.Duration
	// held is what we last put there.
	held record.ObjectID
}

// CloneID returns a name that this clone keeps, and that a copy of it does not have.
func (r *Repo) CloneID() (string, error) {
	file := filepath.Join(r.StateDir(), "clone-id")
	id, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		id = []byte(rand.Text())
		err = WriteState(file, id)
	}
	host, _ := os.Hostname() // The random part is enough for all but copies.
	return record.NewFields("clone").Add(string(id), host, r.CommonDir).Digest().Short(), err
}

// Claim takes a loop that is free, is already the owner's, or whose claim has
// run out. Otherwise it returns ErrClaimed. It lasts until a Renew is overdue.
func (r *Repo) Claim(ctx context.Context, id record.LoopID, owner string, lasts time.Duration) (*Claim, error) {
	c := &Claim{repo: r, ref: claims + id.Flat(), owner: owner, lasts: lasts}
	var refused error
	for range maxRefusals {
		if refused = c.Renew(ctx); refused == nil {
			return c, nil
		}
		refs, err := r.RemoteRefs(ctx, OriginName, c.ref)
		if err != nil {
			return nil, err
		}
		// One that is released in the meantime cannot be fetched, and the next try finds it free.
		if c.held = refs[c.ref]; c.held == "" || r.Fetch(ctx, OriginName, c.ref) != nil {
			c.held = ""
			continue
		}
		theirs, err := r.Resolve(string(c.held))
		if errors.Is(err, ErrNotFound) {
			return nil, ErrClaimed // It was renewed in the meantime.
		} else if err != nil {
			return nil, err
		}
		var (
			by    string
			until int64
		)
		if _, err := fmt.Sscanf(theirs.Message, "%s until %d", &by, &until); err == nil && by != owner && time.Now().UnixMilli() < until {
			return nil, ErrClaimed
		}
	}
	return nil, fmt.Errorf("claim %s on %s: %w", id, OriginName, refused)
}

// Renew makes the claim last longer. It fails if another clone has taken it over.
func (c *Claim) Renew(ctx context.Context) error {
	message := fmt.Sprintf("%s until %d\n", c.owner, time.Now().Add(c.lasts).UnixMilli())
	next, err := c.repo.WriteCommit(ctx, emptyTree, nil, message)
	if err != nil {
		return err
	}
	if err = c.push(ctx, []string{"--no-verify"}, string(next.ID)+":"+c.ref); err == nil {
		c.held = next.ID
	}
	return err
}

// Release gives the claim up.
func (c *Claim) Release(ctx context.Context) error {
	return c.push(ctx, []string{"--no-verify"}, ":"+c.ref)
}

// Deliver gives the claim up and, in the same atomic push, moves origin's copy
// of a branch from was, which is "" for none, to its Tip. So a clone that has
// lost its claim delivers nothing. The user's hooks run.
func (c *Claim) Deliver(ctx context.Context, b Branch, was record.ObjectID) error {
	return c.push(ctx, []string{"--atomic", "--force-with-lease=" + Heads + b.Name + ":" + string(was)}, ":"+c.ref, string(b.Tip.ID)+":"+Heads+b.Name)
}

func (c *Claim) push(ctx context.Context, flags []string, refspecs ...string) error {
	_, err := c.repo.git(ctx, slices.Concat(
		[]string{"push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", "--force-with-lease=" + c.ref + ":" + string(c.held)},
		flags, []string{"--", OriginName}, refspecs)...)
	return err
}

// FetchBranches brings origin's copy of the branches with some prefixes up to
// date. Unlike a name, a prefix that origin lacks is no error.
func (r *Repo) FetchBranches(ctx context.Context, prefixes ...string) error {
	refspecs := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		refspecs[i] = "+" + Heads + prefix + "*:" + Origin + prefix + "*"
	}
	return r.fetch(ctx, []string{"--prune"}, OriginName, refspecs)
}

// PushForward moves a branch on origin forward to a commit, through the user's hooks.
func (r *Repo) PushForward(ctx context.Context, commit record.ObjectID, branch string) error {
	_, err := r.git(ctx, "push", "--quiet", "--no-follow-tags", "--", OriginName, string(commit)+":"+Heads+branch)
	return err
}
