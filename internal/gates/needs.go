package gates

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// rebuildNeeds gives a gate the files that those it needs would have left in dir, had their results not been known
// already. It runs each of them again, with no new row, unless its last run on this machine left nothing.
func (s *session) rebuildNeeds(ctx context.Context, gate config.Gate, dir string) error {
	for _, need := range s.Gates {
		if !slices.Contains(gate.Needs, need.ID) || s.ranHere[need.ID] || sharesRun(gate, need) {
			continue
		}
		s.ranHere[need.ID] = true
		if err := s.rebuildNeeds(ctx, need, dir); err != nil {
			return err
		}
		if _, leftNothing := s.store.getPass(leftNothingKey(need)); leftNothing {
			continue
		}
		// If it fails this time, so will a gate that uses its files.
		if _, err := s.command(Job{Gate: need}, dir, io.Discard).run(ctx); err != nil {
			return fmt.Errorf("run gate %s again for %s: %w", need.ID, gate.ID, err)
		}
		if err := s.noteRun(ctx, need); err != nil {
			return err
		}
	}
	return nil
}

// noteRun remembers that a gate has run in the checkout and, if another needs it, whether it left any file.
func (s *session) noteRun(ctx context.Context, gate config.Gate) error {
	s.ranHere[gate.ID] = true
	if !slices.ContainsFunc(s.Gates, func(g config.Gate) bool { return slices.Contains(g.Needs, gate.ID) }) {
		return nil
	}
	left, err := s.LeftFiles(ctx)
	if err != nil {
		return fmt.Errorf("look for files that gate %s left: %w", gate.ID, err)
	}
	if left {
		return remove(s.store.entry(leftNothingKey(gate), record.Pass))
	}
	return s.store.putPass(leftNothingKey(gate), cachedPass{Evidence: "left no file"})
}

func leftNothingKey(gate config.Gate) record.Digest {
	return record.NewFields("left-nothing").Add(string(gate.Definition())).Digest()
}
