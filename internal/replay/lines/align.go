package lines

import "slices"

const (
	// maxSteps bounds one comparison. What is left by then counts as changed, which at worst makes a conflict.
	maxSteps = 20_000_000
	// maxRepeats is how often a line may occur and still anchor an alignment.
	maxRepeats = 64
	// maxEdits bounds the search for a shortest edit, whose memory grows with its square.
	maxEdits = 1024
)

// An aligner marks the lines that two texts do not share.
type aligner struct {
	old, new side
	steps    int
}

// align pairs the stretch that has the rarest line, and then does the same before and after it.
func (a *aligner) align(h hunk) {
	for h.old.len() > 0 && h.new.len() > 0 && a.steps > 0 {
		anchor, shared := a.anchor(h)
		if !shared {
			break
		}
		if anchor.old.len() == 0 {
			a.alignShortest(h)
			return
		}
		a.align(hunk{span{h.old.start, anchor.old.start}, span{h.new.start, anchor.new.start}})
		h.old.start, h.new.start = anchor.old.end, anchor.new.end
	}
	a.old.mark(h.old)
	a.new.mark(h.new)
}

// anchor returns the common stretch to align h by, and whether its sides share
// a line at all. The stretch is empty if every shared line is too frequent.
func (a *aligner) anchor(h hunk) (best hunk, shared bool) {
	places := make(map[int][]int)
	for i := h.old.start; i < h.old.end; i++ {
		places[a.old.lines[i]] = append(places[a.old.lines[i]], i)
	}
	a.steps -= h.old.len() + h.new.len()

	rarest := maxRepeats + 1
	for j := h.new.start; j < h.new.end && a.steps > 0; {
		matches, next, covered := places[a.new.lines[j]], j+1, 0
		shared = shared || len(matches) > 0
		if len(matches) > rarest {
			matches = nil
		}
		for _, i := range matches {
			if i < covered {
				continue
			}
			stretch, repeats := a.stretch(h, i, j), len(matches)
			for k := stretch.old.start; k < stretch.old.end && repeats > 1; k++ {
				repeats = min(repeats, len(places[a.old.lines[k]]))
			}
			if stretch.old.len() > max(best.old.len(), 1) || repeats < rarest {
				best, rarest = stretch, repeats
			}
			next, covered = max(next, stretch.new.end), stretch.old.end
		}
		j = next
	}
	if rarest > maxRepeats {
		return hunk{}, shared
	}
	return best, shared
}

// stretch widens the pair of equal lines i and j, within h, for as long as the sides agree.
func (a *aligner) stretch(h hunk, i, j int) hunk {
	up, down := 0, 1
	for i-up > h.old.start && j-up > h.new.start && a.old.lines[i-up-1] == a.new.lines[j-up-1] {
		up++
	}
	for i+down < h.old.end && j+down < h.new.end && a.old.lines[i+down] == a.new.lines[j+down] {
		down++
	}
	a.steps -= up + down
	return hunk{span{i - up, i + down}, span{j - up, j + down}}
}

// alignShortest aligns h with the fewest edits, by Myers's method. After d edits,
// reach[d][n] is the number of old lines behind the furthest path with n deletions.
func (a *aligner) alignShortest(h hunk) {
	from, to := a.old.lines[h.old.start:h.old.end], a.new.lines[h.new.start:h.new.end]
	var reach [][]int
	for d := 0; d <= maxEdits && a.steps > 0; d++ {
		row := make([]int, d+1)
		for n := range row {
			i := 0
			if d > 0 {
				i, _ = extend(reach[d-1], n)
			}
			j := i + d - 2*n
			for i < len(from) && j < len(to) && from[i] == to[j] {
				i, j, a.steps = i+1, j+1, a.steps-1
			}
			if i == len(from) && j == len(to) {
				a.markPath(h, reach, n)
				return
			}
			row[n] = i
		}
		reach, a.steps = append(reach, row), a.steps-len(row)
	}
	a.old.mark(h.old)
	a.new.mark(h.new)
}

// extend adds one edit to the better of the two paths that can then have n deletions.
func extend(row []int, n int) (reached int, deletes bool) {
	if n == 0 || n < len(row) && row[n-1] < row[n] {
		return row[n], false
	}
	return row[n-1] + 1, true
}

// markPath follows the finished path, which has n deletions, back to its start.
func (a *aligner) markPath(h hunk, reach [][]int, n int) {
	for d, row := range slices.Backward(reach) {
		i, deletes := extend(row, n)
		if deletes {
			a.old.changed[h.old.start+i-1] = true
			n--
		} else {
			a.new.changed[h.new.start+i+d-2*n] = true
		}
	}
}
