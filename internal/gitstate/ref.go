package gitstate

import (
	"cmp"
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
	Origin = remotes + OriginName + "/"

	remotes = "refs/remotes/"
)

// Branch is a branch and its tip.
type Branch struct {
	// Name is without a prefix, such as "main".
	Name string
	// Ref is the full ref that Tip was read from. It is empty for a bare commit.
	Ref string
	Tip Commit
}

// Label names the branch in a message, and tells a remote's copy from the local one.
func (b Branch) Label() string {
	switch {
	case b.Name == "":
		return "commit " + b.Tip.ID.Short()
	case b.Remote() != "":
		return b.Remote() + "/" + b.Name
	}
	return b.Name
}

// Remote names the remote that the branch is a copy from, or is "".
func (b Branch) Remote() string {
	label, ok := strings.CutPrefix(b.Ref, remotes)
	if !ok {
		return ""
	}
	remote, _, _ := strings.Cut(label, "/")
	return remote
}

// IsLocal reports whether the branch is one that we can commit to.
func (b Branch) IsLocal() bool { return strings.HasPrefix(b.Ref, Heads) }

// ErrUnborn means that the branch has no commit yet.
var ErrUnborn = errors.New("this repository has no commit yet")

// Head returns what is checked out. With ErrUnborn, all but the Tip is set.
func (r *Repo) Head() (Branch, error) {
	b := Branch{Name: r.Branch}
	if r.Branch != "" {
		b.Ref = Heads + r.Branch
	}
	tip, err := r.Resolve(cmp.Or(b.Ref, "HEAD"))
	if errors.Is(err, ErrNotFound) {
		return b, fault.Usagef("%w; run git pdca init", ErrUnborn)
	}
	b.Tip = tip
	return b, err
}

// FindBranch returns the branch with a name under the first prefix that has it, or ErrNotFound.
func (r *Repo) FindBranch(name string, prefixes ...string) (Branch, error) {
	if isPlainName(name) {
		for _, prefix := range prefixes {
			tip, err := r.Resolve(prefix + name)
			if errors.Is(err, ErrNotFound) {
				continue
			}
			return Branch{Name: name, Ref: prefix + name, Tip: tip}, err
		}
	}
	return Branch{}, fmt.Errorf("branch %q: %w", name, ErrNotFound)
}

// FindRemoteBranch returns our copy of a remote's branch by a label such as "upstream/main", or ErrNotFound.
func (r *Repo) FindRemoteBranch(label string) (Branch, error) {
	remote, name, _ := strings.Cut(label, "/")
	if !isPlainName(remote) || name == "" {
		return Branch{}, fmt.Errorf("branch %q: %w", label, ErrNotFound)
	}
	return r.FindBranch(name, remotes+remote+"/")
}

// isPlainName reports whether git reads a name as a ref, and not as a revision such as main~1.
func isPlainName(name string) bool {
	return name != "" && !strings.ContainsAny(name, " \t\r\n~^:?*[\\") &&
		!strings.Contains(name, "..") && !strings.Contains(name, "@{")
}

// Branches lists local branches, then those of origin that have no local
// namesake, but no integration line. Of each Tip only ID and Tree are set.
func (r *Repo) Branches(ctx context.Context) ([]Branch, error) {
	lines, err := r.Git.Lines(ctx, "for-each-ref", "--format=%(objectname) %(tree) %(refname)", Heads, Origin)
	if err != nil {
		return nil, err
	}
	var branches []Branch
	seen := map[string]bool{"HEAD": true}
	for _, line := range lines {
		fields := strings.SplitN(line, " ", 3)
		tip, ref := Commit{ID: record.ObjectID(fields[0]), Tree: record.ObjectID(fields[1])}, fields[2]
		name, local := strings.CutPrefix(ref, Heads)
		if !local {
			name = strings.TrimPrefix(ref, Origin)
		}
		if seen[name] || tip.Tree == "" || strings.HasPrefix(name, record.LinePrefix) {
			continue
		}
		seen[name] = true
		branches = append(branches, Branch{Name: name, Ref: ref, Tip: tip})
	}
	return branches, nil
}

// UpdateRef moves a ref only if it is still at from. An empty from creates it.
func (r *Repo) UpdateRef(ctx context.Context, ref string, from, to record.ObjectID, why string) error {
	return r.Git.Write(ctx, nil, "update-ref", "-m", why, "--", ref, string(to), string(from))
}
