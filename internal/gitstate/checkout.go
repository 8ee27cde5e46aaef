package gitstate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/gitstate/launch"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// CheckoutOf returns the checkout that has a local branch, or nil. It shares
// this Repo's object reader and is not closed.
func (r *Repo) CheckoutOf(ctx context.Context, branch string) (*Repo, error) {
	// Git is asked, since the user may have switched since the Repo was opened.
	out, err := r.GitLine(ctx, "for-each-ref", "--format=%(HEAD)%(worktreepath)", Heads+branch)
	switch dir := strings.TrimPrefix(out, " "); {
	case err != nil:
		return nil, err
	case strings.HasPrefix(out, "*"), out == "" && branch == r.Branch: // A branch with no commit is not listed.
		return r, nil
	case dir == "":
		return nil, nil
	default:
		if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
			return nil, nil // It was deleted and not yet pruned.
		}
		return r.Sibling(ctx, dir)
	}
}

// Sibling opens another checkout of the same repository.
func (r *Repo) Sibling(ctx context.Context, dir string) (*Repo, error) {
	place := launch.Place{Dir: dir, Env: proc.Without(r.env, location...)}
	other, err := discover(ctx, place, func() ([]byte, error) { return place.Discover(ctx) })
	if err != nil {
		return nil, err
	}
	other.objects, other.memo, other.config, other.awaitOrphans = r.objects, r.memo, r.config, r.awaitOrphans
	return other, nil
}

// ChangedSince lists the tracked files that differ from a commit, wherever HEAD is now.
func (r *Repo) ChangedSince(ctx context.Context, commit record.ObjectID) ([]string, error) {
	out, err := r.Git(ctx, "-c", "diff.autoRefreshIndex=true", "diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=untracked", string(commit), "--")
	return splitNUL(out), err
}

// Edits lists the files that differ from HEAD: staged, unstaged or untracked.
func (r *Repo) Edits(ctx context.Context) ([]string, error) {
	out, err := r.Git(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	files := splitNUL(out)
	for i, entry := range files {
		files[i] = entry[len("XY "):]
	}
	return files, err
}

// IsClean reports whether this checkout holds exactly its HEAD: no edit, no
// untracked file, and no file that sparseness or an index flag hides.
func (r *Repo) IsClean(ctx context.Context) (bool, error) {
	var (
		group errgroup.Group
		edits []string
		index []byte
	)
	group.Go(func() (err error) { edits, err = r.Edits(ctx); return err })
	group.Go(func() (err error) { index, err = r.Git(ctx, "ls-files", "-v", "-z"); return err })
	err := group.Wait()
	hides := slices.ContainsFunc(splitNUL(index), func(entry string) bool { return entry[0] != 'H' })
	return err == nil && len(edits) == 0 && !hides, err
}

// Path returns where a file of the tree lies in this checkout.
func (r *Repo) Path(file string) string { return filepath.Join(r.Top, filepath.FromSlash(file)) }

// StoreWorkingFile stores a working file as `git add` would, line ends and
// filters included, and returns its blob. It returns "" if no regular file is there.
func (r *Repo) StoreWorkingFile(ctx context.Context, file string) (record.ObjectID, error) {
	if info, err := os.Lstat(r.Path(file)); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return "", nil
	}
	id, err := r.GitLine(ctx, "hash-object", "-w", "--", file)
	return record.ObjectID(id), err
}

// RewriteWorkingFile gives an existing regular file new bytes, and stores it
// as StoreWorkingFile does.
func (r *Repo) RewriteWorkingFile(ctx context.Context, file string, data []byte) (record.ObjectID, error) {
	if blob, err := r.StoreWorkingFile(ctx, file); err != nil || blob == "" || blob == BlobID(data) {
		return blob, err
	}
	if err := atomicfile.Write(r.Path(file), data, 0o666); err != nil {
		return "", err
	}
	return r.StoreWorkingFile(ctx, file)
}

// Rebasing returns the branch that this checkout is in the middle of rebasing, or "".
func (r *Repo) Rebasing() string {
	for _, dir := range []string{"rebase-merge", "rebase-apply"} {
		if ref, err := os.ReadFile(filepath.Join(r.GitDir, dir, "head-name")); err == nil {
			if name, ok := strings.CutPrefix(strings.TrimSpace(string(ref)), Heads); ok {
				return name
			}
		}
	}
	return ""
}

// Checkouts lists the directories of all of the repository's worktrees.
func (r *Repo) Checkouts(ctx context.Context) ([]string, error) {
	out, err := r.Git(ctx, "worktree", "list", "--porcelain", "-z")
	var dirs []string
	for _, field := range splitNUL(out) {
		if dir, ok := strings.CutPrefix(field, "worktree "); ok {
			dirs = append(dirs, dir)
		}
	}
	return dirs, err
}
