package gitstate

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

// Blueprint describes a new repository.
type Blueprint struct {
	// Branch is what HEAD names. Empty leaves that to git.
	Branch string
	Config map[string]string
	// Borrow is a directory of objects that the repository reads as its own, or "".
	Borrow string
}

// Create makes an empty repository in dir, with none of the user's template files.
// It returns the way to run git there.
func Create(ctx context.Context, dir string, b Blueprint) (gitcmd.Git, error) {
	git := gitcmd.Git{Dir: dir, Env: proc.Without(os.Environ(), locationVars...), CommonDir: filepath.Join(dir, ".git")}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return git, fmt.Errorf("make a repository: %w", err)
	}
	args := []string{"init", "--quiet", "--template=", "--object-format=sha1"}
	if b.Branch != "" {
		args = append(args, "--initial-branch="+b.Branch)
	}
	if err := git.Run(ctx, args...); err != nil {
		return git, err
	}
	for _, key := range slices.Sorted(maps.Keys(b.Config)) {
		if err := git.Run(ctx, "config", "--", key, b.Config[key]); err != nil {
			return git, err
		}
	}
	if b.Borrow == "" {
		return git, nil
	}
	alternates := filepath.Join(git.CommonDir, "objects", "info", "alternates")
	if err := os.WriteFile(alternates, []byte(b.Borrow+"\n"), 0o666); err != nil {
		return git, fmt.Errorf("borrow objects: %w", err)
	}
	return git, nil
}

// Init makes dir an empty repository on the branch main, with the given config.
func Init(ctx context.Context, dir string, config map[string]string) error {
	_, err := Create(ctx, dir, Blueprint{Branch: "main", Config: config})
	return err
}

// InitClone makes dir an empty partial clone of url: see MakePartial.
func InitClone(ctx context.Context, dir, url string) error {
	config := maps.Clone(withoutBlobs)
	config["remote."+OriginName+".url"] = url
	config["remote."+OriginName+".fetch"] = Tracking("*")
	_, err := Create(ctx, dir, Blueprint{Config: config})
	return err
}
