package setup

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/detect"
	"github.com/git-pdca/gh-pdca/internal/load"
)

// Detect returns the projects that the branch has committed, since those are what a gate will see.
// If it has none, the repository is new, and it returns those that the checkout is about to commit.
func (s *Setup) Detect(ctx context.Context) ([]detect.Project, error) {
	projects, err := load.DetectInTree(s.Repo, s.head.Tip.Tree)
	if err != nil {
		return nil, err
	}
	if len(projects) > 0 {
		return projects, nil
	}
	return load.DetectInCheckout(ctx, s.Repo)
}
