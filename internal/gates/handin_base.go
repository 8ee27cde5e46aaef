package gates

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/git-pdca/gh-pdca/internal/gatefile"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// baseline is what a gate's files say of the base.
type baseline struct {
	// Tests have only their names and statuses.
	Tests    []gatefile.Test
	Results  []lintMark
	ExitCode int
	// unknown says why there is none.
	unknown string
}

// baselineOf runs a gate on the base, unless this machine has done so already.
func (s *session) baselineOf(ctx context.Context, job Job, log io.Writer) (baseline, error) {
	key := record.NewFields("gate-base").Add(string(job.Gate.Definition()), string(s.Base),
		string(machineDigest(proc.UntrustedEnv())), string(declaredDigest(s.Declared, s.CopiedFrom))).Digest()
	cacheable := len(s.Shared) == 0 && !job.Gate.AtPublish
	if cacheable && !s.NoCache {
		if base, ok := getJSON[baseline](s.store, key); ok {
			return base, nil
		}
	}
	run, err := s.runOnBase(ctx, job, log)
	switch {
	case errors.Is(err, ErrSetup):
		return baseline{unknown: "[worktree] setup fails there"}, nil
	case err != nil:
		return baseline{}, err
	case run.result != record.Pass && run.result != record.Fail:
		return baseline{unknown: run.evidence}, nil
	case run.unread != nil:
		//nolint:nilerr // The base may be too old or too broken to write the file.
		return baseline{unknown: run.in.scrub.text(run.unread.Error())}, nil
	}
	base := baseline{ExitCode: run.exitCode}
	for _, t := range run.tests {
		base.Tests = append(base.Tests, gatefile.Test{Suite: t.Suite, Name: t.Name, Status: t.Status})
	}
	for _, r := range run.results {
		base.Results = append(base.Results, r.mark)
	}
	// A red run of tests may have stopped early, so its list is not kept.
	if !cacheable || run.result == record.Fail && job.Gate.JUnit != "" {
		return base, nil
	}
	data, err := json.Marshal(base)
	if err != nil {
		return baseline{}, fmt.Errorf("encode the base's results: %w", err)
	}
	if run.in.scrub.mask(string(data)) != string(data) {
		return base, nil // A test's name holds a secret.
	}
	if err := s.store.put(key, record.Pass, string(data)); err != nil {
		return baseline{}, fmt.Errorf("cache the base's results: %w", err)
	}
	return base, nil
}

func (s *session) runOnBase(ctx context.Context, job Job, log io.Writer) (handIn, error) {
	s.baseInUse.Lock()
	defer s.baseInUse.Unlock()
	dir, err := s.Workspace.BaseWith(ctx, nil)
	if err != nil {
		return handIn{}, fmt.Errorf("check out the base: %w", err)
	}
	if err := s.buildFor(ctx, job.Gate, dir); err != nil {
		return handIn{}, err
	}
	if _, err := fmt.Fprintln(log, "[git pdca: on the base, to compare]"); err != nil {
		return handIn{}, fmt.Errorf("write its log: %w", err)
	}
	return s.runAndRead(ctx, job, dir, log)
}
