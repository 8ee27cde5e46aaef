package drive

import (
	"context"
	"os"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Admit refuses new records that the attributes would leak or garble. from and to are the trees without and with them.
func Admit(ctx context.Context, p *load.Project, from, to record.ObjectID, checkedOut bool) error {
	change, err := p.Repo.Diff(from, to)
	if err != nil {
		return err
	}
	return load.Attributes{Repo: p.Repo, Root: p.Root(), Tree: to, CheckedOut: checkedOut}.Admit(ctx, change)
}

// showInCheckout adds a loop's directory to a sparse checkout that lacks it, since people edit the brief there.
func showInCheckout(ctx context.Context, l *load.Loop) error {
	if !l.CheckedOut() {
		return nil
	}
	if _, err := os.Lstat(l.Repo.Path(l.Dir() + "/" + record.FileGraphState)); err == nil {
		return nil
	}
	sparse, err := l.Repo.Widen(ctx, l.Dir())
	if sparse && err == nil {
		l.Project.Tell(load.Event{Loop: l.ID, Text: "added " + l.Dir() + " to your sparse checkout"})
	}
	return err
}
