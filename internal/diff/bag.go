package diff

import (
	"cmp"
	"hash/crc32"
	"iter"
	"slices"
	"strings"
)

// A bag is the pieces of a text in no order: the words of a line, or the lines of a file.
// It tells quickly how alike two texts are.
type bag struct {
	// pieces are sorted by hash.
	pieces []piece
	size   int
}

type piece struct {
	hash uint32
	size int
}

// newBag leaves out the space around each piece, so that a text is still itself when it is indented.
func newBag(pieces iter.Seq[string]) bag {
	var b bag
	for p := range pieces {
		if p = strings.TrimSpace(p); p != "" {
			b.pieces = append(b.pieces, piece{crc32.ChecksumIEEE([]byte(p)), len(p)})
			b.size += len(p)
		}
	}
	slices.SortFunc(b.pieces, func(x, y piece) int { return cmp.Compare(x.hash, y.hash) })
	return b
}

// shared counts the bytes that both bags have.
func (b bag) shared(other bag) int {
	size := 0
	for x, y := b.pieces, other.pieces; len(x) > 0 && len(y) > 0; {
		switch {
		case x[0].hash < y[0].hash:
			x = x[1:]
		case x[0].hash > y[0].hash:
			y = y[1:]
		default:
			size += x[0].size
			x, y = x[1:], y[1:]
		}
	}
	return size
}
