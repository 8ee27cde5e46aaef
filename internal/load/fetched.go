package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// readFetched reads what the remote's copy of the loop's branch has and the head lacks.
//
//	base---A---B      head
//	        \
//	         C---D    the remote's copy: the decisions that C and D add count already
func readFetched(ctx context.Context, v *View) error {
	l, s := v.Loop, v.Snapshot
	remote, err := l.remoteCopy()
	if err != nil {
		return err
	}
	if remote.Ref == "" || remote.Tip.ID == l.Branch.Tip.ID || slices.Contains(l.Commits, remote.Tip.ID) {
		return nil
	}
	theirs, err := l.Repo.Records(remote.Tip.Tree, l.Dir())
	if err != nil {
		return err
	}
	if theirs[record.FileGraphState] != v.Records[record.FileGraphState] {
		return nil // It holds no loop, or an earlier one of the same name.
	}
	span, err := l.Repo.Between(ctx, l.Branch.Tip.ID, remote.Tip.ID)
	if err != nil {
		return err
	}
	s.Remote = verdict.Remote{
		Name:        strings.TrimPrefix(remote.Ref, gitstate.RemoteRefs),
		Commits:     len(span.Commits),
		Diverged:    !slices.Contains(span.MergeBases, l.Branch.Tip.ID),
		OtherBranch: l.offItsBranch(),
	}
	if s.Remote.Diverged {
		s.Remote.Rewritten, err = l.Repo.OnceHeld(ctx, l.Branch, remote)
		if err != nil {
			return fmt.Errorf("compare %s with %s: %w", l.Branch.Name, s.Remote.Name, err)
		}
	}
	files, err := l.Repo.Read(decisionsBeyond(theirs, v.Records), nil)
	if err != nil {
		return fmt.Errorf("read the decisions on %s: %w", s.Remote.Name, err)
	}
	addFetched(v, files)
	return nil
}

// addFetched puts those decisions among files that the head lacks into the snapshot, after its own.
func addFetched(v *View, files record.Files) {
	s, fetched := v.Snapshot, record.ParseBundle(files)
	for _, damage := range fetched.Damaged {
		if v.Records[damage.File] == "" {
			s.Problems = append(slices.Clip(s.Problems), fmt.Sprintf("on %s: %v", s.Remote.Name, damage))
		}
	}
	v.Fetched = record.Files{}
	for _, d := range fetched.Decisions {
		hash, data := d.Hash(), files[d.File]
		if slices.ContainsFunc(s.Bundle.Decisions, func(own *record.Decision) bool { return own.Hash() == hash }) {
			continue
		}
		if v.Records[d.File] != "" {
			d.File = s.Bundle.NextDecision(d) // Format 1 gave two decisions that were made at once the same name.
		}
		v.Fetched[d.File] = data
		s.Bundle.Decisions = append(s.Bundle.Decisions, d)
		s.Signatures = append(s.Signatures, history.Verify(v.Loop.Project.Signers, []*record.Decision{d})...)
		s.Remote.Decisions++
	}
}

// remoteCopy returns the loop's branch as it was last fetched, or the zero
// Branch. That is origin's of the same name, or else the one that it tracks.
// On the target, or on a bare commit, the loop's usual branch stands in.
func (l *Loop) remoteCopy() (gitstate.Branch, error) {
	name := l.Branch.Name
	switch {
	case !l.Branch.IsLocal() && (name != "" || l.Pull != nil):
		return gitstate.Branch{}, nil // The head is the remote's own.
	case l.offItsBranch():
		name = l.ID.Branch()
	}
	return fetchedBranch(l.Repo, name)
}

// offItsBranch reports whether an open loop is read on its target, as after a local merge, or on a bare commit.
func (l *Loop) offItsBranch() bool {
	return l.Subject == verdict.OpenLoop && (l.Branch.Name == "" || l.Branch.Name == l.Onto.Name)
}

// fetchedBranch returns origin's branch of a name, or else the one that ours tracks, or the zero Branch.
func fetchedBranch(repo *gitstate.Repo, name string) (gitstate.Branch, error) {
	remote, err := repo.FindBranch(name, gitstate.Origin)
	if !errors.Is(err, gitstate.ErrNotFound) {
		return remote, err
	}
	return tracked(repo, name)
}

// tracked returns the remote's branch that a local one tracks, or the zero Branch.
func tracked(repo *gitstate.Repo, name string) (gitstate.Branch, error) {
	remote, remoteErr := repo.Config("branch." + name + ".remote")
	merge, mergeErr := repo.Config("branch." + name + ".merge")
	if err := errors.Join(remoteErr, mergeErr); err != nil {
		return gitstate.Branch{}, err
	}
	if remote == "" || remote == "." {
		return gitstate.Branch{}, nil
	}
	b, err := repo.FindBranch(remote+"/"+strings.TrimPrefix(merge, gitstate.Heads), gitstate.RemoteRefs)
	if errors.Is(err, gitstate.ErrNotFound) {
		return gitstate.Branch{}, nil
	}
	return b, err
}

// FetchedKey changes whenever any remote's branch does. What is cached of an open loop depends on it.
func (p *Project) FetchedKey(ctx context.Context) (string, error) {
	tips, err := p.Repo.RemoteTips(ctx)
	return string(record.NewFields("fetched").Add(tips...).Digest()), err
}
