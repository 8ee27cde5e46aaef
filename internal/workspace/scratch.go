package workspace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

// ScratchCopy returns a repository in a temporary directory with our branches
// and our HEAD checked out. It borrows our objects, can push nowhere, and writes
// nothing to ours. remove deletes it and its pools.
func ScratchCopy(ctx context.Context, r *gitstate.Repo, defaultBranch string) (scratch *gitstate.Repo, remove func() error, err error) {
	dir, err := os.MkdirTemp("", "git-pdca-rehearsal-")
	if err != nil {
		return nil, nil, err
	}
	if err = copyTo(ctx, r, dir, defaultBranch); err == nil {
		scratch, err = gitstate.OpenDir(ctx, dir)
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("copy the repository: %w", err), os.RemoveAll(dir))
	}
	return scratch, func() error {
		pools, err := poolRoot(scratch)
		return errors.Join(err, scratch.Close(), os.RemoveAll(pools), os.RemoveAll(dir))
	}, nil
}

func copyTo(ctx context.Context, r *gitstate.Repo, dir, defaultBranch string) error {
	head, err := r.Head()
	if err != nil {
		return err
	}
	refs, err := r.Git(ctx, "for-each-ref", "--format=create %(refname) %(objectname)", gitstate.Heads, gitstate.Origin)
	if err != nil {
		return err
	}
	git := func(stdin []byte, args ...string) error {
		_, err := gitstate.Run(ctx, proc.Cmd{Argv: append([]string{"git"}, args...), Dir: dir, Env: r.EnvElsewhere(), Stdin: bytes.NewReader(stdin)})
		return err
	}
	if err := git(nil, "init", "--quiet", "--template=", "--object-format=sha1"); err != nil {
		return err
	}
	gitDir := filepath.Join(dir, ".git")
	shallow, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
	if err == nil {
		err = atomicfile.WritePrivate(filepath.Join(gitDir, "shallow"), shallow)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err = errors.Join(err, atomicfile.WritePrivate(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(filepath.Join(r.CommonDir, "objects")+"\n"))); err != nil {
		return err
	}
	config := map[string]string{
		"user.name": "git pdca", "user.email": "pdca@invalid", "commit.gpgsign": "false", "core.hooksPath": os.DevNull, gitstate.KeyDefaultBranch: defaultBranch,
	}
	if partial, err := r.ConfigBool("remote.origin.promisor"); err != nil {
		return err
	} else if partial {
		// A partial clone fetches files as it needs them, and so must its copy.
		config["remote.objects.url"], _ = r.Config("remote.origin.url") // The config has just been read.
		config["remote.objects.promisor"], config["remote.objects.pushurl"] = "true", os.DevNull
	}
	for key, value := range config {
		if err := git(nil, "config", "--", key, value); err != nil {
			return err
		}
	}
	if err := git(refs, "update-ref", "--stdin"); err != nil {
		return err
	}
	if head.Name == "" {
		return git(nil, "checkout", "--quiet", "--force", "--detach", string(head.Tip.ID))
	}
	return git(nil, "checkout", "--quiet", "--force", head.Name, "--")
}
