// Package act learns from loops that are over: what keeps going wrong, what
// that costs, and whether a change to the process made it stop. It reads
// bundles and never writes to one.
package act

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/survey"
)

// ending is how a loop ended.
type ending int

const (
	unfinished ending = iota
	landed
	abandoned
	// replaced is a loop that was split before any attempt, so only its children are measured.
	replaced
)

func (f ending) measured() bool { return f == landed || f == abandoned }

// loopFacts is what Act keeps of one loop, and caches for a landed one.
type loopFacts struct {
	ID             record.LoopID
	Started, Ended time.Time
	Ending         ending
	Forced         bool
	// Rounds counts the attempts that the change itself is charged with.
	Rounds int
	// Cost is known if Priced.
	Cost      float64
	Priced    bool
	Sightings []Sighting
	// Ran names a gate once for each attempt on which it ran.
	Ran []record.GateID
	// Candidates are what people left for Act.
	Candidates []string
	Damaged    []string
}

// History is every loop that this clone knows of, and the Act log.
type History struct {
	project *load.Project
	ledger  *ledger.Ledger
	// loops are in the order that they began.
	loops []*loopFacts
	log   []*record.ActEntry
	// renamed leads from an id in the log to an earlier one there with the same example.
	renamed    map[record.SignalID]record.SignalID
	unreadable []string
	uncovered  []record.ObjectID
}

// Study reports on the whole history of a project.
func Study(ctx context.Context, p *load.Project) (*Report, error) {
	h, err := Load(ctx, p)
	if err != nil {
		return nil, err
	}
	return h.Report(time.Time{}), nil
}

// Load reads the loops on the target, on branches and in the ledger. It uses no network.
func Load(ctx context.Context, p *load.Project) (*History, error) {
	open, err := p.OpenLoops(ctx)
	if err != nil {
		return nil, err
	}
	return LoadBeside(ctx, p, open)
}

// LoadBeside is Load for a caller that has the open loops already.
func LoadBeside(ctx context.Context, p *load.Project, open load.OpenLoops) (h *History, err error) {
	h = &History{project: p}
	if h.ledger, err = ledger.Open(p.Repo); err != nil {
		return nil, err
	}
	if h.log, err = h.ledger.ActLog(); err != nil {
		return nil, err
	}
	landings, err := p.Landings(ctx)
	if err != nil {
		return nil, err
	}
	h.uncovered = landings.Uncovered()
	known := map[record.LoopID]*loopFacts{}
	onTarget, err := survey.Question[*loopFacts]{Name: "act", Sum: factsOfView, Reading: survey.Reading{
		Also: func(name string) bool { return name == record.FileGraphState || isArchivedEvidence(name) },
		OfAccepted: func(name string) bool {
			return name != record.FileBrief && name != record.FileBriefText && name != record.FileAttempt
		},
	}}.Run(ctx, p)
	if err != nil {
		return nil, err
	}
	for _, loop := range onTarget {
		known[loop.ID] = loop
	}
	open.Each(func(b load.OpenBranch, v *load.View, err error) {
		var files record.Files
		if err == nil {
			files, err = p.Repo.Read(v.Records, isArchivedEvidence)
		}
		if err != nil {
			h.unreadable = append(h.unreadable, fmt.Sprintf("%s: %v", b.Name, err))
		} else {
			known[v.Snapshot.ID] = factsOfView(v, files)
		}
	})
	if err := h.addLedger(known); err != nil {
		return nil, err
	}
	h.finish(known)
	return h, nil
}

// archivedEvidence is what Act reads of a rejected attempt, beside its carry-forward.
var archivedEvidence = []string{record.FileGates, record.FileSummary, record.ReviewFile(record.ActCandidates)}

func isArchivedEvidence(name string) bool {
	_, rest, archived := record.CutIteration(name)
	return archived && slices.Contains(archivedEvidence, rest)
}

// factsOfView sums up a loaded loop. files holds the evidence of its rejected attempts.
func factsOfView(v *load.View, files record.Files) *loopFacts {
	loop := factsOfBundle(v.Snapshot.ID, v.Snapshot.Bundle, files, v.Findings())
	if v.Reported != nil && v.Reported.Merge != nil {
		loop.Ended = v.Reported.Merge.At
	}
	if loop.Started.IsZero() {
		loop.Started = loop.Ended // An imported loop knows only when it was decided.
	}
	switch {
	case v.Snapshot.Subject.Landed() && v.State() == record.Complete:
		loop.Ending, loop.Forced = landed, v.Forced()
	case v.State() == record.Discontinued && loop.Ending == unfinished:
		loop.Ending = abandoned
	}
	return loop
}

// addLedger adds what only the ledger knows: which pull requests were closed,
// and the bundles that were never committed or whose branches are gone.
func (h *History) addLedger(known map[record.LoopID]*loopFacts) error {
	stories, err := h.ledger.Unmerged()
	if err != nil {
		return err
	}
	var unread []*ledger.Report
	for _, s := range stories {
		if known[s.Last.Loop] == nil {
			unread = append(unread, s.Last)
		}
	}
	for reports := range slices.Chunk(unread, 128) {
		bundles, err := h.ledger.Bundles(reports)
		if err != nil {
			return err
		}
		for i, r := range reports {
			known[r.Loop] = factsOfBundle(r.Loop, record.ParseBundle(bundles[i]), bundles[i], nil)
		}
	}
	for _, s := range stories {
		r, loop := s.Last, known[s.Last.Loop]
		if loop.Ending == unfinished && (r.Event == record.EventClosed || r.State == record.Discontinued) {
			loop.Ending, loop.Ended = abandoned, r.At
		}
	}
	return nil
}

// finish adds what is known only once every source is read, and names each finding's signal.
func (h *History) finish(known map[record.LoopID]*loopFacts) {
	for _, entry := range h.log {
		if entry.Kind == record.ActTriage {
			if known[entry.Loop] == nil {
				known[entry.Loop] = &loopFacts{ID: entry.Loop, Started: entry.Opened}
			}
			known[entry.Loop].addComments(entry.Comments)
		}
	}
	h.loops = slices.SortedFunc(maps.Values(known), func(a, b *loopFacts) int {
		return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.ID, b.ID))
	})
	for _, loop := range h.loops {
		h.unreadable = append(h.unreadable, loop.Damaged...)
		if loop.Ended.IsZero() {
			loop.Ended = loop.Started
		}
		if loop.Forced {
			loop.addSighting(ForcedMerge, "", "", "")
		}
	}
	h.nameFindings()
}
