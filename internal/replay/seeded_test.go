package replay

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A rebase is a random change and a random base, with the clean result known by construction: each
// file is a row of functions, whose bodies repeat a few lines, and each side edits functions of its own.
type rebase struct {
	clone
	accepted tree
	// resolutions are heads in which a person settled a conflict. The rebase is clean only if there are none.
	resolutions []tree
}

// randomBody indents each function in its own way. Lines that two had in common could be aligned across them.
func randomBody(r *rand.Rand, indent int) string {
	var body strings.Builder
	for range r.IntN(5) {
		body.WriteString(
			strings.Repeat(" ", indent) + []string{"}\n", "\n", "return\n", "if x {\n", "x++\n"}[r.IntN(5)],
		)
	}
	return body.String()
}

func randomRebase(r *rand.Rand, conflict bool) rebase {
	c := rebase{clone: clone{tree{}, tree{}, tree{}}, accepted: tree{}}
	for _, path := range []string{"a", "b"} {
		for n := range 6 {
			old := randomBody(r, n)
			ours, theirs, both := old, old, old
			switch edited := randomBody(r, n); r.IntN(7) {
			case 0, 1:
				ours, both = edited, edited
			case 2, 3:
				theirs, both = edited, edited
			case 4:
				ours, theirs, both = edited, edited, edited
			}
			head := fmt.Sprintf("func %s%d(\n\t%[1]s%[2]d int,\n) { // %[1]s%[2]d\n", path, n)
			c.old[path] += head + old
			c.accepted[path] += head + ours
			c.base[path] += head + theirs
			c.head[path] += head + both
		}
	}
	if conflict {
		c.accepted["a"] = "// ours\n" + c.accepted["a"]
		c.base["a"] = "// theirs\n" + c.base["a"]
		for _, kept := range []string{"", "// ours\n", "// theirs\n", "// ours\n// theirs\n", "// theirs\n// ours\n"} {
			c.resolutions = append(c.resolutions, tree{"a": kept + c.head["a"], "b": c.head["b"]})
		}
	} else if r.IntN(4) == 0 {
		for _, t := range []tree{c.base, c.head} {
			t["moved"] = t["b"]
			delete(t, "b")
		}
	}
	return c
}

// edited returns the head with one more edit, of a kind that is easy to miss.
func (c rebase) edited(r *rand.Rand) tree {
	head := maps.Clone(c.head)
	path := slices.Sorted(maps.Keys(head))[r.IntN(len(head))]
	lines := slices.Collect(strings.Lines(head[path]))
	i, j := r.IntN(len(lines)), r.IntN(len(lines))
	switch r.IntN(13) {
	case 0:
		lines = slices.Delete(lines, i, i+1)
	case 1:
		lines = slices.Insert(lines, i, lines[j])
	case 2:
		lines[i], lines[j] = lines[j], lines[i]
	case 3:
		lines[i] = "\t" + lines[i]
	case 4:
		lines[i] = strings.Replace(lines[i], "\n", "\r\n", 1)
	case 5:
		lines[len(lines)-1] = strings.TrimSuffix(lines[len(lines)-1], "\n")
	case 6:
		lines = []string{c.accepted[path]}
	case 7:
		lines = []string{c.base[path]}
	case 8:
		lines = []string{c.old[path]}
	case 9:
		lines[0] = "+x " + lines[0]
	case 10:
		head["copy"] = head[path]
	case 11:
		lines, head["elsewhere"] = nil, head[path]
	default:
		lines = nil
	}
	head[path] = strings.Join(lines, "")
	if lines == nil {
		delete(head, path)
	}
	return head
}

func TestNoEditDuringOrAfterARebaseKeepsTheAccept(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 1))
	for edits, round := 0, 0; edits < 10_000; round++ {
		c := randomRebase(r, round%4 == 0)
		heads := c.resolutions
		if heads == nil {
			if !c.keeps(t, c.accepted) {
				t.Fatalf("round %d: the clean rebase lost its accept: %q", round, c)
			}
			for range 10 {
				heads = append(heads, c.edited(r))
			}
			heads = slices.DeleteFunc(heads, func(head tree) bool { return maps.Equal(head, c.head) })
		}
		for _, head := range heads {
			if (clone{c.old, c.base, head}).keeps(t, c.accepted) {
				t.Fatalf("round %d: the accept holds for %q, in %q", round, head, c)
			}
		}
		edits += len(heads)
	}
}
