package lines

import (
	"iter"
	"slices"
)

const (
	// maxPlaces is how many places are tried for one hunk.
	maxPlaces = 3
	// maxDrift is how far from its likely place a hunk is looked for.
	maxDrift = 200
)

// Unmerge guesses the other side of a clean merge, by taking their edits back
// out of its result. It must guess, because an edit may fit in several places,
// and both sides may have made it. The likeliest guess comes first, and there
// may be very many: the caller stops when it knows the text, or has had enough.
// A guess is valid only until the next.
func Unmerge(ancestor, theirs, merged []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		old, edited := split(ancestor), split(theirs)
		u := unmerger{old: old, merged: split(merged), yield: yield}
		drift := &edits{hunks: diff(edited, u.merged)}
		for _, h := range diff(old, edited) {
			for len(drift.hunks) > 0 && drift.hunks[0].old.end <= h.new.start {
				drift.take()
			}
			places := find(edited, h.new, u.merged, h.new.start+drift.shift)
			if len(places) > 0 {
				u.hunks = append(u.hunks, placed{h, places})
			}
		}
		u.choices = make([]int, len(u.hunks))
		for doubts := range len(u.hunks) + 1 {
			if !u.vary(0, doubts) {
				return
			}
		}
	}
}

// stays is the place of a hunk that is left in, as one that both sides made.
const stays = -1

// find returns where the lines of s may be in merged, the likeliest place first and stays second.
// A clean merge keeps the line on each side of a hunk, so those must match too.
func find(edited text, s span, merged text, likely int) []int {
	before, after := min(s.start, 1), min(len(edited)-s.end, 1)
	want := edited[s.start-before : s.end+after]
	fits := func(at int) bool {
		start, end := at-before, at+s.len()+after
		if start < 0 || end > len(merged) || before == 0 && start > 0 || after == 0 && end < len(merged) {
			return false
		}
		return slices.Equal(merged[start:end], want)
	}
	var places []int
	for distance := 0; distance <= maxDrift && len(places) < maxPlaces; distance++ {
		for _, at := range slices.Compact([]int{likely + distance, likely - distance}) {
			if fits(at) {
				places = append(places, at)
			}
		}
	}
	if len(places) == 0 {
		return nil
	}
	return slices.Insert(places, 1, stays)
}

// placed is one of their hunks, with the lines of the merged text where it may begin.
type placed struct {
	hunk
	places []int
}

type unmerger struct {
	old, merged text
	hunks       []placed
	// choices has, for each hunk, the index of the place being tried.
	choices []int
	guess   []byte
	yield   func([]byte) bool
}

// vary yields each guess that departs from the first choice for exactly doubts
// of the hunks from first on. It returns false once the caller has had enough.
func (u *unmerger) vary(first, doubts int) bool {
	if doubts == 0 {
		return u.yield(u.build())
	}
	for i := first; i <= len(u.hunks)-doubts; i++ {
		for u.choices[i] = 1; u.choices[i] < len(u.hunks[i].places); u.choices[i]++ {
			if !u.vary(i+1, doubts-1) {
				return false
			}
		}
		u.choices[i] = 0
	}
	return true
}

func (u *unmerger) build() []byte {
	u.guess = u.guess[:0]
	done := 0
	for i, h := range u.hunks {
		at := h.places[u.choices[i]]
		if at == stays || at < done {
			continue
		}
		u.guess = u.old.at(h.old).appendTo(u.merged[done:at].appendTo(u.guess))
		done = at + h.new.len()
	}
	u.guess = u.merged[done:].appendTo(u.guess)
	return u.guess
}
