package record

import (
	"iter"
	"slices"
)

// Changes yields the digest of each change that a record lists the files of, with
// that list: the attempt's, the reviews', and then the decisions', newest first, with the attested ones.
// No signature covers a list, so it says nothing until its own digest is found to match.
func (b *Bundle) Changes(attested []*Decision) iter.Seq2[Digest, Change] {
	return func(yield func(Digest, Change) bool) {
		if a := b.Attempt; a != nil && !yield(a.Change, a.Files) {
			return
		}
		for _, r := range b.Reviews {
			if !yield(r.Change, r.Files) {
				return
			}
		}
		for _, d := range slices.Backward(slices.Concat(b.Decisions, attested)) {
			if !yield(d.Change, d.Files) {
				return
			}
		}
	}
}
