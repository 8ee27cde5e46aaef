package gitstate

import (
	"context"
	"fmt"
)

// DeleteBranch deletes a local branch that no worktree has checked out, only if it is still at its Tip.
func (r *Repo) DeleteBranch(ctx context.Context, b Branch) error {
	if err := r.RequireIdle(ctx, b.Name); err != nil {
		return err
	}
	if err := r.Git.Write(ctx, nil, "update-ref", "-d", "--", b.Ref, string(b.Tip.ID)); err != nil {
		return fmt.Errorf("delete %s: %w", b.Name, err)
	}
	upstream, err := r.Config("branch." + b.Name + ".remote")
	if upstream == "" {
		return err
	}
	return r.Git.Write(ctx, nil, "config", "--remove-section", "branch."+b.Name)
}

// OnceHeld reports whether a local branch has, or ever had, all the commits of another.
func (r Remotes) OnceHeld(ctx context.Context, local, other Branch) (bool, error) {
	return r.onceHeld(ctx, local, other.Tip.ID)
}

// DeleteOnOrigin deletes origin's branch, only if it is still at the Tip of our copy.
func (r Remotes) DeleteOnOrigin(ctx context.Context, b Branch) error {
	ref := Heads + b.Name
	return r.Push(ctx, []string{OnlyIfAt(ref, b.Tip.ID)}, OriginName, ":"+ref)
}
