package objects

import (
	"fmt"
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
