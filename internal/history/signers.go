package history

import (
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Verify checks decisions against one list of signers.
func Verify(signers sign.Signers, decisions []*record.Decision) []verdict.Signature {
	signatures := make([]verdict.Signature, len(decisions))
	for i, d := range decisions {
		signatures[i] = verdict.Signature{Valid: true, Key: sign.KeyOf(d)}
		if err := signers.Verify(d); err != nil {
			signatures[i] = verdict.Signature{Flaw: err.Error()}
		}
	}
	return signatures
}

// EverListed reports whether a decision was signed by a key that tip's line once listed.
func EverListed(ctx context.Context, repo *gitstate.Repo, tip record.ObjectID, d *record.Decision) (bool, error) {
	if tip == "" || !sign.Intact(d) {
		return false, nil
	}
	changes, err := repo.Touching(ctx, tip, record.FileSigners)
	if err != nil {
		return false, err
	}
	w := newWalk(ctx, Branch{Repo: repo}, tip)
	for _, id := range slices.Backward(changes) {
		then, err := w.policyAt(id)
		if err != nil {
			return false, err
		}
		if then.signers.Verify(d) == nil {
			return true, nil
		}
	}
	return false, nil
}

// SignersBefore returns who was listed just before a file came onto tip's line as tip has it.
// A work item's decisions land one by one, so each is judged by the signers of its own day.
func SignersBefore(ctx context.Context, repo *gitstate.Repo, tip record.ObjectID, file string) (sign.Signers, error) {
	w := newWalk(ctx, Branch{Repo: repo}, tip)
	newer, err := w.downToLastChange(tip, file)
	if len(newer) == 0 {
		return nil, err
	}
	s, err := w.step(newer[len(newer)-1])
	if err != nil {
		return nil, err
	}
	then, err := w.policyAt(s.Parent())
	if err != nil {
		return nil, err
	}
	if then.absent {
		if then, err = w.policyAt(s.ID); err != nil {
			return nil, err
		}
	}
	return then.signers, nil
}

// readSignatures verifies a snapshot's decisions. A refusal counts even if its key was removed before the landing.
func (w *walk) readSignatures(s *verdict.Snapshot, then *policy, base record.ObjectID) (err error) {
	s.Signatures = Verify(then.signers, s.Bundle.Decisions)
	for i, d := range s.Bundle.Decisions {
		if s.Signatures[i].Valid || !d.Token.Refuses() {
			continue
		}
		if s.Signatures[i].Former, err = EverListed(w.ctx, w.Repo, base, d); err != nil {
			return err
		}
	}
	return nil
}

// readAuthors lists who made a landed change, if its policy asks. A squash may be
// by whoever merged it, so its author counts only if they also recorded the attempt.
func (w *walk) readAuthors(s *verdict.Snapshot, c candidate) error {
	if s.Config.Approval.SelfAccept || c.base == "" {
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
	for _, commit := range commits {
		byMerger := len(commits) == 1 && (s.Bundle.Attempt == nil || s.Bundle.Attempt.By != commit.Author)
		if len(commit.Parents) != 1 || byMerger || slices.Contains(s.Authors, commit.Author) {
			continue
		}
		step, err := w.step(commit.ID)
		if err != nil {
			return err
		}
		if len(step.Change.Without(record.ScopeOf(c.root, c.id))) > 0 {
			s.Authors = append(s.Authors, commit.Author)
		}
	}
	return nil
}
