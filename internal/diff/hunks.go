package diff

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

// context is how many unchanged lines stand on each side of a change.
const context = 3

// A comparison is of the two versions of one file.
type comparison struct {
	path     string
	old, new text
}

// hunks gathers edits into hunks. Two edits share one if their contexts meet.
func (c comparison) hunks(edits []lines.Edit) []Hunk {
	var hunks []Hunk
	for len(edits) > 0 {
		n := 1
		for n < len(edits) && edits[n].OldStart-edits[n-1].OldEnd <= 2*context {
			n++
		}
		hunks, edits = append(hunks, c.hunk(edits[:n])), edits[n:]
	}
	return hunks
}

func (c comparison) hunk(edits []lines.Edit) Hunk {
	first := edits[0]
	lead := min(context, first.OldStart)
	i, j := first.OldStart-lead, first.NewStart-lead
	h := Hunk{Heading: c.heading(first, j)}
	keepUpTo := func(end int) {
		for ; i < end; i, j = i+1, j+1 {
			line := c.new.line(j, Keep, nil)
			line.Old, line.New = i+1, j+1
			h.Lines = append(h.Lines, line)
		}
	}
	for _, e := range edits {
		keepUpTo(e.OldStart)
		removed, added := changedWords(c.old.lines[e.OldStart:e.OldEnd], c.new.lines[e.NewStart:e.NewEnd])
		for ; i < e.OldEnd; i++ {
			line := c.old.line(i, Remove, removed[i-e.OldStart])
			line.Old = i + 1
			h.Lines = append(h.Lines, line)
		}
		for ; j < e.NewEnd; j++ {
			line := c.new.line(j, Add, added[j-e.NewStart])
			line.New = j + 1
			h.Lines = append(h.Lines, line)
		}
	}
	keepUpTo(min(i+context, len(c.old.lines)))
	return h
}

// settle moves each run of added or removed lines that could stand higher to where it reads as a whole.
// The aligner leaves it as low as it can, which cuts a new function off from its first lines:
//
//	  /**                + /**
//	+  * New.            +  * New.
//	+  */         =>     +  */
//	+ new() {}           + new() {}
//	+                    +
//	+ /**                  /**
//	   * Old.               * Old.
func (c comparison) settle(edits []lines.Edit) []lines.Edit {
	floor := 0
	for i, e := range edits {
		rise := 0
		room := e.OldStart - floor
		switch {
		case e.OldStart == e.OldEnd:
			rise = bestRise(c.new.lines, e.NewStart, e.NewEnd, room)
		case e.NewStart == e.NewEnd:
			rise = bestRise(c.old.lines, e.OldStart, e.OldEnd, room)
		}
		edits[i] = lines.Edit{
			OldStart: e.OldStart - rise, OldEnd: e.OldEnd - rise,
			NewStart: e.NewStart - rise, NewEnd: e.NewEnd - rise,
		}
		floor = edits[i].OldEnd + 1
	}
	return edits
}

// bestRise returns by how many lines, up to room, the run from start to end should move up.
func bestRise(text []string, start, end, room int) (best int) {
	cost := func(rise int) int { return cutCost(text, start-rise) + cutCost(text, end-rise) }
	for rise := 1; rise <= room && text[start-rise] == text[end-rise]; rise++ {
		if cost(rise) < cost(best) {
			best = rise
		}
	}
	return best
}

// cutCost says how badly a text reads if it is cut above a line. It reads best between paragraphs, and at the margin.
func cutCost(text []string, at int) int {
	if at == 0 || at == len(text) || isBlank(text[at-1]) || isBlank(text[at]) {
		return 0
	}
	cost := 1 + indent(text[at])
	if strings.ContainsAny(text[at][indent(text[at]):][:1], "})]") {
		cost += 8
	}
	return cost
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
