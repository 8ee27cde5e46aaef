package hunk

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// edit returns a change to a file. In these tests a blob's id is "=" and its content.
func edit(path, from, to string) record.FileChange {
	return record.FileChange{
		Path: path, OldMode: record.ModeFile, NewMode: record.ModeFile,
		Old: record.ObjectID("=" + from), New: record.ObjectID("=" + to),
	}
}

func added(path string) record.FileChange {
	return record.FileChange{Path: path, NewMode: record.ModeFile, New: "=x"}
}

func removed(path string) record.FileChange {
	return record.FileChange{Path: path, OldMode: record.ModeFile, Old: "=x"}
}

func mustSplit(t *testing.T, change ...record.FileChange) []Hunk {
	t.Helper()
	hunks, err := Split(change, func(id record.ObjectID, _ int) ([]byte, error) { return []byte(id[1:]), nil })
	if err != nil {
		t.Fatal(err)
	}
	return hunks
}

func TestSplit(t *testing.T) {
	for file, want := range map[record.FileChange]string{
		edit("a", "1\n2\n3\n", "x\n2\n3\ny\n"):        "a:1 a:4",
		edit("a", "1\n2\n3\n", "1\n3\n"):              "a:2",
		edit("a", "1\n2\n", "1\n"):                    "a:1",
		edit("a", "1\n", ""):                          "a",
		edit("a", "\x00\n2\n3\n", "x\n2\ny\n"):        "a",
		edit("a.go", "1\r\n", "// Why.\r\n\r\n1\r\n"): "",
		edit("a.go", "1\n", "//go:build linux\n1\n"):  "a.go:1",
		edit("a.py", "check()\n", "# check()\n"):      "a.py:1",
		edit("a.c", "1\n", "1\n# define SOMETHING\n"): "a.c:2",
		added("a"):   "a:1",
		removed("a"): "a",
	} {
		var places []string
		for _, h := range mustSplit(t, file) {
			places = append(places, h.Location().Where())
		}
		if got := strings.Join(places, " "); got != want {
			t.Errorf("%q: got %q, want %q", file, got, want)
		}
	}
}

func TestUndoRefusesAFileWhereADirectoryIs(t *testing.T) {
	hunks := mustSplit(t, removed("a"), added("a/b"))
	_, alone := Undo(hunks, Group{0})
	_, together := Undo(hunks, Group{0, 1})
	if alone || !together {
		t.Errorf("it fits alone: %v; together: %v", alone, together)
	}
}

func TestUndoingEveryHunkGivesTheBase(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	text := func() string {
		lines := make([]string, r.IntN(20))
		for i := range lines {
			lines[i] = strings.Repeat("x", 1+r.IntN(5))
		}
		return strings.Join(lines, "\n")
	}
	for range 300 {
		base := map[string]string{"a": text(), "b": text()}
		got := map[string]string{"a": text(), "b": text()}
		hunks := mustSplit(t, edit("a", base["a"], got["a"]), edit("b", base["b"], got["b"]))
		all := Group(r.Perm(len(hunks)))
		slices.Sort(all)
		files, _ := Undo(hunks, all)
		for _, f := range files {
			got[f.Path] = string(f.Text)
		}
		if got["a"] != base["a"] || got["b"] != base["b"] {
			t.Fatalf("got %q, want %q", got, base)
		}
	}
}
