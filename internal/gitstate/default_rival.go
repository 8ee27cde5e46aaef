package gitstate

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// By custom, a clone of a fork gives this name to the repository that was forked.
const (
	upstreamName = "upstream"
	upstream     = remotes + upstreamName + "/"
)

// rivalsOf lists the branches that may be the true default in place of b: upstream's, when origin is
// a fork, and origin's main, when b is a master that was renamed and not pruned. A rival has a policy.
func (r *Repo) rivalsOf(ctx context.Context, b Branch) ([]Branch, error) {
	name, err := r.upstreamDefault(ctx, b.Name)
	if err != nil {
		return nil, err
	}
	labels := []string{upstreamName + "/" + name}
	if b.Ref == Origin+"master" {
		labels = append(labels, OriginName+"/main")
	}
	var rivals []Branch
	for _, label := range labels {
		rival, err := r.FindRemoteBranch(label)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		policy, err := r.Lookup(rival.Tip.Tree, record.FileConfig)
		if err != nil {
			return nil, err
		}
		if policy.ID != "" && rival.Tip.ID != b.Tip.ID {
			rivals = append(rivals, rival)
		}
	}
	return rivals, nil
}

// upstreamDefault returns the name of upstream's default branch, which is ours unless upstream/HEAD says otherwise.
func (r *Repo) upstreamDefault(ctx context.Context, ours string) (string, error) {
	_, err := r.Resolve(upstream + "HEAD")
	if errors.Is(err, ErrNotFound) {
		return ours, nil
	}
	if err != nil {
		return "", err
	}
	return r.remoteHead(ctx, upstream)
}

// againstRivals returns b, or the rival that is plainly the default in its place.
//
//	A---B---C   upstream/main
//	 \
//	  F         A fork that is at A or B only lags, so C is the default. At F it may be a project of its own.
//	            That is a doubt if F and C differ in policy, unless the local branch tracks upstream.
func (r *Repo) againstRivals(ctx context.Context, b Branch) (Branch, error) {
	rivals, err := r.rivalsOf(ctx, b)
	if err != nil {
		return Branch{}, err
	}
	tracked, err := r.Config("branch." + b.Name + ".remote")
	if err != nil {
		return Branch{}, err
	}
	for _, rival := range rivals {
		forked := rival.Remote() == upstreamName
		if forked && tracked == upstreamName {
			return rival, nil
		}
		own, err := r.Between(ctx, rival.Tip.ID, b.Tip.ID)
		if err != nil {
			return Branch{}, err
		}
		lags := len(own.Commits) == 0
		if forked && lags {
			return rival, nil
		}
		if b.IsLocal() || !forked && !lags {
			continue // The first is work that was never pushed; the second, a master that lives on.
		}
		if err := r.requireSamePolicy(b, rival); err != nil {
			return Branch{}, err
		}
	}
	return b, nil
}

func (r *Repo) requireSamePolicy(b, rival Branch) error {
	for _, path := range []string{record.FileConfig, record.DirPolicy} {
		ours, ourErr := r.Lookup(b.Tip.Tree, path)
		theirs, theirErr := r.Lookup(rival.Tip.Tree, path)
		if err := errors.Join(ourErr, theirErr); err != nil {
			return err
		}
		if ours != theirs {
			return fault.Usagef("%s and %s differ in policy, and either may be the default branch; "+
				"say which with git config %s %[2]s, or %[1]s", b.Label(), rival.Label(), KeyDefaultBranch)
		}
	}
	return nil
}
