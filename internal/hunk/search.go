package hunk

import "slices"

// Verdict is what the tests make of undoing a group, and so what is known of a hunk.
type Verdict int

const (
	// Unreached is a trial that gave no answer, or a hunk that had none.
	Unreached Verdict = iota
	// Unnoticed means that the tests still pass.
	Unnoticed
	// Noticed means that a test fails.
	Noticed
	// NeededToBuild means that the code or its tests no longer build.
	NeededToBuild
)

func (v Verdict) String() string {
	return [...]string{"not reached", "unnoticed", "noticed", "needed to build"}[v]
}

// RoundSize is the most groups in a round. It is the same on every machine, so the answers are too.
const RoundSize = 8

// Group lists hunks by their indexes, in rising order.
type Group []int

// Try undoes each group by itself, in any order or side by side, and returns a verdict for each.
// It reports whether there is time for another round.
type Try func(round []Group) (verdicts []Verdict, more bool)

// Search returns a verdict for each hunk.
//
// A group that passes clears all its hunks in one trial. One that fails says nothing of any single
// hunk, so a hunk is Noticed only by a trial of its own. Groups therefore save trials only where
// most hunks are unnoticed, and they grow only while that is so.
func Search(hunks []Hunk, try Try) []Verdict {
	s := &search{hunks: hunks, try: try, verdicts: make([]Verdict, len(hunks))}
	s.sift()
	s.untangle()
	return s.verdicts
}

type search struct {
	hunks    []Hunk
	try      Try
	verdicts []Verdict
	tried    []Group
	stopped  bool
}

// sift tries every hunk, alone or in a group that passes.
func (s *search) sift() {
	waiting := s.with(Unreached)
	// A change that has no test at all is settled at once.
	if len(waiting) > 2 {
		s.run([]Group{waiting})
		waiting = s.with(Unreached)
	}
	// halves are those of groups that did not pass.
	var halves []Group
	size := 1
	for len(waiting)+len(halves) > 0 && !s.stopped {
		taken := min(len(halves), RoundSize)
		round := slices.Clone(halves[:taken])
		halves = halves[taken:]
		for len(round) < RoundSize && len(waiting) > 0 {
			n := min(size, len(waiting))
			round, waiting = append(round, waiting[:n]), waiting[n:]
		}
		passed := 0
		for i, verdict := range s.run(round) {
			switch group := round[i]; {
			case verdict == Unnoticed:
				passed++
			case len(group) == 1:
				s.verdicts[group[0]] = verdict
			default:
				halves = append(halves, group[:len(group)/2], group[len(group)/2:])
			}
		}
		if 4*passed >= 3*len(round) {
			size = min(2*size, len(s.hunks))
		} else {
			size = max(size/2, 1)
		}
	}
}

// untangle looks again at the hunks that the build needs, since it may need them only for each
// other, or for unnoticed ones: an untested function and its import are both untested. It undoes
// them with all that is unnoticed: all at once, then file by file, and then one by one.
func (s *search) untangle() {
	// inDoubt holds the hunks whose latest group got no answer.
	inDoubt := map[int]bool{}
	for _, divide := range []func(Group) []Group{atOnce, s.byFile, oneByOne} {
		var groups []Group
		for _, part := range divide(s.with(NeededToBuild)) {
			group := slices.Concat(part, s.with(Unnoticed))
			slices.Sort(group)
			wasTried := slices.ContainsFunc(s.tried, func(g Group) bool { return slices.Equal(g, group) })
			if len(part) > 0 && !wasTried {
				groups = append(groups, group)
			}
		}
		for round := range slices.Chunk(groups, RoundSize) {
			for n, verdict := range s.run(round) {
				for _, i := range round[n] {
					inDoubt[i] = verdict == Unreached
				}
			}
		}
	}
	for _, i := range s.with(NeededToBuild) {
		if inDoubt[i] {
			s.verdicts[i] = Unreached
		}
	}
}

func atOnce(g Group) []Group { return []Group{g} }

func oneByOne(g Group) []Group { return slices.Collect(slices.Chunk(g, 1)) }

func (s *search) byFile(g Group) []Group {
	var parts []Group
	for n, i := range g {
		if n == 0 || s.hunks[i].File.Path != s.hunks[g[n-1]].File.Path {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], i)
	}
	return parts
}

// run tries a round, if there is still time, and clears the hunks of each group that passes.
func (s *search) run(round []Group) []Verdict {
	if s.stopped {
		return make([]Verdict, len(round))
	}
	verdicts, more := s.try(round)
	s.tried, s.stopped = append(s.tried, round...), !more
	for n, verdict := range verdicts {
		if verdict != Unnoticed {
			continue
		}
		for _, i := range round[n] {
			s.verdicts[i] = Unnoticed
		}
	}
	return verdicts
}

// with returns the hunks that have a verdict.
func (s *search) with(verdict Verdict) Group {
	var group Group
	for i, v := range s.verdicts {
		if v == verdict {
			group = append(group, i)
		}
	}
	return group
}
