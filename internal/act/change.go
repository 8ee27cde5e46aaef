package act

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/handler/list"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Result says what became of a signal after a change was made against it.
type Result string

// The results.
const (
	// TooEarly means that no loop which began after the change has ended.
	TooEarly Result = "too-early"
	NotSeen  Result = "not-seen"
	CameBack Result = "came-back"
)

// Effect is a change to the process, and what the loops since then show.
type Effect struct {
	Signal record.SignalID `json:"signal"`
	Change string          `json:"change"`
	By     string          `json:"by"`
	At     time.Time       `json:"at"`
	Result Result          `json:"result"`
	Before Share           `json:"before"`
	Since  Share           `json:"since"`
}

// Share says in how many loops a signal was Seen.
type Share struct {
	Seen  int `json:"seen"`
	Loops int `json:"loops"`
}

// effects judges a change only by loops that began after it: those in flight never worked under it.
func (h *History) effects() []Effect {
	effects := []Effect{}
	for _, entry := range h.log {
		if entry.Kind != record.ActChange {
			continue
		}
		e := Effect{Signal: entry.Signal, Change: entry.Change, By: entry.By, At: entry.At, Result: TooEarly}
		id := cmp.Or(h.renamed[entry.Signal], entry.Signal)
		for _, loop := range h.loops {
			share := &e.Since
			if loop.Started.Before(entry.At) || slices.Contains(entry.Begun, loop.ID) {
				share = &e.Before
			}
			if slices.ContainsFunc(loop.Sightings, func(s Sighting) bool { return s.Signal == id }) {
				share.Seen, share.Loops = share.Seen+1, share.Loops+1
			} else if loop.Ending.measured() {
				share.Loops++
			}
		}
		if e.Since.Seen > 0 {
			e.Result = CameBack
		} else if e.Since.Loops > 0 {
			e.Result = NotSeen
		}
		effects = append(effects, e)
	}
	return effects
}

// RecordChange logs a change to the process against a signal, once. It counts as a review.
func (h *History) RecordChange(ctx context.Context, id record.SignalID, change string) error {
	change = strings.ToValidUTF8(strings.TrimSpace(change), "\uFFFD")
	if change == "" || len(change) > record.MaxReason {
		return fault.Usagef("say what was changed with --change, in at most %d KiB", record.MaxReason>>10)
	}
	signal, err := h.Signal(id)
	if err != nil {
		return err
	}
	id = signal.ID
	if slices.ContainsFunc(h.log, func(e *record.ActEntry) bool { return e.Signal == id && e.Change == change }) {
		return nil
	}
	listing, err := list.All(ctx, h.project)
	if err != nil {
		return err
	}
	entry := &record.ActEntry{
		Kind:    record.ActChange,
		At:      now(),
		Landed:  landedIn(listing),
		Signal:  id,
		Example: cmp.Or(signal.Example, signal.Text),
		Change:  change,
	}
	for _, loop := range h.loops {
		if !loop.Started.Before(entry.At) {
			entry.Begun = append(entry.Begun, loop.ID)
		}
	}
	return addToLog(ctx, h.project, h.ledger, entry)
}

// RecordReview logs that a person has looked at the signals, unless nothing has landed since one did.
func (h *History) RecordReview(ctx context.Context) error {
	listing, err := list.All(ctx, h.project)
	if err != nil {
		return err
	}
	if reviewed(h.log) >= landedIn(listing) {
		return nil
	}
	entry := &record.ActEntry{Kind: record.ActReview, At: now(), Landed: landedIn(listing)}
	return addToLog(ctx, h.project, h.ledger, entry)
}

func addToLog(ctx context.Context, p *load.Project, book *ledger.Ledger, entry *record.ActEntry) (err error) {
	if entry.By, err = p.Repo.Identity(ctx); err != nil {
		return err
	}
	return book.AddToActLog(ctx, entry)
}

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

// reviewed counts the loops that had landed at the last review.
func reviewed(log []*record.ActEntry) (loops int) {
	for _, entry := range log {
		loops = max(loops, entry.Landed)
	}
	return loops
}

func landedIn(listing []output.Loop) (loops int) {
	for _, r := range listing {
		if r.Landed && !r.ID.IsItem() && (r.State == record.Complete || r.State == record.Discontinued) {
			loops++
		}
	}
	return loops
}

// Unreviewed returns how many loops of a listing have landed since the
// last review, or 0 while that is too few for another to be due.
func Unreviewed(p *load.Project, listing []output.Loop) (int, error) {
	every, onTarget := p.Config.Policy.Act.ReviewEvery, landedIn(listing)
	if every == 0 || onTarget < every {
		return 0, nil
	}
	book, err := ledger.Open(p.Repo)
	if err != nil {
		return 0, err
	}
	log, err := book.ActLog()
	if err != nil {
		return 0, err
	}
	if n := onTarget - reviewed(log); n >= every {
		return n, nil
	}
	return 0, nil
}
