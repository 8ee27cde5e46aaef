package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

func TestTidyingRemovesWhatIsIdleOrDoesNotFit(t *testing.T) {
	r := emptyRepo(t)
	const day = 24 * time.Hour
	fill := func(pool Pool, age time.Duration) slot {
		s := ok(takeSlot(r, pool))
		t.Cleanup(func() { _ = s.Release() })
		err := writeFiles(s.dir, map[string][]byte{"file": make([]byte, 100)})
		if err = errors.Join(err, os.Chtimes(s.lock.Path(), time.Time{}, time.Now().Add(-age))); err != nil {
			t.Fatal(err)
		}
		return s
	}
	newest, older, idle, held := fill("a", 0), fill("b", day), fill("c", 20*day), fill("d", 30*day)
	if err := errors.Join(newest.Release(), older.Release(), idle.Release()); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		room int64
		want []bool
	}{{1000, []bool{true, true, false, true}}, {150, []bool{true, false, false, true}}} {
		tidy(filepath.Dir(ok(poolRoot(r))), step.room)
		got := []bool{isDir(newest.dir), isDir(older.dir), isDir(idle.dir), isDir(held.dir)}
		if !slices.Equal(got, step.want) {
			t.Errorf("with room for %d bytes, the slots that stay are %v, want %v", step.room, got, step.want)
		}
	}
}
