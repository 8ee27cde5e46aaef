// Package share reports loops to the ledger, and exchanges that with origin.
package share

import (
	"context"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Report adds a report of the view to our copy of the ledger, if it says anything new.
func Report(ctx context.Context, v *load.View, by record.Reporter) error {
	if v.Loop.Subject == verdict.WorkItem {
		return ReportItem(ctx, v, by)
	}
	if !Reportable(v) {
		return nil
	}
	report, err := Describe(v, by)
	if err != nil {
		return err
	}
	return Add(ctx, v.Loop.Project, report, v.Records)
}

// Add puts a report, with the records that it is about, in our copy of the ledger.
func Add(ctx context.Context, p *load.Project, report record.Report, bundle gitstate.Listing) error {
	return p.WriteLedger(func(book *ledger.Ledger) error {
		_, err := book.Add(ctx, report, bundle)
		return err
	})
}

// NoteTicket returns a loop that has no work, as it stands with what the tracker
// says of its ticket. A change in that goes into the ledger, where later commands find it.
func NoteTicket(ctx context.Context, before *load.View, ticket *forge.Issue) (*load.View, error) {
	before.Loop.Outside.Ticket = ticket
	v, err := before.Loop.Load(ctx)
	if err != nil {
		return before, err
	}
	if v.State() == before.State() {
		return v, nil
	}
	return v, Report(ctx, v, record.ByCLI)
}
