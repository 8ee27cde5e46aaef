package load

import (
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// readDeciders adds to an open loop what several people's decisions are judged by.
func readDeciders(ctx context.Context, v *View) error {
	if err := readFetched(ctx, v); err != nil {
		return err
	}
	if err := markFormerSigners(ctx, v); err != nil {
		return err
	}
	if s := v.Snapshot; s.Config.Approval.AsksWhoBuilt() {
		var err error
		if s.Assistants, err = v.Loop.Assistants(); err != nil {
			return err
		}
	}
	return readAuthors(v.Loop, v.Snapshot)
}

// readAuthors lists who made an open loop's change, if the policy asks. A merge
// commit, or one that holds only records, makes nobody an author.
func readAuthors(l *Loop, s *verdict.Snapshot) error {
	if s.Config.Approval.SelfAccept {
		return nil
	}
	if l.Pull != nil {
		s.Authors = append(s.Authors, "@"+l.Pull.User.Login)
	}
	for _, id := range l.Commits {
		c, err := l.Repo.Commit(id)
		if err != nil {
			return err
		}
		if len(c.Parents) != 1 || slices.Contains(s.Authors, c.Author) {
			continue
		}
		parent, err := l.Repo.Commit(c.Parents[0])
		if err != nil {
			return err
		}
		diff, err := l.Repo.Diff(parent.Tree, c.Tree)
		if err != nil {
			return err
		}
		if len(diff.Without(l.Scope())) > 0 {
			s.Authors = append(s.Authors, c.Author)
		}
	}
	return nil
}
