package workspace

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxPacks bounds what earlier uses leave in a throwaway's store.
const maxPacks = 50

// Throwaway is a repository of two commits, with no history and no object of
// ours that its two trees do not hold. Its user may do anything in Dir.
//
// To be quick it is pooled: the files and a store of objects are kept between
// uses. Dir's own .git is made anew each time, and we never run git by it.
type Throwaway struct {
	// Dir is the checkout, and Objects the store that it borrows from.
	Dir, Objects string

	repo       *gitstate.Repo
	base, head record.ObjectID
	lock       *flock.Flock
}

// TakeThrowaway checks out the tree head as a commit on the tree base.
func TakeThrowaway(ctx context.Context, r *gitstate.Repo, base, head record.ObjectID) (*Throwaway, error) {
	root, err := poolRoot(r)
	if err != nil {
		return nil, fmt.Errorf("find a place for a throwaway repository: %w", err)
	}
	for n := 1; ; n++ {
		dir := filepath.Join(root, "throwaway-"+strconv.Itoa(n))
		lock, err := gitstate.TryLock(dir)
		if err != nil {
			return nil, fmt.Errorf("lock a throwaway repository: %w", err)
		}
		if lock == nil {
			continue
		}
		t := &Throwaway{Dir: dir, Objects: filepath.Join(dir+".store", "objects"), repo: r, base: base, head: head, lock: lock}
		if err := t.Reset(ctx); err != nil {
			return nil, errors.Join(err, t.Release())
		}
		return t, nil
	}
}

// Release returns the throwaway to its pool.
func (t *Throwaway) Release() error { return t.lock.Unlock() }

// Reset undoes whatever was done in Dir.
func (t *Throwaway) Reset(ctx context.Context) error {
	packs, _ := filepath.Glob(filepath.Join(t.Objects, "pack", "*.pack")) // No match counts as none.
	if len(packs) < maxPacks && t.fill(ctx) == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// It is full, or a kill or its last user left it broken.
	err := errors.Join(os.RemoveAll(t.store()), os.RemoveAll(t.Dir))
	if err == nil {
		err = t.fill(ctx)
	}
	if err != nil {
		return fmt.Errorf("prepare the throwaway repository %s: %w", t.Dir, err)
	}
	return nil
}

func (t *Throwaway) store(name ...string) string {
	return filepath.Join(append([]string{filepath.Dir(t.Objects)}, name...)...)
}

func (t *Throwaway) fill(ctx context.Context) error {
	if err := errors.Join(os.MkdirAll(t.Dir, 0o700), os.MkdirAll(filepath.Join(t.Objects, "pack"), 0o700), os.RemoveAll(filepath.Join(t.Dir, ".git"))); err != nil {
		return err
	}
	var both errgroup.Group
	both.Go(func() error { return t.copyObjects(ctx) })
	both.Go(func() error { return t.checkOut(ctx) })
	if err := both.Wait(); err != nil {
		return err
	}
	return t.initialize()
}

// copyObjects packs what the two trees hold and the last two did not.
func (t *Throwaway) copyObjects(ctx context.Context) error {
	wanted := fmt.Sprintf("%s\n%s\n", t.base, t.head)
	had, _ := os.ReadFile(t.store("trees")) // Without it, all is packed.
	if string(had) == wanted {
		return nil
	}
	cmd := t.repo.Command("-c", "pack.useBitmaps=false", "pack-objects", "--revs", "--quiet", "--non-empty", "--window=0", filepath.Join(t.Objects, "pack", "pack"))
	// Git drafts a pack in its object directory, and ours may be on another disk.
	cmd.Env = slices.Concat(cmd.Env, []string{
		"GIT_OBJECT_DIRECTORY=" + t.Objects, "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(filepath.Join(t.repo.CommonDir, "objects")),
	})
	revs := wanted
	for _, tree := range strings.Fields(string(had)) {
		revs += "^" + tree + "\n"
	}
	cmd.Stdin = strings.NewReader(revs)
	if _, err := gitstate.Run(ctx, cmd); err != nil {
		return err
	}
	return atomicfile.WritePrivate(t.store("trees"), []byte(wanted))
}

// plainIndex keeps an index whole in one file, so that it can be copied.
var plainIndex = slices.Concat(whole, []string{
	"-c", "core.splitIndex=false", "-c", "index.sparse=false", "-c", "core.fsmonitor=false", "-c", "core.untrackedCache=false",
	"-c", "core.ignoreStat=false", "-c", "submodule.recurse=false",
})

func (t *Throwaway) checkOut(ctx context.Context) error {
	for _, args := range [][]string{{"read-tree", "--reset", "-u", string(t.head)}, {"clean", "-ffdxq"}} {
		cmd := t.repo.Command(slices.Concat(plainIndex, args)...)
		cmd.Dir, cmd.Env = t.Dir, slices.Concat(cmd.Env, []string{"GIT_WORK_TREE=" + t.Dir, "GIT_INDEX_FILE=" + t.store("index")})
		if _, err := gitstate.Run(ctx, cmd); err != nil {
			return err
		}
	}
	return nil
}

// initialize writes Dir's .git, as gitrepository-layout(5) describes it.
func (t *Throwaway) initialize() error {
	index, err := os.ReadFile(t.store("index"))
	if err != nil {
		return err
	}
	files := record.Files{
		"HEAD":                    []byte("ref: refs/heads/change\n"),
		"config":                  []byte("[user]\nname = git pdca\nemail = pdca@invalid\n"),
		"index":                   index,
		"objects/info/alternates": []byte(t.Objects + "\n"),
		// A change cannot mark its own files as not to be shown.
		"info/attributes": []byte("* !diff\n"),
	}
	parent := ""
	for _, c := range []struct {
		branch string
		tree   record.ObjectID
	}{{"base", t.base}, {"change", t.head}} {
		const nobody = "git pdca <pdca@invalid> 946684800 +0000"
		body := fmt.Appendf(nil, "tree %s\n%sauthor %s\ncommitter %[3]s\n\nThe %s\n", c.tree, parent, nobody, c.branch)
		id := plumbing.ComputeHash(plumbing.CommitObject, body).String()
		var loose bytes.Buffer
		z, _ := zlib.NewWriterLevel(&loose, zlib.NoCompression) // The level is valid.
		fmt.Fprintf(z, "commit %d\x00%s", len(body), body)
		err = errors.Join(err, z.Close())
		files["objects/"+id[:2]+"/"+id[2:]], files[gitstate.Heads+c.branch], parent = loose.Bytes(), []byte(id+"\n"), "parent "+id+"\n"
	}
	for name, data := range files {
		file := filepath.Join(t.Dir, ".git", name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, data, 0o666))
	}
	return err
}

// Patch returns the change as a unified diff, cut to limit+1 bytes. Call it
// before anything else has used Dir.
func (t *Throwaway) Patch(ctx context.Context, limit int) ([]byte, error) {
	file := t.store("patch")
	_, err := gitstate.Run(ctx, proc.Cmd{
		Argv: []string{"git", "diff-tree", "--patch-with-stat", "--find-renames", "--output=" + file, string(t.base), string(t.head)},
		Dir:  t.Dir, Env: append(proc.UntrustedEnv(), "GIT_DIR="+filepath.Join(t.Dir, ".git")),
	})
	if err != nil {
		return nil, err
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	patch, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	return patch, errors.Join(err, f.Close(), os.Remove(file))
}
