package gitstate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// OriginName is the remote that holds the policy and the ledger.
const OriginName = "origin"

// RemoteURL returns the URL that git fetches a remote from, or "" if there is no such remote.
func (r *Repo) RemoteURL(ctx context.Context, remote string) (string, error) {
	url, err := r.GitLine(ctx, "remote", "get-url", "--", remote)
	if proc.ExitCode(err) == 2 {
		return "", nil
	}
	return url, err
}

// Tracking is the refspec that brings origin's copy of a branch up to date.
func Tracking(branch string) string { return "+" + Heads + branch + ":" + Origin + branch }

// InitClone makes dir an empty repository whose origin is url.
func InitClone(ctx context.Context, dir, url string) error {
	for _, args := range [][]string{{"init", "--quiet", "--template="}, {"remote", "add", "--", OriginName, url}} {
		if _, err := Run(ctx, proc.Cmd{Argv: append([]string{"git"}, args...), Dir: dir, Env: proc.Without(os.Environ(), location...)}); err != nil {
			return err
		}
	}
	return nil
}

// Switch checks out a local branch and carries the user's edits along.
func (r *Repo) Switch(ctx context.Context, name string) error {
	if err := r.GitWrite(ctx, nil, "switch", "--quiet", "--no-guess", "--", name); err != nil {
		return fault.Heldf("%w", err)
	}
	r.Branch = name
	return nil
}

// Visit checks out a commit with HEAD detached, and returns the way back. Both
// moves overwrite edits, so it is for a checkout that has none.
func (r *Repo) Visit(ctx context.Context, commit record.ObjectID) (back func() error, err error) {
	checkout := func(args ...string) error {
		return r.GitWrite(ctx, nil, slices.Concat([]string{"-c", "core.hooksPath=" + os.DevNull, "checkout", "--quiet", "--force"}, args, []string{"--"})...)
	}
	was, err := r.Head()
	if err != nil && !errors.Is(err, ErrUnborn) {
		return nil, err
	}
	r.Branch = ""
	return func() error {
		if was.Tip.ID == "" {
			return nil
		}
		r.Branch = was.Name
		return checkout(cmp.Or(was.Name, string(was.Tip.ID)))
	}, checkout("--detach", string(commit))
}

// PushRemote returns the remote that `git push` would use for a branch.
func (r *Repo) PushRemote(branch string) (string, error) {
	for _, key := range []string{"branch." + branch + ".pushRemote", "remote.pushDefault", "branch." + branch + ".remote"} {
		if remote, err := r.Config(key); err != nil || remote != "" && remote != "." {
			return remote, err
		}
	}
	return OriginName, nil
}

// Fetch fetches refspecs, or commits by id, from a remote's name or URL.
func (r *Repo) Fetch(ctx context.Context, remote string, refspecs ...string) error {
	return r.fetch(ctx, nil, remote, refspecs)
}

// FetchWhole is Fetch, but it makes a shallow clone whole.
func (r *Repo) FetchWhole(ctx context.Context, remote string, refspecs ...string) error {
	if !r.Shallow {
		return r.Fetch(ctx, remote, refspecs...)
	}
	err := r.fetch(ctx, []string{"--unshallow"}, remote, refspecs)
	r.Shallow = err != nil
	return err
}

func (r *Repo) fetch(ctx context.Context, flags []string, remote string, refspecs []string) error {
	_, err := r.Git(ctx, slices.Concat([]string{
		"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc",
	}, flags, []string{"--", remote}, refspecs)...)
	return err
}

// RemoteRefs maps the refs of a remote that match a pattern to their objects.
func (r *Repo) RemoteRefs(ctx context.Context, remote, pattern string) (map[string]record.ObjectID, error) {
	out, err := r.Git(ctx, "ls-remote", "--refs", "--", remote, pattern)
	refs := map[string]record.ObjectID{}
	for _, line := range lines(out) {
		id, ref, _ := strings.Cut(line, "\t")
		refs[ref] = record.ObjectID(id)
	}
	return refs, err
}

