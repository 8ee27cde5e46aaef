package gates

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/secret"
)

const setupTimeout = 30 * time.Minute

// SetUp runs `[worktree] setup` in dir as a gate would be run. The error for a failure ends with what it printed.
func SetUp(ctx context.Context, dir, cmd string, environ []string, secrets secret.Set) error {
	setup := command{script: cmd, dir: dir, inherited: environ, limit: setupTimeout, secrets: secrets, log: io.Discard}
	setup.env = []string{"PDCA_WORKTREE=" + dir}
	o, err := setup.run(ctx)
	switch {
	case err != nil:
		return err
	case o.result == record.Pass:
		return nil
	case strings.TrimSpace(o.tail) == o.evidence:
		return errors.New(o.evidence)
	}
	return errors.New(strings.TrimSpace(o.evidence + "\n" + o.tail))
}
