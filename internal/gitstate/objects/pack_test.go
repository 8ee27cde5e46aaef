package objects

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestGitReadsBackObjectsOfEverySizeLooseAndPacked(t *testing.T) {
	for _, others := range []int{0, unpackLimit} {
		r, files := emptyStore(t), record.Files{}
		// An entry's header grows by a byte at 16, 2,048 and 262,144.
		for _, size := range []int{0, 15, 16, 2047, 2048, 1<<18 - 1, 1 << 18} {
			files[fmt.Sprint("size-", size)] = bytes.Repeat([]byte("x"), size)
		}
		for i := range others {
			files[fmt.Sprint(i)] = fmt.Append(nil, i)
		}
		treeOf(t, r, "", files)
		for name, want := range files {
			if got, err := r.Blob(BlobID(want), record.MaxSize); err != nil || !bytes.Equal(got, want) {
				t.Errorf("beside %d others, %s has %d bytes: %v", others, name, len(got), err)
			}
		}
	}
}
