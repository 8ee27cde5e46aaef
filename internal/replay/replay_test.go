package replay

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// A tree maps paths to contents. A content that begins with "+x " is executable, and one with "-> " a link.
type tree map[string]string

func entryOf(content string) (Entry, []byte) {
	mode := record.ModeFile
	if rest, ok := strings.CutPrefix(content, "+x "); ok {
		mode, content = "100755", rest
	} else if rest, ok := strings.CutPrefix(content, "-> "); ok {
		mode, content = "120000", rest
	}
	return Entry{mode, blobID([]byte(content))}, []byte(content)
}

func (t tree) entry(path string) Entry {
	content, ok := t[path]
	if !ok {
		return Entry{}
	}
	e, _ := entryOf(content)
	return e
}

func changeOf(from, to tree) (c record.Change) {
	both := tree{}
	maps.Copy(both, from)
	maps.Copy(both, to)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		if a, b := from.entry(path), to.entry(path); a != b {
			c = append(c, record.FileChange{Path: path, OldMode: a.Mode, Old: a.ID, NewMode: b.Mode, New: b.ID})
		}
	}
	return c
}

// A clone has the old base, the base and the head, and nothing of what was accepted.
type clone struct{ old, base, head tree }

func (c clone) File(path string) (Entry, error) { return c.base.entry(path), nil }

func (c clone) SinceRemoval(string) (record.Change, error) { return changeOf(c.old, c.base), nil }

func (c clone) Blob(id record.ObjectID, _ int) ([]byte, bool, error) {
	for _, t := range []tree{c.old, c.base, c.head} {
		for _, content := range t {
			if e, data := entryOf(content); e.ID == id {
				return data, true, nil
			}
		}
	}
	return nil, false, nil
}

func (c clone) keeps(t *testing.T, accepted tree) bool {
	t.Helper()
	kept, err := Gives(changeOf(c.old, accepted), changeOf(c.base, c.head), c)
	if err != nil {
		t.Fatal(err)
	}
	return kept
}

// text makes a line of each letter.
func text(letters string) string {
	var b strings.Builder
	for _, letter := range letters {
		fmt.Fprintf(&b, "line %c\n", letter)
	}
	return b.String()
}

