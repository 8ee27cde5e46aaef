package gitstate

import (
	"context"
	"fmt"
)

// CreateBranches makes all the branches at their tips, or none of them.
func (r *Repo) CreateBranches(ctx context.Context, why string, branches []Branch) error {
	return r.transact(ctx, "create", why, branches)
}

// DeleteBranches deletes all the branches if each is still at its tip, or none of them.
func (r *Repo) DeleteBranches(ctx context.Context, why string, branches []Branch) error {
	return r.transact(ctx, "delete", why, branches)
}

func (r *Repo) transact(ctx context.Context, verb, why string, branches []Branch) error {
	// Without the last line, git would apply a list that a kill cut short.
	commands := []byte("start\n")
	for _, b := range branches {
		commands = fmt.Appendf(commands, "%s %s %s\n", verb, b.Ref, b.Tip.ID)
	}
	return r.write(ctx, append(commands, "commit\n"...), "update-ref", "-m", why, "--stdin")
}
