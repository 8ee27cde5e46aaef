package gitstate

import (
	"context"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// moveAndCreate moves b from its Tip and makes the other branches, all or none.
func (r *Repo) moveAndCreate(ctx context.Context, b Branch, to record.ObjectID, create []Branch, why string) error {
	if len(create) == 0 {
		return r.UpdateRef(ctx, b.Ref, b.Tip.ID, to, why)
	}
	commands := fmt.Appendf(nil, "start\nupdate %s %s %s\n", b.Ref, to, b.Tip.ID)
	for _, c := range create {
		commands = fmt.Appendf(commands, "create %s %s\n", c.Ref, c.Tip.ID)
	}
	// Without the last line, git would apply a list that a kill cut short.
	return r.GitWrite(ctx, append(commands, "commit\n"...), "update-ref", "-m", why, "--stdin")
}
