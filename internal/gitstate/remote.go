package gitstate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/gitstate/objects"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// OriginName is the remote that holds the policy and the ledger.
const OriginName = "origin"

// Remotes exchanges commits with other repositories. A remote is a name or a URL.
type Remotes struct {
	git      gitcmd.Git
	store    *objects.Store
	settings Settings
	// awaitOthers waits, once, for a fetch or a push that may have outlived a killed run.
	awaitOthers func()
}

// exchange runs a fetch or a push.
func (r Remotes) exchange(ctx context.Context, args ...string) (string, error) {
	r.awaitOthers()
	return r.git.Exchange(ctx, args...)
}

// Push quietly pushes refspecs, and no tag that they do not name.
func (r Remotes) Push(ctx context.Context, flags []string, remote string, refspecs ...string) error {
	_, err := r.exchange(ctx, slices.Concat(
		[]string{"push", "--quiet", "--no-follow-tags"}, flags, []string{"--", remote}, refspecs,
	)...)
	return err
}

// Tracking is the refspec that brings origin's copy of a branch up to date.
func Tracking(branch string) string { return "+" + Heads + branch + ":" + Origin + branch }

// RemoteURL returns the URL that git fetches a remote from, or "" if there is no such remote.
func (r Remotes) RemoteURL(ctx context.Context, remote string) (string, error) {
	if listed, err := r.settings.Config("remote." + remote + ".url"); listed == "" {
		return "", err
	}
	// Git applies url.<base>.insteadOf, and exits 2 for a remote that only the user's global config names.
	url, err := r.git.Line(ctx, "remote", "get-url", "--", remote)
	if proc.ExitCode(err) == 2 {
		return "", nil
	}
	return url, err
}

// PushRemote returns the remote that `git push` would use for a branch.
func (r Remotes) PushRemote(branch string) (string, error) {
	section := "branch." + branch
	for _, key := range []string{section + ".pushRemote", "remote.pushDefault", section + ".remote"} {
		remote, err := r.settings.Config(key)
		if err != nil {
			return "", err
		}
		if remote != "" && remote != "." {
			return remote, nil
		}
	}
	return OriginName, nil
}

// RemoteRefs maps the refs of a remote that match a pattern to their objects.
func (r Remotes) RemoteRefs(ctx context.Context, remote, pattern string) (map[string]record.ObjectID, error) {
	lines, err := r.git.Lines(ctx, "ls-remote", "--refs", "--", remote, pattern)
	if err != nil {
		return nil, err
	}
	refs := map[string]record.ObjectID{}
	for _, line := range lines {
		id, ref, _ := strings.Cut(line, "\t")
		refs[ref] = record.ObjectID(id)
	}
	return refs, nil
}

// RemoteTrees returns the tree of a branch on each remote that had it at the last fetch.
func (r Remotes) RemoteTrees(ctx context.Context, branch string) ([]record.ObjectID, error) {
	trees, err := r.git.Lines(ctx, "for-each-ref", "--format=%(tree)", "refs/remotes/*/"+branch)
	return objectIDs(trees), err
}

// Fetch fetches refspecs, or commits by id.
func (r Remotes) Fetch(ctx context.Context, remote string, refspecs ...string) error {
	return r.fetch(ctx, nil, remote, refspecs)
}

// FetchPruning is Fetch, but it also deletes our copies of refs that the remote no longer has.
func (r Remotes) FetchPruning(ctx context.Context, remote string, refspecs ...string) error {
	return r.fetch(ctx, []string{"--prune"}, remote, refspecs)
}

// FetchBranches brings origin's copy of the branches with some prefixes up to
// date. Unlike a name, a prefix that origin lacks is no error.
func (r Remotes) FetchBranches(ctx context.Context, prefixes ...string) error {
	refspecs := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		refspecs[i] = Tracking(prefix + "*")
	}
	return r.FetchPruning(ctx, OriginName, refspecs...)
}