// PushRecords fast-forwards a remote's branch to a commit of records. It runs
// no hook, as record commits run none.
func (r *Repo) PushRecords(ctx context.Context, remote string, commit record.ObjectID, branch string) error {
	_, err := r.Git(ctx, "push", "--quiet", "--no-verify", "--no-follow-tags", "--no-recurse-submodules", "--", remote, string(commit)+":"+Heads+branch)
	return err
}

// PushBranch pushes exactly the Tip of a local branch, through the user's hooks.
// It replaces commits on the remote only if the local branch once held them.
func (r *Repo) PushBranch(ctx context.Context, remote string, b Branch) error {
	if now, err := r.Resolve(b.Ref); err != nil {
		return err
	} else if now.ID != b.Tip.ID {
		return ErrMoved
	}
	push := func(flags ...string) (rejected bool, err error) {
		out, err := r.Git(ctx, slices.Concat([]string{"push", "--porcelain", "--set-upstream"}, flags, []string{"--", remote, b.Ref + ":" + b.Ref})...)
		return err != nil && bytes.Contains(out, []byte("\t[rejected]")), err
	}
	if rejected, err := push(); !rejected {
		return err
	}
	// Our note of the remote may lag behind our own last push, and git's own
	// --force-if-includes reads the reflog only back to the last fetch.
	theirs, err := r.RemoteRefs(ctx, remote, b.Ref)
	if err != nil {
		return err
	}
	if had, err := r.onceHeld(ctx, b, theirs[b.Ref]); err != nil {
		return err
	} else if had {
		if rejected, err := push("--force-with-lease=" + b.Ref + ":" + string(theirs[b.Ref])); !rejected {
			return err
		}
	}
	return fault.Heldf("%s has commits on %s that this branch never had; take them in with git pull --rebase %[1]s %[2]s, and publish again", remote, b.Name)
}

// onceHeld reports whether a commit was ever part of a local branch, by its reflog.
func (r *Repo) onceHeld(ctx context.Context, b Branch, commit record.ObjectID) (bool, error) {
	if _, err := r.Resolve(string(commit)); errors.Is(err, ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	tips, err := r.Git(ctx, "rev-list", "--walk-reflogs", b.Ref, "--")
	if err != nil {
		return false, err
	}
	cmd := r.Command("rev-list", "-1", "--stdin", string(commit))
	cmd.Stdin = strings.NewReader("^" + strings.Join(append(lines(tips), string(b.Tip.ID)), "\n^") + "\n")
	unseen, err := Run(ctx, cmd)
	return len(unseen) == 0, err
}

// HasTree reports whether this clone has a tree.
func (r *Repo) HasTree(id record.ObjectID) (bool, error) {
	if id == "" {
		return false, nil
	}
	obj, err := r.objects.named(string(id))
	return obj.kind == plumbing.TreeObject, err
}

// CommonAncestor returns a merge base of two commits, or "" if they have none.
func (r *Repo) CommonAncestor(ctx context.Context, a, b record.ObjectID) (record.ObjectID, error) {
	id, err := r.GitLine(ctx, "merge-base", string(a), string(b))
	if proc.ExitCode(err) == 1 {
		return "", nil
	}
	return record.ObjectID(id), err
}

// FetchBranches brings origin's copy of the branches with some prefixes up to
// date. Unlike a name, a prefix that origin lacks is no error.
func (r *Repo) FetchBranches(ctx context.Context, prefixes ...string) error {
	refspecs := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		refspecs[i] = "+" + Heads + prefix + "*:" + Origin + prefix + "*"
	}
	return r.fetch(ctx, []string{"--prune"}, OriginName, refspecs)
}

// PushForward moves a branch on origin forward to a commit, through the user's hooks.
func (r *Repo) PushForward(ctx context.Context, commit record.ObjectID, branch string) error {
	_, err := r.Git(ctx, "push", "--quiet", "--no-follow-tags", "--", OriginName, string(commit)+":"+Heads+branch)
	return err
}

// FetchPruning is Fetch, but it also deletes our copies of refs that the remote no longer has.
func (r *Repo) FetchPruning(ctx context.Context, remote string, refspecs ...string) error {
	return r.fetch(ctx, []string{"--prune"}, remote, refspecs)
}
