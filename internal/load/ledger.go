package load

import (
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Ledger returns this repository's ledger, for reading.
func (p *Project) Ledger() (*ledger.Ledger, error) {
	if book := p.ledger.Load(); book != nil {
		return book, nil
	}
	book, err := ledger.Open(p.Repo)
	if err != nil {
		return nil, err
	}
	p.ledger.Store(book)
	return book, nil
}

// WriteLedger gives write a Ledger of its own, so that readers need no lock.
func (p *Project) WriteLedger(write func(*ledger.Ledger) error) error {
	defer p.ledger.Store(nil)
	book, err := ledger.Open(p.Repo)
	if err != nil {
		return err
	}
	return write(book)
}

// ForgetLedger makes the next Ledger read it afresh, as after a fetch.
func (p *Project) ForgetLedger() { p.ledger.Store(nil) }

// Standing returns the report that says where a loop stands, or nil. While the
// target lacks a loop, the note of its local merge counts as one of an open loop.
func (p *Project) Standing(id record.LoopID) (*ledger.Report, error) {
	ledger, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	report, err := ledger.Standing(id)
	if err != nil {
		return nil, err
	}
	if report == nil || !report.MergedLocally() {
		return report, nil
	}
	landed, err := p.Has(p.Base.Tip.Tree, id)
	if err != nil {
		return nil, err
	}
	if landed {
		return report, nil
	}
	reports, err := ledger.Reports(id)
	if err != nil {
		return nil, err
	}
	report = reports[len(reports)-1]
	if report.MergedLocally() {
		report.Event, report.Merge = record.EventOpen, nil
	}
	return report, nil
}

// OwnReports returns the ledger's reports of the work item itself, oldest first.
func (l *Loop) OwnReports() ([]*ledger.Report, error) {
	book, err := l.Project.Ledger()
	if err != nil {
		return nil, err
	}
	return book.Reports(l.ID)
}

// readReports adds what CI last saw of an open loop, and what the tracker said
// of its ticket. No verdict on an open loop rests on the ledger, so a fault in it is only a note.
func readReports(v *View) {
	l, s := v.Loop, v.Snapshot
	if ticket := l.Outside.Ticket; ticket != nil {
		s.Resolved = !ticket.ClosedAt.IsZero()
	}
	if l.Detached {
		return
	}
	if err := readLatestReports(v); err != nil {
		v.Notes = append(v.Notes, AsCalled(err, l.Project.Program).Error())
		return
	}
	switch {
	case v.Reported == nil || l.Pull != nil:
	case !s.IsContent(v.Reported.Binding):
		v.Notes = append(v.Notes, verdict.DescribeReport(v.Reported)+" (for other content)")
	default:
		v.Notes = append(v.Notes, verdict.DescribeReport(v.Reported))
	}
}

func readLatestReports(v *View) error {
	l, s := v.Loop, v.Snapshot
	book, err := l.Project.Ledger()
	if err != nil {
		return err
	}
	if l.Outside.Ticket == nil && hasOnlyTicket(s.Brief) {
		ours, err := book.Latest(l.ID, record.ByCLI)
		if err != nil {
			return err
		}
		s.Resolved = ours != nil && ours.State == record.Resolved
	}
	fromCI, err := book.Latest(l.ID, record.ByAction)
	if fromCI != nil {
		v.Reported = &fromCI.Report
	}
	return err
}
