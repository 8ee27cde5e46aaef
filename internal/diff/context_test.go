package diff

import (
	"fmt"
	"strings"
	"testing"
)

func TestWithLines(t *testing.T) {
	var before string
	for n := 1; n <= 30; n++ {
		before += fmt.Sprintln(n)
	}
	after := strings.NewReplacer("\n8\n", "\n8\nnew\n", "\n19\n20\n", "\n").Replace(before)
	hunks := compareTexts("f", before, after).Hunks
	for _, test := range []struct {
		first, last int
		// want has each hunk's first and last line, as old:new.
		want string
	}{
		{8, 10, "6:6-11:12 16:17-23:22"},
		{1, 2, "1:1-2:2 6:6-11:12 16:17-23:22"},
		{4, 7, "4:4-11:12 16:17-23:22"},
		{14, 14, "6:6-11:12 13:14-13:14 16:17-23:22"},
		{11, 18, "6:6-23:22"},
		{27, 40, "6:6-11:12 16:17-23:22 28:27-30:29"},
	} {
		var got []string
		for _, h := range WithLines(hunks, Range(after, test.first, test.last)) {
			first, last := h.Lines[0], h.Lines[len(h.Lines)-1]
			got = append(got, fmt.Sprintf("%d:%d-%d:%d", first.Old, first.New, last.Old, last.New))
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("with lines %d to %d: got %v, want %s", test.first, test.last, got, test.want)
		}
	}
}
