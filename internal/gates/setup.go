package gates

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/secret"
)

const (
	setupTimeout = 30 * time.Minute
	// maxHeadLines is how much of the beginning of a failed setup's output is shown.
	maxHeadLines = 12
)

// Setup is one run of `[worktree] setup`.
type Setup struct {
	// Cmd runs in Dir, with Environ.
	Cmd, Dir string
	Environ  []string
	Secrets  secret.Set
	// StateDir holds the logs.
	StateDir string
}

// Run runs the command as a gate would be run. The error for a failure shows
// both ends of what it printed, and names the log.
func (s Setup) Run(ctx context.Context) (err error) {
	logs := store(s.StateDir).logs()
	draft, err := createDraft(logs)
	if err != nil {
		return fmt.Errorf("create its log: %w", err)
	}
	defer func() { err = errors.Join(err, remove(draft.Name())) }()
	setup := command{
		script: s.Cmd, dir: s.Dir, limit: setupTimeout, secrets: s.Secrets, log: draft,
		inherited: s.Environ, env: []string{"PDCA_WORKTREE=" + s.Dir},
	}
	o, runErr := setup.run(ctx)
	start, readErr := io.ReadAll(io.NewSectionReader(draft, 0, window))
	if err := errors.Join(runErr, readErr, draft.Close()); err != nil {
		return err
	}
	if o.result == record.Pass {
		return nil
	}
	// A workspace has one user at a time, so no other run writes this name meanwhile.
	log := filepath.Join(logs, "setup-"+record.NewFields("setup-log").Add(s.Dir).Digest().Short()+".log")
	if err := os.Rename(draft.Name(), log); err != nil {
		return fmt.Errorf("keep its log: %w", err)
	}
	said := o.evidence
	if strings.TrimSpace(o.tail) != o.evidence {
		said += "\n" + headBefore(setup.scrubber().text(string(start)), o.tail) + o.tail
	}
	return fmt.Errorf("%s\nfull log: %s", strings.TrimSpace(said), log)
}

// headBefore returns the first whole lines of an output that its tail leaves out.
// An installer often gives the cause first, and then pages of usage.
func headBefore(start, tail string) string {
	printed, _, _ := strings.Cut(tail, stopPrefix)
	before, _, _ := strings.Cut(start, strings.TrimSpace(printed))
	lines := strings.Split(strings.TrimLeft(before, "\n"), "\n")
	lines = lines[:min(len(lines)-1, maxHeadLines)]
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n[...]\n"
}
