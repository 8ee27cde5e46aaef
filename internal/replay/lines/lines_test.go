package lines

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func randomText(r *rand.Rand, length, kinds int) text {
	t := make(text, r.IntN(length))
	for i := range t {
		t[i] = string(rune('a'+r.IntN(kinds))) + "\n"
	}
	return t
}

// Long texts of few kinds of line have no rare line, so they take the search for the shortest edit.
func TestHunksTurnOneTextIntoTheOther(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 600 {
		length, kinds := []int{8, 40, 600}[round%3], 1+r.IntN(5)
		from, to := randomText(r, length, kinds), randomText(r, length, kinds)
		var got text
		done := 0
		for _, h := range diff(from, to) {
			got, done = slices.Concat(got, from[done:h.old.start], to.at(h.new)), h.old.end
		}
		if got = append(got, from[done:]...); !slices.Equal(got, to) {
			t.Fatalf("from %q to %q gave %q", from, to, got)
		}
	}
}

func TestMergeNeedsNoRareLine(t *testing.T) {
	old := []byte(strings.Repeat("0\n1\n", 200))
	ours, theirs := slices.Concat([]byte("ours\n"), old), slices.Concat(old, []byte("theirs\n"))
	merged, clean := Merge(old, ours, theirs)
	if want := slices.Concat([]byte("ours\n"), theirs); !clean || !bytes.Equal(merged, want) {
		t.Errorf("Merge = %q, %v", merged, clean)
	}
}
