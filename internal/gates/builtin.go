package gates

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// ErrSetup is a Workspace's error for a checkout in which `[worktree] setup` fails.
var ErrSetup = errors.New("[worktree] setup did not succeed")

// isTest reports whether a file is a test, or a helper or fixture of one, for a gate.
func isTest(gate config.Gate, file string) bool {
	if len(gate.Tests) == 0 {
		return usualTests().Match(file)
	}
	return gate.Tests.Match(file)
}

// watches reports whether a change to a test or its settings is a built-in gate's business.
func watches(gate config.Gate, file string) bool {
	return len(gate.Inputs) == 0 || gate.Inputs.Match(file)
}

// The evidence of built-in gates that had nothing to do.
const (
	noTestChanged    = "the change adds or alters no test"
	onlyTestsChanged = "the change holds only tests, so there is no fix to take away"
	noHunkToUndo     = "the change has no hunk of code to undo"
)

// HadNothingToDo reports whether evidence is that of a built-in gate to which the change gave no work.
func HadNothingToDo(evidence string) bool {
	return slices.Contains([]string{noTestChanged, onlyTestsChanged, noHunkToUndo, noOldTestTouched}, evidence)
}

// idle returns the outcome of a built-in gate that has nothing to run, as the changed paths alone show.
// Such a gate needs no checkout.
func (s *session) idle(gate config.Gate) (outcome, bool) {
	some := func(is func(record.FileChange) bool) bool { return slices.ContainsFunc(s.Change, is) }
	switch gate.Builtin {
	case config.BaseTests:
		mayTouch := some(func(f record.FileChange) bool {
			return watches(gate, f.Path) && (isTest(gate, f.Path) || holdsTestSettings(f.Path))
		})
		return outcome{}.as(record.Pass, noOldTestTouched), !mayTouch
	case config.RedGreen:
		if !some(
			func(f record.FileChange) bool { return f.New != "" && watches(gate, f.Path) && isTest(gate, f.Path) },
		) {
			return outcome{}.as(record.Unverifiable, noTestChanged), true
		}
		hasCode := some(func(f record.FileChange) bool { return !isTest(gate, f.Path) })
		return outcome{}.as(record.Unverifiable, onlyTestsChanged), !hasCode
	default:
		return outcome{}, false
	}
}

// sharesRun reports whether a built-in gate's run on the head would only repeat that of a gate which it needs.
func sharesRun(gate, need config.Gate) bool {
	return gate.Builtin != "" && need.Builtin == "" && slices.Contains(gate.Needs, need.ID) &&
		gate.Cmd == need.Cmd && !strings.Contains(gate.Cmd, "PDCA_TESTS")
}

// sharedPass returns what the log of a shared run shows, if that run passed and this machine has its log.
func (s *session) sharedPass(job Job) (*testLog, bool) {
	i := slices.IndexFunc(s.Gates, func(need config.Gate) bool { return sharesRun(job.Gate, need) })
	if i < 0 {
		return nil, false
	}
	need := s.Gates[i]
	if result, _ := s.resultOf(need.ID); result != record.Pass {
		return nil, false
	}
	file := s.rows[need.ID].Log
	if file == "" {
		file = LogPath(s.StateDir, Job{Gate: need, Tree: job.Tree}.row(outcome{result: record.Pass}).GateResult)
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, false // Logs are pruned, and the run can be repeated.
	}
	seen := &testLog{}
	seen.readAll(string(text))
	return seen, true
}

// buildFor runs in a second checkout the gates whose files a built-in gate's command may use.
func (s *session) buildFor(ctx context.Context, gate config.Gate, dir string) error {
	built := map[record.GateID]bool{}
	var build func(config.Gate) error
	build = func(user config.Gate) error {
		for _, need := range s.Gates {
			if !slices.Contains(user.Needs, need.ID) || built[need.ID] {
				continue
			}
			built[need.ID] = true
			if err := build(need); err != nil {
				return err
			}
			_, leftNothing := s.store.getPass(leftNothingKey(need))
			if leftNothing || need.Builtin != "" || sharesRun(gate, need) {
				continue
			}
			// If it fails here, so will the command that uses its files.
			if _, err := s.command(Job{Gate: need}, dir, io.Discard).run(ctx); err != nil {
				return fmt.Errorf("run gate %s for %s: %w", need.ID, gate.ID, err)
			}
		}
		return nil
	}
	return build(gate)
}
