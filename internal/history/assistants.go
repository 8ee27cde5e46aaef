package history

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// readAssistants lists the agents that a landed change's commits name, if its policy asks.
// A commit that brings other loops too does not say whose its agents were, so there only the records speak.
func (w *walk) readAssistants(s *verdict.Snapshot, c candidate) error {
	if !s.Config.Approval.AsksWhoBuilt() || c.base == "" {
		return nil
	}
	span, err := w.Repo.Between(w.ctx, c.base, c.head)
	if err != nil {
		return err
	}
	commits, err := w.Repo.Commits(span.Commits)
	if err != nil {
		return err
	}
	ofAnotherLoop := func(f record.FileChange) bool {
		id, ok := record.LoopAt(c.root, f.Path)
		return ok && id != c.id && !id.IsItem()
	}
	for _, commit := range commits {
		named := agent.OfCommit(commit.Author, commit.Message)
		if len(named) == 0 {
			continue
		}
		step, err := w.step(commit.ID)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(step.Change, ofAnotherLoop) {
			s.Assistants = record.Assistants(s.Assistants, named)
		}
	}
	return nil
}
