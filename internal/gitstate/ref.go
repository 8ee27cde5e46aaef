package gitstate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// The prefixes of local branches and of origin's.
const (
	Heads  = "refs/heads/"
	Origin = "refs/remotes/origin/"

	// KeyDefaultBranch is where `init` notes the default branch in git config.
	KeyDefaultBranch = "pdca.defaultBranch"
)

// Branch is a branch and its tip.
type Branch struct {
	// Name is without a prefix, such as "main".
	Name string
	// Ref is the full ref that Tip was read from. It is empty for a bare commit.
	Ref string
	Tip Commit
}

// Label names the branch in a message, and tells origin's copy from the local one.
func (b Branch) Label() string {
	switch {
	case b.Name == "":
		return "commit " + b.Tip.ID.Short()
	case strings.HasPrefix(b.Ref, Origin):
		return "origin/" + b.Name
	}
	return b.Name
}

// IsLocal reports whether the branch is one that we can commit to.
func (b Branch) IsLocal() bool { return strings.HasPrefix(b.Ref, Heads) }

// ErrUnborn means that the branch has no commit yet.
var ErrUnborn = errors.New("this repository has no commit yet")

// Head returns what is checked out. With ErrUnborn, all but the Tip is set.
func (r *Repo) Head() (Branch, error) {
	b, name := Branch{Name: r.Branch}, "HEAD"
	if r.Branch != "" {
		b.Ref = Heads + r.Branch
		name = b.Ref
	}
	var err error
	if b.Tip, err = r.Resolve(name); errors.Is(err, ErrNotFound) {
		return b, fault.Usagef("%w; run git pdca init", ErrUnborn)
	}
	return b, err
}

// FindBranch returns the branch with a name under the first prefix that has
// it, or ErrNotFound.
func (r *Repo) FindBranch(name string, prefixes ...string) (Branch, error) {
	// Anything else would be read as a revision, such as main~1.
	if name != "" && !strings.ContainsAny(name, " \t\r\n~^:?*[\\") && !strings.Contains(name, "..") && !strings.Contains(name, "@{") {
		for _, prefix := range prefixes {
			if tip, err := r.Resolve(prefix + name); !errors.Is(err, ErrNotFound) {
				return Branch{Name: name, Ref: prefix + name, Tip: tip}, err
			}
		}
	}
	return Branch{}, fmt.Errorf("branch %q: %w", name, ErrNotFound)
}

// DefaultBranch returns the branch that holds the policy: origin/HEAD, else
// the one that `init` noted, else the only one of main and master. Origin's
// copy comes first, because that is the one that CI sees.
func (r *Repo) DefaultBranch() (Branch, error) {
	name := r.originHead
	if name == "" {
		var err error
		if name, err = r.Config(KeyDefaultBranch); err != nil {
			return Branch{}, err
		}
	}
	candidates := []string{name}
	if name == "" {
		candidates = []string{"main", "master"}
	}
	var found []Branch
	for _, candidate := range candidates {
		b, err := r.FindBranch(candidate, Origin, Heads)
		if err == nil {
			found = append(found, b)
		} else if !errors.Is(err, ErrNotFound) {
			return b, err
		}
	}
	if len(found) != 1 {
		return Branch{}, fault.Usagef("the default branch is %w in this clone; fetch it and run git remote set-head origin --auto, or name it with git config %s NAME",
			ErrNotFound, KeyDefaultBranch)
	}
	return found[0], nil
}

// Branches lists local branches, then those of origin that have no local
// namesake, but no integration line. Of each Tip only ID and Tree are set.
func (r *Repo) Branches(ctx context.Context) ([]Branch, error) {
	out, err := r.Git(ctx, "for-each-ref", "--format=%(objectname) %(tree) %(refname)", Heads, Origin)
	var branches []Branch
	seen := map[string]bool{"HEAD": true}
	for _, line := range lines(out) {
		fields := strings.SplitN(line, " ", 3)
		name, local := strings.CutPrefix(fields[2], Heads)
		if !local {
			name = strings.TrimPrefix(name, Origin)
		}
		if !seen[name] && fields[1] != "" && !strings.HasPrefix(name, record.LinePrefix) {
			seen[name] = true
			branches = append(branches, Branch{Name: name, Ref: fields[2], Tip: Commit{ID: record.ObjectID(fields[0]), Tree: record.ObjectID(fields[1])}})
		}
	}
	return branches, err
}

// UpdateRef moves a ref only if it is still at from. An empty from creates it.
func (r *Repo) UpdateRef(ctx context.Context, ref string, from, to record.ObjectID, why string) error {
	return r.GitWrite(ctx, nil, "update-ref", "-m", why, "--", ref, string(to), string(from))
}

// SwitchNew makes a branch at a commit and checks it out. The user's edits come along.
func (r *Repo) SwitchNew(ctx context.Context, name string, at Commit) (Branch, error) {
	if err := r.GitWrite(ctx, nil, "switch", "--quiet", "--create", name, string(at.ID)); err != nil {
		return Branch{}, fault.Heldf("%w", err)
	}
	r.Branch = name
	return Branch{Name: name, Ref: Heads + name, Tip: at}, nil
}

// IsPrivate reports whether no ref but the local branch holds its tip, so that
// replacing the tip rewrites nothing that was pushed, tagged or built on.
func (r *Repo) IsPrivate(ctx context.Context, b Branch) (bool, error) {
	out, err := r.Git(ctx, "rev-list", "-1", string(b.Tip.ID), "--not", "--exclude="+b.Name, "--branches", "--remotes", "--tags")
	return len(out) > 0, err
}
