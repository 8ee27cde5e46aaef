package objects

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestReadersSideBySideGetTheirOwnAnswers(t *testing.T) {
	r, files := emptyStore(t), record.Files{}
	var ids []record.ObjectID
	for i := range 2 * busy {
		data := fmt.Append(nil, i)
		files[string(data)], ids = data, append(ids, BlobID(data))
	}
	treeOf(t, r, "", files)
	var group sync.WaitGroup
	for start := range 2 * maxProcesses {
		group.Go(func() {
			read := 0
			err := r.Blobs(ids[start:], record.MaxSize, func(i int, data []byte) {
				if string(data) == fmt.Sprint(start+i) {
					read++
				}
			})
			if err != nil || read != len(ids)-start {
				t.Errorf("read %d of %d blobs: %v", read, len(ids)-start, err)
			}
		})
	}
	group.Wait()
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
	for range maxProcesses {
		if _, err := r.Blob(ids[0], record.MaxSize); err == nil {
			t.Error("a closed repository was read")
		}
	}
}

func TestTheObjectsAfterAHugeOneAreReadWhole(t *testing.T) {
	const limit = 8
	r, huge := emptyStore(t), bytes.Repeat([]byte("h"), 2*maxSkipped)
	contents := [][]byte{[]byte("first"), huge, huge, []byte("between"), huge[:100], []byte("last"), huge}
	files := record.Files{}
	var ids []record.ObjectID
	for i, data := range contents {
		files[fmt.Sprint(i)], ids = data, append(ids, BlobID(data))
	}
	treeOf(t, r, "", files)
	for range 2 {
		var got []string
		if err := r.Blobs(ids, limit, func(_ int, data []byte) { got = append(got, string(data)) }); err != nil {
			t.Fatal(err)
		}
		const cut = "hhhhhhhhh"
		if want := []string{"first", cut, cut, "between", cut, "last", cut}; !slices.Equal(got, want) {
			t.Errorf("read %q", got)
		}
	}
	if err := r.Close(); err != nil {
		t.Error(err)
	}
}
