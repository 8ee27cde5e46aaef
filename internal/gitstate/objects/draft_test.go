package objects

import (
	"errors"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestADraftIsReadAtEachVersionAndStoredAtItsLast(t *testing.T) {
	r := emptyStore(t)
	base := treeOf(t, r, "", record.Files{"a/old": []byte("old")})
	draft := r.Draft(base)
	var versions []record.ObjectID
	for _, files := range []record.Files{{"a/b/kept": []byte("kept"), "a/note": []byte("first")}, {"a/note": []byte("second")}} {
		var edit Edit
		edit.Put("", files)
		if err := draft.Apply(&edit); err != nil {
			t.Fatal(err)
		}
		versions = append(versions, draft.Tree)
		read := ok(r.Read(Listing{"old": BlobID([]byte("old")), "note": ok(r.Lookup(draft.Tree, "a/note")).ID}, nil))
		if string(read["old"]) != "old" || string(read["note"]) != string(files["a/note"]) {
			t.Errorf("the draft reads as %q", read)
		}
	}
	if err := draft.Store(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := ok(
		r.git.Output(t.Context(), "ls-tree", "-r", "--name-only", string(versions[1])),
	); got != "a/b/kept\na/note\na/old\n" {
		t.Errorf("git lists %q", got)
	}
	_, fsckErr := r.git.Output(t.Context(), "fsck", "--no-dangling")
	if _, err := r.git.Output(t.Context(), "cat-file", "-e", string(versions[0])); err == nil || fsckErr != nil {
		t.Error("the first version was stored, or the last is not whole:", errors.Join(err, fsckErr))
	}
}