func TestGives(t *testing.T) {
	var (
		old, ours, theirs, both = text("abcdefgh"), text("aBcdefgh"), text("abcdefGh"), text("aBcdefGh")

		f   = func(content string) tree { return tree{"f": content} }
		g   = func(content string) tree { return tree{"g": content} }
		cut = func(content string) tree { return f(strings.TrimSuffix(content, "\n")) }
		bin = func(content string) tree { return f("\x00" + content) }
	)
	tests := []struct {
		name                      string
		old, accepted, base, head tree
		want                      bool
	}{
		{"edits apart", f(old), f(ours), f(theirs), f(both), true},
		{"the base's edit is dropped", f(old), f(ours), f(theirs), f(ours), false},
		{"the accepted edit is dropped", f(old), f(ours), f(theirs), f(theirs), false},
		{"a further edit", f(old), f(ours), f(theirs), f(text("aBcDefGh")), false},
		{"a further file", f(old), f(ours), f(theirs), tree{"f": both, "g": "x"}, false},
		{"edits that touch", f(old), f(ours), f(text("abCdefgh")), f(text("aBCdefgh")), false},
		{"a resolved conflict", f(old), f(ours), f(text("aXcdefgh")), f(ours), false},
		{"the base has one of the edits", f(old), f(text("aBcDefgh")), f(both), f(text("aBcDefGh")), true},
		{"the base has all the edits", f(old), f(ours), f(both), f(both), true},
		{"the base has one of the files", tree{}, tree{"f": old, "g": "x"}, f(old), tree{"f": old, "g": "x"}, true},
		{"both add a file", tree{}, f(ours), f(theirs), f(ours), false},
		{"no final newline", cut(old), cut(ours), cut(theirs), cut(both), true},
		{"the base adds the final newline", cut(old), cut(ours), f(old), f(ours), true},
		{"a final newline is slipped in", cut(old), cut(ours), cut(theirs), f(both), false},
		{"the base changes the mode", f(old), f(ours), f("+x " + old), f("+x " + ours), true},
		{"the change changes the mode", f(old), f("+x " + ours), f(theirs), f("+x " + both), true},
		{"a mode is slipped in", f(old), f(ours), f(theirs), f("+x " + both), false},
		{"the base makes it a link", f(old), f(ours), f("-> " + old), f("-> " + ours), false},
		{"both edit a binary", bin(old), bin(ours), bin(theirs), bin(both), false},
		{"the base moves a binary", bin(old), bin(ours), g("\x00" + old), g("\x00" + ours), true},
		{"the base renames", f(old), f(ours), g(old), g(ours), true},
		{"the base renames and edits", f(old), f(ours), g(theirs), g(both), true},
		{"the change renames", f(old), g(old), f(theirs), g(theirs), true},
		{"the change renames and edits", f(old), g(ours), f(theirs), g(both), true},
		{"a rename drops the base's edit", f(old), g(ours), f(theirs), g(ours), false},
		{"both rename alike", f(old), g(ours), g(theirs), g(both), true},
		{"both rename apart", f(old), tree{"h": old}, g(old), tree{"g": old, "h": old}, false},
		{"both delete", tree{"f": old, "g": "x"}, g("y"), g("x"), g("y"), true},
		{"the base edits what is deleted", f(old), tree{}, f(theirs), tree{}, false},
		{"the base renames what is deleted", f(old), tree{}, g(old), g(old), false},
		{"the base deletes what is edited", f(old), f(ours), tree{}, f(ours), false},
		{"the edit goes to an older copy", tree{"f": old, "g": old}, tree{"f": ours, "g": old}, g(old), g(ours), false},
		{
			"the edit goes to another file's rename",
			tree{"f": old, "h": theirs}, tree{"f": ours, "h": theirs}, g(theirs), g(both), false,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			if got := (clone{tt.old, tt.base, tt.head}).keeps(t, tt.accepted); got != tt.want {
				t.Errorf("Gives = %v, want %v", got, tt.want)
			}
		})
	}
}

func TestEqualChangesNeedNoRead(t *testing.T) {
	change := changeOf(tree{"f": "a"}, tree{"f": "b"})
	if kept, err := Gives(change, change, nil); !kept || err != nil {
		t.Errorf("Gives = %v, %v", kept, err)
	}
}

func TestAStackRebuildsTheLowerChangesFile(t *testing.T) {
	var (
		main, lower, upper    = text("abcdefgh"), text("Abcdefgh"), text("AbcDefgh")
		moved, rebased, final = text("abcdefgH"), text("AbcdefgH"), text("AbcDefgH")
	)
	f := func(content string) tree { return tree{"f": content} }
	versions := func(string) ([]record.ObjectID, error) {
		return []record.ObjectID{blobID([]byte(rebased)), blobID([]byte(moved)), blobID([]byte(main))}, nil
	}
	for name, tt := range map[string]struct {
		has   tree
		lower record.Change
		want  bool
	}{
		"from the lower record":         {tree{"1": main, "2": moved}, changeOf(f(main), f(lower)), true},
		"never from a blob that's left": {tree{"1": main, "2": moved, "3": lower}, nil, false},
	} {
		earlier := changeOf(f(lower), f(upper))
		base := Stack{Lower: tt.lower, Versions: versions}.Under(earlier, clone{tt.has, f(rebased), f(final)})
		if got, err := Gives(earlier, changeOf(f(rebased), f(final)), base); got != tt.want || err != nil {
			t.Errorf("%s: Gives = %v, %v", name, got, err)
		}
	}
}
