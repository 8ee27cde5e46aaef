// Command replaytrial measures package replay against git on a real history.
//
//	go run ./tools/replaytrial [-max N] REPOSITORY
//
// It takes each merged branch that shares a file with what its target did
// meanwhile, has git merge it and rebase it, and counts how many clean results
// are known as the branch's replay. It then prunes the original branches and
// asks again. All of that happens in a scratch clone.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
)

func main() {
	limit := flag.Int("max", 200, "how many branches to try, newest first")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: replaytrial [-max N] REPOSITORY")
		os.Exit(2)
	}
	if err := run(context.Background(), flag.Arg(0), *limit); err != nil {
		fmt.Fprintln(os.Stderr, "replaytrial:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, source string, limit int) error {
	dir, err := os.MkdirTemp("", "replaytrial")
	if err != nil {
		return fmt.Errorf("make a scratch directory: %w", err)
	}
	defer os.RemoveAll(dir)
	err = gitcmd.Git{Env: os.Environ()}.Run(ctx, "clone", "--quiet", "--no-tags", "--no-local",
		"--config=user.name=trial", "--config=user.email=trial@example.com", "--config=commit.gpgSign=false",
		"--config=gc.auto=0", "--config=core.logAllRefUpdates=false", "--", source, dir)
	if err != nil {
		return fmt.Errorf("clone %s: %w", source, err)
	}
	var rebased []result
	err = withTrial(ctx, dir, func(t *trial) (err error) {
		rebased, err = t.replayAll(ctx, limit)
		return err
	})
	if err != nil {
		return err
	}
	// A new reader, since the old one keeps the pruned packs open.
	return withTrial(ctx, dir, func(t *trial) error { return t.askAgain(ctx, rebased) })
}

func withTrial(ctx context.Context, dir string, use func(*trial) error) error {
	repo, err := gitstate.OpenDir(ctx, dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	return use(&trial{repo})
}
