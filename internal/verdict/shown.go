package verdict

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Shown names all that a signed decision would say its person saw: what Seal names, and with it
// the reviews, the findings and how each red gate failed. Clearing one of those does not change it.
func (v Verdict) Shown(s *Snapshot) record.Seal { return shownWith(s, v.Seal(s)) }

// StillShows reports whether Shown begins with some digits, or did before a clean replay.
func (v Verdict) StillShows(s *Snapshot, digits record.Seal) bool {
	matches := func(content record.Seal) bool {
		return len(digits) >= record.ShortestSeal && strings.HasPrefix(string(shownWith(s, content)), string(digits))
	}
	if s.Subject == WorkItem {
		return matches(v.Seal(s))
	}
	_, found := s.sealed(matches)
	return found
}

func shownWith(s *Snapshot, content record.Seal) record.Seal {
	seen := Draft(record.KindSignoff, s)
	for _, row := range s.Current().Gates.Rows {
		if Stops(row) {
			seen.Failures = append(seen.Failures, row.Failure())
		}
	}
	slices.Sort(seen.Findings)
	return content.With(seen.Reviews, seen.Findings, seen.Failures)
}