// FetchWhole is Fetch, but it makes a shallow clone whole.
func (r *Repo) FetchWhole(ctx context.Context, remote string, refspecs ...string) error {
	if !r.Shallow {
		return r.Fetch(ctx, remote, refspecs...)
	}
	if err := r.fetch(ctx, []string{"--unshallow"}, remote, refspecs); err != nil {
		return err
	}
	r.Shallow = false
	return nil
}

func (r Remotes) fetch(ctx context.Context, flags []string, remote string, refspecs []string) error {
	_, err := r.exchange(ctx, slices.Concat(
		[]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"},
		flags, []string{"--", remote}, refspecs,
	)...)
	return err
}

// OnlyIfAt is the option that makes the push of a ref a compare-and-swap.
func OnlyIfAt(ref string, at record.ObjectID) string {
	return "--force-with-lease=" + ref + ":" + string(at)
}

// PushRecords fast-forwards a remote's branch to a commit of records. It runs no hook, as record commits run none.
func (r Remotes) PushRecords(ctx context.Context, remote string, commit record.ObjectID, branch string) error {
	return r.Push(ctx, []string{"--no-verify", "--no-recurse-submodules"}, remote, string(commit)+":"+Heads+branch)
}

// PushForward moves a branch on origin forward to a commit, through the user's hooks.
func (r Remotes) PushForward(ctx context.Context, commit record.ObjectID, branch string) error {
	return r.Push(ctx, nil, OriginName, string(commit)+":"+Heads+branch)
}

// PushBranch pushes exactly the Tip of a local branch, through the user's hooks.
// It replaces commits on the remote only if the local branch once held them:
//
//	A---B---P'  local, after a rebase
//	 \
//	  P         The remote's tip is replaced if it is P, which was once ours,
//	   \
//	    X       and not if it is X, which someone else added.
func (r Remotes) PushBranch(ctx context.Context, remote string, b Branch) error {
	now, err := r.store.Resolve(b.Ref)
	if err != nil {
		return err
	}
	if now.ID != b.Tip.ID {
		return ErrMoved
	}
	if err := r.push(ctx, remote, b); !errors.Is(err, errRejected) {
		return err
	}
	// Our note of the remote may lag behind our own last push, and git's own
	// --force-if-includes reads the reflog only back to the last fetch.
	refs, err := r.RemoteRefs(ctx, remote, b.Ref)
	if err != nil {
		return err
	}
	theirs := refs[b.Ref]
	wasOurs, err := r.onceHeld(ctx, b, theirs)
	if err != nil {
		return err
	}
	if wasOurs {
		err := r.push(ctx, remote, b, OnlyIfAt(b.Ref, theirs))
		if !errors.Is(err, errRejected) {
			return err
		}
	}
	return fault.Heldf("%s has commits on %s that this branch never had; "+
		"take them in with git pull --rebase %[1]s %[2]s, and publish again", remote, b.Name)
}

// errRejected means that a push would have dropped commits of the remote's.
var errRejected = errors.New("the push was rejected")

func (r Remotes) push(ctx context.Context, remote string, b Branch, flags ...string) error {
	out, err := r.exchange(ctx, slices.Concat(
		[]string{"push", "--porcelain", "--set-upstream"}, flags, []string{"--", remote, b.Ref + ":" + b.Ref},
	)...)
	if err == nil {
		return nil
	}
	if strings.Contains(out, "\t[rejected]") {
		return errRejected
	}
	return err
}

// onceHeld reports whether a commit was ever part of a branch, by its reflog. A bare commit has none.
func (r Remotes) onceHeld(ctx context.Context, b Branch, commit record.ObjectID) (bool, error) {
	_, err := r.store.Resolve(string(commit))
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	var tips []string
	if b.Ref != "" {
		if tips, err = r.git.Lines(ctx, "rev-list", "--walk-reflogs", b.Ref, "--"); err != nil {
			return false, err
		}
	}
	excluded := "^" + strings.Join(append(tips, string(b.Tip.ID)), "\n^") + "\n"
	unseen, err := r.git.Feed(ctx, excluded, "rev-list", "-1", "--stdin", string(commit))
	if err != nil {
		return false, err
	}
	return unseen == "", nil
}
