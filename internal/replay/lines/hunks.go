package lines

// A Hunk is a run of lines that one text has in place of another's. Either side may be empty.
type Hunk struct {
	// Line and Offset are where New begins in the new text: by lines from 1, and by bytes from 0.
	Line, Offset int
	Old, New     string
}

// Hunks lists the differences between two texts, in order and with no context.
func Hunks(from, to []byte) []Hunk {
	before, after := split(from), split(to)
	var hunks []Hunk
	line, offset := 0, 0
	for _, h := range diff(before, after) {
		for ; line < h.new.start; line++ {
			offset += len(after[line])
		}
		hunks = append(hunks, Hunk{
			Line: line + 1, Offset: offset,
			Old: string(before.at(h.old).appendTo(nil)), New: string(after.at(h.new).appendTo(nil)),
		})
	}
	return hunks
}
