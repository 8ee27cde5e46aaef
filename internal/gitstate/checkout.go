package gitstate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Checkouts lists the directories of all of the repository's worktrees.
func (r *Repo) Checkouts(ctx context.Context) ([]string, error) {
	fields, err := r.Git.Fields(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return nil, err
	}
	var dirs []string
	for _, field := range fields {
		if dir, ok := strings.CutPrefix(field, "worktree "); ok {
			dirs = append(dirs, dir)
		}
	}
	return dirs, nil
}

// CheckoutOf returns the checkout that has a local branch, or nil if none has. It is not to be closed.
func (r *Repo) CheckoutOf(ctx context.Context, branch string) (*Repo, error) {
	// The user may have switched since the Repo was opened. With reftable, this file names no branch.
	if branch == r.Branch && gitDir(r.GitDir).read("HEAD") == "ref: "+Heads+branch {
		return r, nil
	}
	out, err := r.Git.Line(ctx, "for-each-ref", "--format=%(HEAD)%(worktreepath)", Heads+branch)
	if err != nil {
		return nil, err
	}
	unborn := out == "" && branch == r.Branch // A branch with no commit is not listed.
	if unborn || strings.HasPrefix(out, "*") {
		return r, nil
	}
	dir := strings.TrimPrefix(out, " ")
	if dir == "" {
		return nil, nil
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, nil // It was deleted and not yet pruned.
	}
	return r.Sibling(ctx, dir)
}

// Switch checks out a local branch and carries the user's edits along.
func (r *Repo) Switch(ctx context.Context, name string) error {
	err := r.Git.Write(ctx, nil, "switch", "--quiet", "--no-overwrite-ignore", "--no-guess", "--", name)
	if err != nil {
		return fault.Heldf("%w", err)
	}
	r.Branch = name
	return nil
}

// SwitchNew makes a branch at a commit and checks it out. The user's edits come along.
func (r *Repo) SwitchNew(ctx context.Context, name string, at Commit) (Branch, error) {
	err := r.Git.Write(ctx, nil, "switch", "--quiet", "--no-overwrite-ignore", "--create", name, string(at.ID))
	if err != nil {
		return Branch{}, fault.Heldf("%w", err)
	}
	r.Branch = name
	return Branch{Name: name, Ref: Heads + name, Tip: at}, nil
}

// ChangedSince lists the tracked files that differ from a commit, wherever HEAD is now.
func (r *Repo) ChangedSince(ctx context.Context, commit record.ObjectID) ([]string, error) {
	return r.Git.Fields(ctx, "-c", "diff.autoRefreshIndex=true",
		"diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=untracked", string(commit), "--")
}

// Edits lists the files that differ from HEAD: staged, unstaged or untracked.
func (r *Repo) Edits(ctx context.Context) ([]string, error) {
	files, err := r.Git.Fields(ctx,
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	for i, entry := range files {
		files[i] = entry[len("XY "):]
	}
	return files, nil
}

// Path returns where a file of the tree lies in this checkout.
func (r *Repo) Path(file string) string { return filepath.Join(r.Top, filepath.FromSlash(file)) }

// StoreWorkingFile stores a working file as `git add` would, line ends and
// filters included, and returns its blob. It returns "" if no regular file is there.
func (r *Repo) StoreWorkingFile(ctx context.Context, file string) (record.ObjectID, error) {
	info, err := os.Lstat(r.Path(file))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("store a working file: %w", err)
	}
	if !info.Mode().IsRegular() {
		return "", nil
	}
	id, err := r.Git.Line(ctx, "hash-object", "-w", "--", file)
	return record.ObjectID(id), err
}

// RewriteWorkingFile gives an existing regular file new bytes, and stores it as StoreWorkingFile does.
func (r *Repo) RewriteWorkingFile(ctx context.Context, file string, data []byte) (record.ObjectID, error) {
	blob, err := r.StoreWorkingFile(ctx, file)
	if err != nil {
		return "", err
	}
	if blob == "" || blob == BlobID(data) {
		return blob, nil
	}
	if err := atomicfile.Write(r.Path(file), data, 0o666); err != nil {
		return "", err
	}
	return r.StoreWorkingFile(ctx, file)
}
