package hosted

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// fetchPull fetches a pull request's head, its base, the default branch and the ledger.
func fetchPull(
	ctx context.Context, repo *gitstate.Repo, pr *forge.Pull,
) (head, base, policy gitstate.Branch, err error) {
	book, err := ledger.Open(repo)
	if err != nil {
		return head, base, policy, err
	}
	head.Name, base.Name = pr.Head.Branch, pr.Base.Branch
	// By id, so that a push after the API answered changes nothing.
	refspecs := []string{
		fmt.Sprintf("+%s:refs/pdca/pulls/%d", pr.Head.Commit, pr.Number),
		gitstate.Tracking(pr.DefaultBranch),
		book.Refspec(),
	}
	switch {
	case pr.Merged():
		refspecs = append(refspecs, string(pr.MergeCommit), string(pr.Base.Commit))
	case !pr.Open():
		refspecs = append(refspecs, string(pr.Base.Commit)) // Its base may be gone.
	case base.Name != pr.DefaultBranch:
		refspecs = append(refspecs, gitstate.Tracking(base.Name))
	}
	if err := repo.FetchWhole(ctx, gitstate.OriginName, refspecs...); err != nil {
		return head, base, policy, err
	}
	var errs [3]error
	head.Tip, errs[0] = repo.Commit(pr.Head.Commit)
	policy, errs[1] = repo.FindBranch(pr.DefaultBranch, gitstate.Origin)
	if pr.Open() {
		base, errs[2] = repo.FindBranch(base.Name, gitstate.Origin)
	} else {
		base.Tip, errs[2] = lastBase(ctx, repo, pr)
	}
	return head, base, policy, errors.Join(errs[:]...)
}

// lastBase returns the tip that a pull request was merged onto or closed against.
// The base that the forge notes, N, can be older than that tip, T:
//
//	N---T---M            M is a merge or a squash: T is its first parent
//	N---T---A'---B'      a rebase: T is below the commits with A's and B's messages
//	 \
//	  A---B              the pull request
func lastBase(ctx context.Context, repo *gitstate.Repo, pr *forge.Pull) (gitstate.Commit, error) {
	noted, err := repo.Commit(pr.Base.Commit)
	if err != nil {
		return noted, err
	}
	if !pr.Merged() {
		return noted, nil
	}
	span, err := repo.Between(ctx, noted.ID, pr.Head.Commit)
	if err != nil {
		return noted, err
	}
	unseen := map[string]int{}
	for _, id := range span.Commits {
		c, err := repo.Commit(id)
		if err != nil {
			return noted, err
		}
		unseen[c.Message]++
	}
	tip, err := repo.Commit(pr.MergeCommit)
	if err != nil {
		return noted, err
	}
	for first := true; tip.ID != noted.ID && len(tip.Parents) > 0; first = false {
		if !first && unseen[tip.Message] <= 0 {
			break
		}
		unseen[tip.Message]--
		tip, err = repo.Commit(tip.Parents[0])
		if err != nil {
			return noted, err
		}
	}
	// If the commits reached the base by a push, this may be one of their descendants.
	left, err := repo.Between(ctx, tip.ID, pr.Head.Commit)
	if err != nil {
		return noted, err
	}
	if len(left.Commits) == 0 {
		return noted, nil
	}
	return tip, nil
}

// fetchFiles spares a partial clone an exchange for each file that a verdict reads:
// both sides of the change, which holds its records, and the policy.
func fetchFiles(ctx context.Context, repo *gitstate.Repo, head, base, policy gitstate.Commit) error {
	var wanted []record.ObjectID
	for _, file := range []string{record.FileConfig, record.FileSigners} {
		entry, err := repo.Lookup(policy.Tree, file)
		if err != nil {
			return err
		}
		wanted = append(wanted, entry.ID)
	}
	span, err := repo.Between(ctx, base.ID, head.ID)
	if err != nil {
		return err
	}
	if len(span.MergeBases) == 0 {
		return nil // Reading the loop says what is wrong.
	}
	fork, err := repo.Commit(span.MergeBases[0])
	if err != nil {
		return err
	}
	change, err := repo.Diff(fork.Tree, head.Tree)
	if err != nil {
		return err
	}
	for _, file := range change {
		// A submodule's commit is in another repository.
		if file.OldMode != record.ModeSubmodule && file.NewMode != record.ModeSubmodule {
			wanted = append(wanted, file.Old, file.New)
		}
	}
	return repo.FetchBlobs(ctx, slices.DeleteFunc(wanted, func(id record.ObjectID) bool { return id == "" }))
}
