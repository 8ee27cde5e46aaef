package diff

// WithLines returns a file's hunks with more of its unchanged lines. Those come from Range, and are in order.
// One that is there already is left out, and one that touches no hunk begins a hunk of its own.
func WithLines(hunks []Hunk, more []Line) []Hunk {
	var all []Hunk
	// These number the lines that would go on with the last hunk.
	nextOld, nextNew := 1, 1
	put := func(line Line, heading string) {
		if len(all) == 0 || line.Old > nextOld || line.New > nextNew {
			all = append(all, Hunk{Heading: heading})
		}
		last := &all[len(all)-1]
		last.Lines = append(last.Lines, line)
		nextOld, nextNew = max(nextOld, line.Old+1), max(nextNew, line.New+1)
	}
	putMore := func(line Line) {
		if line.New >= nextNew {
			line.Old = line.New + nextOld - nextNew
			put(line, "")
		}
	}
	for _, h := range hunks {
		for ; len(more) > 0 && more[0].New < h.Lines[0].New; more = more[1:] {
			putMore(more[0])
		}
		for _, line := range h.Lines {
			put(line, h.Heading)
		}
	}
	for _, line := range more {
		putMore(line)
	}
	return all
}
