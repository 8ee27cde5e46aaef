package verdict

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// IsChange reports whether a digest names the change at hand: as it is, or as it was before a clean replay.
func (s *Snapshot) IsChange(change record.Digest) bool {
	return change == s.Binding.Change || slices.Contains(s.Replayed, change)
}

// IsContent reports whether a record with this binding is about the content at hand.
// It is the one rule for attempts, reviews, decisions and summaries.
func (s *Snapshot) IsContent(b record.Binding) bool { return s.same(b, s.Binding) }

// same reports whether two bindings name one content.
func (s *Snapshot) same(a, b record.Binding) bool {
	return a == b || a.Brief == b.Brief && s.IsChange(a.Change) && s.IsChange(b.Change)
}

// Reviewed reports whether a review is about the content at hand. The plan's is about the brief alone.
func (s *Snapshot) Reviewed(r *record.Review) bool {
	return s.IsContent(r.Binding) || r.Role == record.PlanReviewer && r.Brief == s.Binding.Brief
}

// UnlistedFiles returns a PR loop's change unless its attempt lists those very files.
// A record that lasts no longer than the attempt needs its own list only then, to outlast a replay.
func (s *Snapshot) UnlistedFiles() record.Change {
	if a := s.Bundle.Attempt; s.Subject == WorkItem || a != nil && a.Change == s.Binding.Change {
		return nil
	}
	return s.Change
}

// sealed returns the name of the content at hand whose seal matches, if one does.
func (s *Snapshot) sealed(matches func(record.Seal) bool) (record.Binding, bool) {
	for _, change := range append([]record.Digest{s.Binding.Change}, s.Replayed...) {
		content := record.Binding{Change: change, Brief: s.Binding.Brief}
		if matches(record.SealOf(s.ID, s.Target, content)) {
			return content, true
		}
	}
	return record.Binding{}, false
}
