package act

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/git-pdca/gh-pdca/internal/handler/delegate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// Suggest asks the act role for changes that answer the strongest signals. It
// adopts none, and returns what the calls cost even with an error.
func (h *History) Suggest(ctx context.Context) ([]roles.Proposal, *record.Totals, error) {
	const strongest = 30
	report := h.Report(time.Time{})
	if len(report.Signals) == 0 {
		return nil, nil, nil
	}
	report.Signals, report.Unreadable = report.Signals[:min(len(report.Signals), strongest)], nil
	signals, err := json.MarshalIndent(report, "", " ")
	if err != nil {
		return nil, nil, fmt.Errorf("encode the signals: %w", err)
	}
	out, calls, err := delegate.Consult(ctx, h.project, delegate.Question[roles.Proposals]{
		Role: record.Act, Inputs: roles.Inputs{roles.Signals: {Text: string(signals)}},
		Check: func(a roles.Proposals) error {
			for _, proposal := range a.Proposals {
				if _, err := h.Signal(record.SignalID(proposal.Signal)); err != nil {
					return err
				}
			}
			return nil
		},
	})
	return out.Answer.Proposals, (&record.Telemetry{Calls: calls}).Totals(), err
}
