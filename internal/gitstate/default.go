package gitstate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// KeyDefaultBranch names the default branch in git config. `init` notes a NAME there, for want of origin/HEAD.
// A person settles a doubt with REMOTE/NAME.
const KeyDefaultBranch = "pdca.defaultBranch"

// usualDefaults are the names that git and the forges give a default branch.
var usualDefaults = []string{"main", "master"}

// IsUsualDefault reports whether a name is main or master.
func IsUsualDefault(name string) bool { return slices.Contains(usualDefaults, name) }

// DefaultBranch returns the branch that holds the policy. A remote's copy comes first, because that is the one
// that CI sees. Where the clone does not show which branch it is, the error says how to settle that.
//
// The usual clone costs no process: origin/HEAD names main or master, and that has no rival.
func (r *Repo) DefaultBranch() (Branch, error) {
	ctx := context.Background() // Like the reading of objects, this is brief and local.
	if IsUsualDefault(r.originHead) {
		b, err := r.FindBranch(r.originHead, Origin)
		if err != nil {
			return Branch{}, err
		}
		rivals, err := r.rivalsOf(ctx, b)
		if err != nil {
			return Branch{}, err
		}
		if len(rivals) == 0 {
			return b, nil
		}
	}
	chosen, err := r.ChosenDefault()
	if err != nil {
		return Branch{}, err
	}
	if chosen != "" {
		return r.fetchedChoice(chosen)
	}
	b, err := r.likelyDefault(ctx)
	if err != nil {
		return Branch{}, err
	}
	return r.againstRivals(ctx, b)
}

// ChosenDefault returns the REMOTE/NAME that a person has named as the default branch, or "".
func (r *Repo) ChosenDefault() (string, error) {
	noted, err := r.Config(KeyDefaultBranch)
	if err != nil {
		return "", err
	}
	remote, _, qualified := strings.Cut(noted, "/")
	if !qualified {
		return "", nil
	}
	url, err := r.Config("remote." + remote + ".url")
	if url == "" {
		return "", err // It is a branch such as release/2.
	}
	return noted, nil
}

func (r *Repo) fetchedChoice(chosen string) (Branch, error) {
	b, err := r.FindRemoteBranch(chosen)
	if errors.Is(err, ErrNotFound) {
		return b, fault.Usagef("git config %s names %s, which this clone lacks; fetch it, or change the setting",
			KeyDefaultBranch, chosen)
	}
	return b, err
}

// likelyDefault returns the only branch that has one of the default's possible names.
func (r *Repo) likelyDefault(ctx context.Context) (Branch, error) {
	names, err := r.defaultNames()
	if err != nil {
		return Branch{}, err
	}
	var found []Branch
	for _, name := range names {
		b, err := r.FindBranch(name, Origin, Heads)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return Branch{}, err
		}
		found = append(found, b)
	}
	if len(found) == 0 && r.Narrow() {
		return Branch{}, fault.Usagef("the default branch is %w in this clone, which fetches only some branches; run "+
			"git remote set-branches origin '*' && git fetch origin && git remote set-head origin --auto", ErrNotFound)
	}
	if len(found) != 1 {
		return Branch{}, fault.Usagef("the default branch is %w in this clone; fetch it and run "+
			"git remote set-head origin --auto, or name it with git config %s NAME", ErrNotFound, KeyDefaultBranch)
	}
	if !found[0].IsLocal() {
		return found[0], nil
	}
	gone, err := r.goneFromOrigin(ctx, found[0].Name)
	if gone {
		return Branch{}, fault.Usagef("origin has no %s, so yours may hold an old policy; run "+
			"git remote set-head origin --auto, or name the default branch with git config %s origin/NAME",
			found[0].Name, KeyDefaultBranch)
	}
	return found[0], err
}

// defaultNames returns the names that the default branch may have:
// that of origin/HEAD, else the one that `init` noted, else the usual ones.
func (r *Repo) defaultNames() ([]string, error) {
	url, err := r.Config("remote." + OriginName + ".url")
	if err != nil {
		return nil, err
	}
	noted, _ := r.Config(KeyDefaultBranch) // The config has just been read.
	// A checkout's HEAD is whatever its owner was working on.
	trusted := IsUsualDefault(r.originHead) || !r.isCheckout(url)
	switch {
	case r.originHead != "" && trusted:
		return []string{r.originHead}, nil
	case noted != "":
		return []string{noted}, nil
	}
	return usualDefaults, nil
}

// isCheckout reports whether a remote's URL is that of a repository on this machine which is not bare.
func (r *Repo) isCheckout(url string) bool {
	if url == "" {
		return false
	}
	dir := strings.TrimPrefix(url, "file://")
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(r.Top, dir)
	}
	if filepath.Base(dir) != ".git" {
		dir = filepath.Join(dir, ".git")
	}
	_, err := os.Stat(dir)
	return err == nil
}

// goneFromOrigin tells a branch that origin has renamed or deleted from one that was never pushed.
func (r *Repo) goneFromOrigin(ctx context.Context, name string) (bool, error) {
	url, err := r.Config("remote." + OriginName + ".url")
	if url == "" {
		return false, err
	}
	head, err := r.remoteHead(ctx, Origin)
	if err != nil {
		return false, err
	}
	if head != "" && r.originHead == "" {
		return true, nil // origin/HEAD dangles.
	}
	branches, err := r.Branches(ctx)
	if err != nil {
		return false, err
	}
	tracked, _ := r.Config("branch." + name + ".remote") // The config has just been read.
	mayReplace := func(b Branch) bool {
		return !b.IsLocal() && b.Name != record.LedgerBranch &&
			(tracked == OriginName || IsUsualDefault(b.Name))
	}
	return slices.ContainsFunc(branches, mayReplace), nil
}

// remoteHead returns the branch that a remote's HEAD names, even if that is gone. It is "" if there is no HEAD.
func (r *Repo) remoteHead(ctx context.Context, prefix string) (string, error) {
	ref, err := r.Git.Line(ctx, "symbolic-ref", "--quiet", prefix+"HEAD")
	if proc.ExitCode(err) == 1 {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("read %sHEAD: %w", prefix, err)
	}
	return strings.TrimPrefix(ref, prefix), nil
}
