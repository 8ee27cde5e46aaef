package workspace

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/gitstate/objects"
)

const scratchPrefix = "git-pdca-rehearsal-"

// isScratch reports whether ScratchCopy made a repository.
func isScratch(r *gitstate.Repo) bool { return strings.HasPrefix(filepath.Base(r.Top), scratchPrefix) }

// ScratchCopy returns a repository in a temporary directory with r's branches
// and r's HEAD checked out. It borrows r's objects, can push nowhere, and writes
// nothing to r. remove deletes it and its pools.
func ScratchCopy(
	ctx context.Context, r *gitstate.Repo, defaultBranch string,
) (scratch *gitstate.Repo, remove func() error, err error) {
	dir, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return nil, nil, fmt.Errorf("copy the repository: %w", err)
	}
	scratch, err = copyTo(ctx, r, dir, defaultBranch)
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("copy the repository: %w", err), os.RemoveAll(dir))
	}
	remove = func() error {
		pools, err := poolRoot(scratch)
		return errors.Join(err, scratch.Close(), removeAll(pools), os.RemoveAll(dir))
	}
	return scratch, remove, nil
}

func copyTo(ctx context.Context, r *gitstate.Repo, dir, defaultBranch string) (*gitstate.Repo, error) {
	head, err := r.Head()
	if err != nil {
		return nil, err
	}
	config, err := scratchConfig(r, defaultBranch)
	if err != nil {
		return nil, err
	}
	blueprint := gitstate.Blueprint{Config: config, Borrow: filepath.Join(r.CommonDir, "objects")}
	git, err := gitstate.Create(ctx, dir, blueprint)
	if err != nil {
		return nil, err
	}
	if err := copyHistory(ctx, r, git); err != nil {
		return nil, err
	}
	target := []string{head.Name, "--"}
	if head.Name == "" {
		target = []string{"--detach", string(head.Tip.ID)}
	}
	if err := git.Run(ctx, append([]string{"checkout", "--quiet", "--force"}, target...)...); err != nil {
		return nil, err
	}
	return gitstate.OpenDir(ctx, dir)
}

func scratchConfig(r *gitstate.Repo, defaultBranch string) (map[string]string, error) {
	config := map[string]string{
		"user.name":               objects.ScratchName,
		"user.email":              objects.ScratchEmail,
		"commit.gpgsign":          "false",
		"core.hooksPath":          os.DevNull,
		gitstate.KeyDefaultBranch: defaultBranch,
	}
	partial, err := r.ConfigBool("remote.origin.promisor")
	if err != nil {
		return nil, err
	}
	if partial {
		// A partial clone fetches files as it needs them, and so must its copy.
		config["remote.objects.url"], _ = r.Config("remote.origin.url") // The config has just been read.
		config["remote.objects.promisor"] = "true"
		config["remote.objects.pushurl"] = os.DevNull
	}
	return config, nil
}

// copyHistory gives a new repository r's branches and, if r is shallow, the commits at which its history ends.
func copyHistory(ctx context.Context, r *gitstate.Repo, to gitcmd.Git) error {
	if r.Shallow {
		ends, err := os.ReadFile(filepath.Join(r.CommonDir, "shallow"))
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(to.CommonDir, "shallow"), ends, 0o666); err != nil {
			return err
		}
	}
	refs, err := r.Git.Output(ctx,
		"for-each-ref", "--format=create %(refname) %(objectname)", gitstate.Heads, gitstate.Origin)
	if err != nil {
		return err
	}
	_, err = to.Feed(ctx, refs, "update-ref", "--stdin")
	return err
}
