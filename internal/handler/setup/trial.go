package setup

import (
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/detect"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Trial is the checkout of a repository that has no policy, under the one that `init` would propose.
type Trial struct {
	Proposal detect.Proposal
	// Loop is what the gates run on. It has no loop, so nothing is recorded.
	Loop *load.Loop
	// Edited says that it holds uncommitted edits.
	Edited bool
}

// Try gives a project that was opened with no policy the proposed one, in memory only.
func Try(ctx context.Context, p *load.Project) (*Trial, error) {
	head := p.Head
	tip, err := p.Repo.WithEdits(ctx, head.Tip)
	if err != nil {
		return nil, err
	}
	trial := &Trial{Edited: tip.Tree != head.Tip.Tree}
	head.Tip = tip
	entry, err := p.Repo.Lookup(tip.Tree, record.FileConfig)
	if err != nil {
		return nil, err
	}
	if entry.ID != "" {
		return nil, fault.Usagef("%w; run git pdca init, which commits yours", load.ErrNotSetUp)
	}
	if trial.Proposal, err = propose(ctx, p, tip.Tree); err != nil {
		return nil, err
	}
	text, err := config.Starter(slices.Concat(trial.Proposal.Gates, trial.Proposal.Evidence), trial.Proposal.Worktree)
	if err != nil {
		return nil, err
	}
	if p.Config, err = config.Parse(text); err != nil {
		return nil, err
	}
	found, err := p.LoopOn(ctx, head, p.Base)
	if err != nil {
		return nil, err
	}
	trial.Loop = p.Handle(verdict.NoLoop, "", head, p.Base, found.MergeBase)
	return trial, nil
}

func propose(ctx context.Context, p *load.Project, tree record.ObjectID) (none detect.Proposal, _ error) {
	projects, err := load.DetectInTree(p.Repo, tree)
	if err != nil {
		return none, err
	}
	offers := detect.Offers(projects)
	if len(offers) == 0 {
		return none, fault.Usagef("%w, and no test or lint command was found to try; "+
			"run git pdca init, and add yours to the file that it writes", load.ErrNotSetUp)
	}
	ignored, err := p.Repo.IgnoredPaths(ctx)
	if err != nil {
		return none, err
	}
	return detect.Propose(projects, offers, ignored), nil
}
