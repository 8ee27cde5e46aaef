package lines

// An Edit replaces the items from OldStart up to OldEnd with those from NewStart up to NewEnd.
// They count from 0, and either run may be empty.
type Edit struct{ OldStart, OldEnd, NewStart, NewEnd int }

// Edits lists the differences between two lists of lines or words, in order, with an equal item between any two.
func Edits(from, to []string) []Edit {
	hunks := diff(from, to)
	edits := make([]Edit, len(hunks))
	for i, h := range hunks {
		edits[i] = Edit{h.old.start, h.old.end, h.new.start, h.new.end}
	}
	return edits
}
