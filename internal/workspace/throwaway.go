package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/gitstate/objects"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	throwawayPool Pool = "throwaway"
	// maxPacks bounds what earlier uses leave in a throwaway's store.
	maxPacks = 50
	// MaxDiffedFile is the size above which a patch treats a file as binary. To compare
	// texts, git takes some 130 bytes of memory for each line.
	MaxDiffedFile = 2 << 20
)

// Throwaway is a repository of two commits, with no history and no object of
// ours that its two trees do not hold. Its user may do anything in Dir.
//
//	base---change      HEAD is the branch change
//
// To be quick it is pooled: the files, and a store of objects beside them, are kept between uses.
// Dir's own .git is made anew each time, and we never run git by it once its user has had it.
type Throwaway struct {
	// Dir is the checkout, and Objects the directory that it borrows its objects from.
	Dir, Objects string

	slot
	repo       *gitstate.Repo
	base, head record.ObjectID
}

// TakeThrowaway checks out the tree head as a commit on the tree base.
func TakeThrowaway(ctx context.Context, r *gitstate.Repo, base, head record.ObjectID) (*Throwaway, error) {
	s, err := takeSlot(r, throwawayPool)
	if err != nil {
		return nil, err
	}
	t := &Throwaway{Dir: s.dir, slot: s, repo: r, base: base, head: head}
	t.Objects = t.inStore("objects")
	if err := t.Reset(ctx); err != nil {
		return nil, errors.Join(err, t.Release())
	}
	return t, nil
}

// Reset undoes whatever was done in Dir.
func (t *Throwaway) Reset(ctx context.Context) error {
	packs, _ := filepath.Glob(filepath.Join(t.Objects, "pack", "*.pack")) // No match counts as none.
	if len(packs) < maxPacks {
		if err := t.fill(ctx); err == nil {
			return nil
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// It is full, or a kill or its last user left it broken.
	if err := t.empty(); err != nil {
		return fmt.Errorf("empty the throwaway repository %s: %w", t.Dir, err)
	}
	if err := t.fill(ctx); err != nil {
		return fmt.Errorf("prepare the throwaway repository %s: %w", t.Dir, err)
	}
	return nil
}

// Patch returns a unified diff to the head from a tree of our repository, cut to limit+1 bytes.
// Call it before anything else has used Dir.
func (t *Throwaway) Patch(ctx context.Context, from record.ObjectID, limit int) ([]byte, error) {
	file := t.inStore("patch")
	git := gitcmd.Git{Dir: t.Dir, Env: proc.UntrustedEnv()}
	git = git.WithEnv("GIT_DIR="+filepath.Join(t.Dir, ".git"), t.ourObjects())
	err := git.Run(ctx, "-c", "core.bigFileThreshold="+strconv.Itoa(MaxDiffedFile),
		"diff-tree", "--patch-with-stat", "--find-renames", "--output="+file, string(from), string(t.head))
	if err != nil {
		return nil, err
	}
	f, err := os.Open(file)
	if err != nil {
		return nil, fmt.Errorf("read the patch: %w", err)
	}
	patch, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	return patch, errors.Join(err, f.Close(), os.Remove(file))
}

// ourObjects is the variable that lets one git command read our repository's objects.
func (t *Throwaway) ourObjects() string {
	return "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(filepath.Join(t.repo.CommonDir, "objects"))
}

func (t *Throwaway) fill(ctx context.Context) error {
	err := errors.Join(
		os.MkdirAll(t.Dir, 0o700),
		os.MkdirAll(filepath.Join(t.Objects, "pack"), 0o700),
		os.RemoveAll(filepath.Join(t.Dir, ".git")),
	)
	if err != nil {
		return err
	}
	var both errgroup.Group
	both.Go(func() error { return t.copyObjects(ctx) })
	both.Go(func() error { return t.checkOut(ctx) })
	if err := both.Wait(); err != nil {
		return err
	}
	return t.makeRepository(ctx)
}

// copyObjects packs what the two trees hold and the last two did not.
func (t *Throwaway) copyObjects(ctx context.Context) error {
	wanted := fmt.Sprintf("%s\n%s\n", t.base, t.head)
	had, _ := os.ReadFile(t.inStore("trees")) // Without it, all is packed.
	if string(had) == wanted {
		return nil
	}
	revisions := wanted
	for tree := range strings.FieldsSeq(string(had)) {
		revisions += "^" + tree + "\n"
	}
	// Git drafts a pack in its object directory, and ours may be on another disk.
	git := t.repo.Git.WithEnv("GIT_OBJECT_DIRECTORY="+t.Objects, t.ourObjects())
	_, err := git.Feed(ctx, revisions, "-c", "pack.useBitmaps=false",
		"pack-objects", "--revs", "--quiet", "--non-empty", "--window=0", filepath.Join(t.Objects, "pack", "pack"))
	if err != nil {
		return err
	}
	return atomicfile.WritePrivate(t.inStore("trees"), []byte(wanted))
}

// checkOut makes Dir's files those of head, by our own repository and an index in the store.
func (t *Throwaway) checkOut(ctx context.Context) error {
	git := t.repo.Git.WithEnv("GIT_WORK_TREE="+t.Dir, "GIT_INDEX_FILE="+t.inStore("index"))
	git.Dir = t.Dir
	// These keep the index whole in one file, so that it can be copied.
	options := plainly(
		"-c", "core.splitIndex=false", "-c", "index.sparse=false", "-c", "core.fsmonitor=false",
		"-c", "core.untrackedCache=false", "-c", "core.ignoreStat=false", "-c", "submodule.recurse=false",
	)
	readTree := []string{"read-tree", "--reset", "-u", string(t.head)}
	if err := git.Run(ctx, slices.Concat(options, readTree)...); err != nil {
		return err
	}
	return git.Run(ctx, slices.Concat(options, []string{"clean", "-ffdxq"})...)
}

// makeRepository gives Dir a new .git, with the two commits and the index of its files.
func (t *Throwaway) makeRepository(ctx context.Context) error {
	git, err := gitstate.Create(ctx, t.Dir, gitstate.Blueprint{
		Branch: "change",
		Config: map[string]string{"user.name": objects.ScratchName, "user.email": objects.ScratchEmail},
		Borrow: t.Objects,
	})
	if err != nil {
		return err
	}
	index, err := os.ReadFile(t.inStore("index"))
	if err != nil {
		return err
	}
	err = errors.Join(
		os.WriteFile(filepath.Join(git.CommonDir, "index"), index, 0o666),
		os.MkdirAll(filepath.Join(git.CommonDir, "info"), 0o777),
		// A change cannot mark its own files as not to be shown.
		os.WriteFile(filepath.Join(git.CommonDir, "info", "attributes"), []byte("* !diff\n"), 0o666),
	)
	if err != nil {
		return err
	}
	return t.commit(ctx, git)
}

// commit makes the two branches. They tell nothing of who made the change, or when.
func (t *Throwaway) commit(ctx context.Context, git gitcmd.Git) error {
	scratch := objects.Scratch{At: time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)}
	base, baseErr := scratch.Add("The base", t.base)
	change, changeErr := scratch.Add("The change", t.head, base.ID)
	if err := errors.Join(baseErr, changeErr); err != nil {
		return err
	}
	if err := scratch.Write(ctx, git); err != nil {
		return err
	}
	refs := fmt.Sprintf("create refs/heads/base %s\ncreate refs/heads/change %s\n", base.ID, change.ID)
	_, err := git.Feed(ctx, refs, plainly("-c", "core.logAllRefUpdates=false", "update-ref", "--stdin")...)
	return err
}
