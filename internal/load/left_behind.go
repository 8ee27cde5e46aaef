package load

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// RefusalLeftBehind returns a signed refusal that a loop's branch has, here or
// as it was fetched, and that a commit which lands the loop lacks. It returns nil if there is none.
//
//	base-----M      M lands the loop with its accept, A
//	    \   /
//	     `-A---R    R is a rejection, perhaps only on the remote's copy
func (p *Project) RefusalLeftBehind(
	ctx context.Context, id record.LoopID, landing record.ObjectID,
) (*record.Decision, error) {
	commit, err := p.Repo.Commit(landing)
	if err != nil {
		return nil, err
	}
	landed, err := p.Repo.Records(commit.Tree, id.Dir(p.Root()))
	if err != nil {
		return nil, err
	}
	branches, err := copiesOf(ctx, p, id)
	if err != nil {
		return nil, err
	}
	for _, b := range branches {
		theirs, err := p.Repo.Records(b.Tip.Tree, id.Dir(p.Root()))
		if err != nil {
			return nil, err
		}
		if theirs[record.FileGraphState] != landed[record.FileGraphState] {
			continue
		}
		refusals, err := refusalsBeyond(p.Repo, theirs, landed)
		if err != nil {
			return nil, err
		}
		for _, d := range refusals {
			listed, err := history.EverListed(ctx, p.Repo, p.Default.Tip.ID, d)
			if err != nil {
				return nil, err
			}
			if d.Loop == id && (listed || p.Signers.Verify(d) == nil) {
				return d, nil
			}
		}
	}
	return nil, nil
}

// copiesOf lists a loop's usual branch, or else all that have the loop, and the remote's copy of each.
func copiesOf(ctx context.Context, p *Project, id record.LoopID) ([]gitstate.Branch, error) {
	usual, err := p.Repo.FindBranch(id.Branch(), gitstate.Heads, gitstate.Origin)
	branches := []gitstate.Branch{usual}
	if errors.Is(err, gitstate.ErrNotFound) {
		branches, err = branchesWith(ctx, p, id)
	}
	if err != nil {
		return nil, err
	}
	for _, b := range slices.Clone(branches) {
		remote, err := p.Handle(verdict.OpenLoop, id, b, p.Base, p.Base.Tip).remoteCopy()
		if err != nil {
			return nil, err
		}
		if remote.Ref != "" {
			branches = append(branches, remote)
		}
	}
	return branches, nil
}

// refusalsBeyond returns the refusals, not yet verified, that one copy of a loop's records has and another lacks.
func refusalsBeyond(repo *gitstate.Repo, theirs, ours gitstate.Listing) ([]*record.Decision, error) {
	extra, extraErr := decisionsOnlyIn(repo, theirs, ours)
	// A formatter may have passed over one copy of a file.
	reformatted, reformattedErr := decisionsOnlyIn(repo, ours, theirs)
	isOurs := func(d *record.Decision) bool {
		return slices.ContainsFunc(reformatted, func(own *record.Decision) bool { return own.Hash() == d.Hash() })
	}
	return slices.DeleteFunc(verdict.Refusals(extra), isOurs), errors.Join(extraErr, reformattedErr)
}

// decisionsOnlyIn reads the decisions whose files differ from those of another listing.
func decisionsOnlyIn(repo *gitstate.Repo, records, other gitstate.Listing) ([]*record.Decision, error) {
	files, err := repo.Read(decisionsBeyond(records, other), nil)
	return record.ParseBundle(files).Decisions, err
}

// decisionsBeyond lists the decision files that another listing does not have as they are.
func decisionsBeyond(records, other gitstate.Listing) gitstate.Listing {
	beyond := maps.Clone(records)
	maps.DeleteFunc(beyond, func(name string, blob record.ObjectID) bool {
		return path.Dir(name) != record.DirDecisions || blob == other[name]
	})
	return beyond
}
