// Package lines compares and merges texts line by line. Its answers are part
// of the verdict, so they depend on the bytes alone, and its work is bounded
// by a count of steps and never by the clock.
//
// It aligns lines as git's own merges do by default, by the histogram method,
// so that the two agree on where a repeated line belongs.
package lines

import "bytes"

// A text is a file's lines, each with its line ending.
type text []string

func split(data []byte) text {
	t := make(text, 0, bytes.Count(data, []byte("\n"))+1)
	for line := range bytes.Lines(data) {
		t = append(t, string(line))
	}
	return t
}

func (t text) appendTo(data []byte) []byte {
	for _, line := range t {
		data = append(data, line...)
	}
	return data
}

// A span is the lines from start up to, and without, end.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

func (t text) at(s span) text { return t[s.start:s.end] }

// A hunk replaces some lines of the old text with some of the new one. Either span may be empty.
type hunk struct{ old, new span }

// A side is one of two texts under comparison.
type side struct {
	// lines has a number for each line. Equal lines have equal numbers.
	lines []int
	// changed marks the lines that the other side lacks. It has one more entry, which stays false.
	changed []bool
}

func newSide(t text, numbers map[string]int) side {
	s := side{lines: make([]int, len(t)), changed: make([]bool, len(t)+1)}
	for i, line := range t {
		if _, seen := numbers[line]; !seen {
			numbers[line] = len(numbers)
		}
		s.lines[i] = numbers[line]
	}
	return s
}

func (s side) mark(lines span) {
	for i := lines.start; i < lines.end; i++ {
		s.changed[i] = true
	}
}

// runFrom returns the changed lines that begin at start. It is empty if that line is unchanged.
func (s side) runFrom(start int) span {
	end := start
	for s.changed[end] {
		end++
	}
	return span{start, end}
}

// runTo returns the changed lines that end at end.
func (s side) runTo(end int) span {
	start := end
	for start > 0 && s.changed[start-1] {
		start--
	}
	return span{start, end}
}

// diff returns the hunks that turn one text into another, in order, with an unchanged line between any two.
func diff(from, to text) []hunk {
	numbers := make(map[string]int, len(from))
	a := aligner{old: newSide(from, numbers), new: newSide(to, numbers), steps: maxSteps}
	a.align(hunk{span{0, len(from)}, span{0, len(to)}})
	slide(a.old, a.new)
	slide(a.new, a.old)

	var hunks []hunk
	for i, j := 0, 0; i <= len(from); {
		h := hunk{a.old.runFrom(i), a.new.runFrom(j)}
		if h.old.len()+h.new.len() > 0 {
			hunks = append(hunks, h)
		}
		i, j = h.old.end+1, h.new.end+1
	}
	return hunks
}

// slide settles each run of changed lines that could stand in several places, as
// a "}" added among others can. The run goes to the last place where it faces a
// change on the other side, or else as far down as it can.
func slide(s, other side) {
	for i, j := 0, 0; i <= len(s.lines); {
		c := cursor{s, other, s.runFrom(i), other.runFrom(j)}
		if c.run.len() > 0 {
			c.settle()
		}
		i, j = c.run.end+1, c.facing.end+1
	}
}

// A cursor is a run of changed lines, and the run at the same place on the other side.
type cursor struct {
	side, other side
	run, facing span
}

func (c *cursor) settle() {
	faced := false
	// A run that meets another takes it in, and may then move further.
	for size := 0; size != c.run.len(); {
		size = c.run.len()
		for c.canRise() {
			c.rise()
		}
		faced = c.facing.len() > 0
		for c.canSink() {
			c.sink()
			faced = faced || c.facing.len() > 0
		}
	}
	for faced && c.facing.len() == 0 {
		c.rise()
	}
}

func (c *cursor) canRise() bool {
	return c.run.start > 0 && c.side.lines[c.run.start-1] == c.side.lines[c.run.end-1]
}

func (c *cursor) rise() {
	c.side.changed[c.run.start-1], c.side.changed[c.run.end-1] = true, false
	c.run = span{c.side.runTo(c.run.start).start, c.run.end - 1}
	c.facing = c.other.runTo(c.facing.start - 1)
}

func (c *cursor) canSink() bool {
	return c.run.end < len(c.side.lines) && c.side.lines[c.run.start] == c.side.lines[c.run.end]
}

func (c *cursor) sink() {
	c.side.changed[c.run.start], c.side.changed[c.run.end] = false, true
	c.run = span{c.run.start + 1, c.side.runFrom(c.run.end).end}
	c.facing = c.other.runFrom(c.facing.end + 1)
}
