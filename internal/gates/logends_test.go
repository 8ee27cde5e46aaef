package gates

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyTheEndsOfALongLogAreHeld(t *testing.T) {
	const line = "fifteen letters\n"
	for _, size := range []int{0, endSize, 2 * endSize, 3 * endSize, 4*endSize + len(line), logHead} {
		log := strings.Repeat(line, size/len(line))
		want := log
		if size > 2*endSize {
			// The first line of the end goes, as it may have lost its start.
			want = log[:2*endSize-len(line)]
		}
		for _, perWrite := range []int{1000, logHead} {
			ends := &logEnds{}
			for chunk := range slices.Chunk([]byte(log), perWrite) {
				_, _ = ends.Write(chunk)
			}
			if got, held := ends.String(), len(ends.start)+len(ends.end); got != want || held > 4*endSize {
				t.Errorf("of %d bytes in writes of %d, it holds %d and gives %d", size, perWrite, held, len(got))
			}
		}
	}
}
