package split

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// fileIssues gives each child a ticket. One that an earlier try filed is found by its title.
func fileIssues(ctx context.Context, l *load.Loop, v *load.View, children []*Child) error {
	host, err := l.Project.Forge(ctx)
	if err != nil {
		return err
	}
	repo, parent := intake.Ticket(v.Snapshot.Brief.Get(record.FieldTicket))
	if parent == 0 || repo != "" && !host.Repo().Is(repo) {
		return fault.Heldf("sub-issues need a parent; name an issue of %s in the brief's %q, or leave out --issues",
			host.Repo(), record.FieldTicket)
	}
	filed, err := host.SubIssues(ctx, parent)
	if err != nil {
		return err
	}
	for _, c := range children {
		if c.Ticket != "" {
			continue
		}
		title := fmt.Sprintf("%s: %.200s", c.ID.Short(), render.Line(c.Defect))
		i := slices.IndexFunc(filed, func(issue forge.Issue) bool { return issue.Title == title })
		if i < 0 {
			issue, err := host.CreateIssue(ctx, title, render.SubIssue(c.brief))
			if err == nil {
				err = host.AddSubIssue(ctx, parent, issue)
			}
			if err != nil {
				return fmt.Errorf("file the issue of %s: %w; nothing is split yet", c.ID.Short(), err)
			}
			i, filed = len(filed), append(filed, *issue)
		}
		c.Ticket = fmt.Sprintf("#%d", filed[i].Number)
	}
	return nil
}
