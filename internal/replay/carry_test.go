package replay

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// A fullClone also has the files of other commits.
type fullClone struct {
	clone
	other tree
}

func (c fullClone) Blob(id record.ObjectID, limit int) ([]byte, bool, error) {
	if data, found, _ := (clone{head: c.other}).Blob(id, limit); found {
		return data, true, nil
	}
	return c.clone.Blob(id, limit)
}

func TestCarry(t *testing.T) {
	var (
		old, ours, theirs, both = text("abcdefgh"), text("aBcdefgh"), text("abcdefGh"), text("aBcdefGh")
		clash, further          = text("aXcdefgh"), text("aBcDefGh")

		f      = func(content string) tree { return tree{"f": content} }
		g      = func(content string) tree { return tree{"g": content} }
		marked = func(ours, theirs string) string {
			return "<<<<<<< " + earlierSide + "\n" + ours + "=======\n" + theirs + ">>>>>>> " + baseSide + "\n"
		}
		conflict = text("a") + marked(text("B"), text("X")) + text("cdefgh")
	)
	tests := []struct {
		name                           string
		old, decided, base, head, want tree
		// other replaces decided as what the clone has beside the three trees.
		other          tree
		conflict, lost string
	}{
		{name: "the same base", old: f(old), decided: f(ours), base: f(old), head: f(both), want: f(ours)},
		{name: "edits apart", old: f(old), decided: f(ours), base: f(theirs), head: f(further), want: f(both)},
		{name: "the edit is dropped", old: f(old), decided: f(ours), base: f(theirs), head: f(theirs), want: f(both)},
		{name: "the base renames", old: f(old), decided: f(ours), base: g(theirs), head: g(further), want: g(both)},
		{name: "the change renames", old: f(old), decided: g(ours), base: f(theirs), head: g(further), want: g(both)},
		{name: "both rename", old: f(old), decided: g(ours), base: g(theirs), head: g(further), want: g(both)},
		{name: "both delete", old: f(old), decided: tree{}, base: tree{}, head: tree{}, want: tree{}},
		{
			name: "the base sets a mode", old: f(old), decided: f(ours), base: f("+x " + old), head: f("+x " + both),
			want: f("+x " + ours),
		},
		{
			name: "a conflict", old: f(old), decided: f(ours), base: f(clash), head: f(ours),
			want: f(conflict), conflict: "f",
		},
		{
			name: "both add, with no final newline", decided: f("x"), base: f("y"), head: f("y"),
			want: f(marked("x\n", "y\n")), conflict: "f",
		},
		{
			name: "our binary wins", old: f("\x00"), decided: f("\x00a"), base: f("\x00b"), head: f("\x00a"),
			want: f("\x00b"), conflict: "f",
		},
		{
			name: "their binary wins", old: f("\x00"), decided: f("\x00a"), base: f("\x00b"), head: f("\x00b"),
			want: f("\x00a"), conflict: "f",
		},
		{name: "the base deletes", old: f(old), decided: f(ours), base: tree{}, want: f(ours), conflict: "f"},
		{name: "the base edits what is deleted", old: f(old), base: f(theirs), want: f(theirs), conflict: "f"},
		{
			name:     "a file for a directory",
			decided:  tree{"f/g": old},
			base:     f(old),
			want:     tree{"f/g": old},
			conflict: "f",
		},
		{
			name: "rebuilt from a rebased commit", old: f(old), decided: f(ours), base: f(theirs), head: f(further),
			other: f(both), want: f(both),
		},
		{
			name: "lost", old: f(old), decided: f(ours), base: f(theirs), head: f(further),
			other: tree{}, want: f(theirs), lost: "f",
		},
		{
			name: "lost and dropped", old: f(old), decided: f(ours), base: f(old), head: f(old),
			other: tree{}, want: f(droppedLine + old), lost: "f",
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			repo := fullClone{clone{tt.old, tt.base, tt.head}, tt.other}
			if tt.other == nil {
				repo.other = tt.decided
			}
			versions := func(path string) (ids []record.ObjectID, _ error) {
				for _, at := range []tree{tt.head, tt.other, tt.base} {
					ids = append(ids, at.entry(path).ID)
				}
				return slices.DeleteFunc(ids, func(id record.ObjectID) bool { return id == "" }), nil
			}
			got, err := Carry(changeOf(tt.old, tt.decided), changeOf(tt.base, tt.head), repo, versions)
			if err != nil {
				t.Fatal(err)
			}
			want := map[string]Entry{}
			for _, file := range changeOf(tt.base, tt.want) {
				want[file.Path] = after(file)
			}
			maps.DeleteFunc(got.Files, func(path string, e Entry) bool { return e == tt.base.entry(path) })
			if !maps.Equal(got.Files, want) {
				t.Errorf("got %v with the blobs %q, want %q", got.Files, got.Made, tt.want)
			}
			if strings.Join(got.Conflicts, " ") != tt.conflict || strings.Join(got.Lost, " ") != tt.lost {
				t.Errorf("got the conflicts %q and the lost files %q", got.Conflicts, got.Lost)
			}
		})
	}
}
