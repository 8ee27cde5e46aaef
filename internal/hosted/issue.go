package hosted

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Issue reads one of origin's issues. A number that names none is a usage fault.
func Issue(ctx context.Context, p *load.Project, number int) (*forge.Issue, error) {
	hub, err := p.Forge(ctx)
	if err != nil {
		return nil, err
	}
	return readIssue(ctx, hub, number)
}

func readIssue(ctx context.Context, hub forge.Forge, number int) (*forge.Issue, error) {
	issue, err := hub.Issue(ctx, number)
	switch {
	case errors.Is(err, forge.ErrNotFound):
		return nil, fault.Usagef("%s has no issue %d that this token can see", hub.Repo(), number)
	case err == nil && issue.IsPull:
		return nil, fault.Usagef("%d is a pull request, not an issue; use --pr %[1]d", number)
	}
	return issue, err
}

// Ticket reads a loop's ticket. It returns nil if there is no forge to ask, or the ticket is another repository's.
func Ticket(ctx context.Context, v *load.View) (*forge.Issue, error) {
	hub, err := v.Loop.Project.ForgeIfAny(ctx)
	if hub == nil {
		return nil, err
	}
	number := TicketNumber(v, hub)
	if number == 0 {
		return nil, nil
	}
	return readIssue(ctx, hub, number)
}

// TicketNumber returns a loop's ticket, or 0 if it has none in the forge's repository.
func TicketNumber(v *load.View, hub forge.Forge) int {
	repo, number := intake.Ticket(v.Snapshot.Brief.Get(record.FieldTicket))
	if repo != "" && !hub.Repo().Is(repo) {
		return 0
	}
	return number
}
