package gitstate

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
)

func TestAListingDoesNotCrowdOutTheLoopInHand(t *testing.T) {
	file := filepath.Join(t.TempDir(), "memo")
	open := func() *Repo { return &Repo{memo: openMemo(file)} }
	r := open()
	r.memo.put("in hand", "kept")
	r.ExpectMany()
	for i := range 3 * roomForAll {
		r.memo.put(fmt.Sprint(i), "listed")
	}
	r.memo.save()

	r = open()
	if text, _ := r.memo.get("in hand"); text != "kept" || len(r.memo.answers) != 1 {
		t.Errorf("one loop's memo has %d answers, and %q for the loop", len(r.memo.answers), text)
	}
	r.ExpectMany()
	_, first := r.memo.get("0")
	if _, last := r.memo.get(fmt.Sprint(3*roomForAll - 1)); first || !last {
		t.Errorf("a listing's memo has its first answer: %t, and its last: %t", first, last)
	}
}

func FuzzMemo(f *testing.F) {
	f.Add([]byte("1:a2:bc1:d0:"))
	f.Add([]byte("1:a-1:9:b"))
	f.Fuzz(func(t *testing.T, body []byte) {
		file := filepath.Join(t.TempDir(), "memo")
		if err := atomicfile.WritePrivate(file, append([]byte(checksum(body)+"\n"), body...)); err != nil {
			t.Fatal(err)
		}
		read := openMemo(file)
		read.put("new", "answer")
		read.save()
		again := openMemo(file)
		for key, was := range read.answers {
			if text, ok := again.get(key); !ok || text != was.text {
				t.Errorf("%q was %q, and reads back as %q", key, was.text, text)
			}
		}
	})
}
