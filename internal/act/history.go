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

	"github.com/git-pdca/gh-pdca/internal/driver"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// fate is how a loop ended.
type fate int

const (
	unfinished fate = iota
	landed
	abandoned
)

// past is what Act keeps of one loop.
type past struct {
	id             record.LoopID
	started, ended time.Time
	fate           fate
	forced         bool
	// rounds counts the attempts that the change itself is charged with.
	rounds    int
	cost      *float64
	sightings []Sighting
	// summarized says that the bundle which was read got as far as a summary.
	summarized bool
}

// History is every loop that this clone knows of, and the Act log.
type History struct {
	project *driver.Project
	ledger  *gitstate.Ledger
	// loops are in the order that they began.
	loops []*past
	log   []*record.ActEntry
	// onTarget counts the bundles on the target.
	onTarget   int
	unreadable []string
}

// Study reports on the whole history of a project.
func Study(ctx context.Context, p *driver.Project) (*Report, error) {
	h, err := Load(ctx, p)
	if err != nil {
		return nil, err
	}
	return h.Report(time.Time{}), nil
}

// Load reads the loops on the target, on branches and in the ledger. It uses no network.
func Load(ctx context.Context, p *driver.Project) (h *History, err error) {
	h = &History{project: p}
	if h.ledger, err = p.Repo.Ledger(); err != nil {
		return nil, err
	}
	if h.log, err = h.ledger.ActLog(); err != nil {
		return nil, err
	}
	known := map[record.LoopID]*past{}
	err = p.EachLanded(ctx, isArchivedEvidence, func(v *driver.View, files record.Files) error {
		h.onTarget++
		known[v.Snapshot.ID] = h.viewed(v, files)
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = p.EachOpen(ctx, func(b driver.OpenBranch, v *driver.View, err error) {
		var files record.Files
		if err == nil {
			files, err = p.Repo.Read(v.Records, isArchivedEvidence)
		}
		if err != nil {
			h.unreadable = append(h.unreadable, fmt.Sprintf("%s: %v", b.Name, err))
		} else {
			known[v.Snapshot.ID] = h.viewed(v, files)
		}
	})
	if err == nil {
		err = h.addLedger(known)
	}
	h.settle(known)
	return h, err
}

// isArchivedEvidence selects what Act reads of a rejected attempt, beside its carry-forward.
func isArchivedEvidence(name string) bool {
	_, rest, archived := record.CutIteration(name)
	return archived && (rest == record.FileGates || rest == record.FileSummary)
}

func (h *History) viewed(v *driver.View, files record.Files) *past {
	loop := h.read(v.Snapshot.ID, v.Snapshot.Bundle, files, v.Findings)
	if loop.started.IsZero() {
		loop.started = loop.ended // An imported loop knows only when it was decided.
	}
	if v.State == record.Discontinued {
		loop.fate = abandoned
	} else if v.Snapshot.Landed && v.State == record.Complete {
		loop.fate, loop.forced = landed, v.Forced
	}
	return loop
}

// addLedger adds what only the ledger knows: how pull requests ended, and the
// bundles that were never committed or whose branches are gone.
func (h *History) addLedger(known map[record.LoopID]*past) error {
	stories, err := h.ledger.Stories()
	if err != nil {
		return err
	}
	stories = slices.DeleteFunc(stories, func(s gitstate.Story) bool { return s.Standing.Loop.IsItem() })
	var unread []*gitstate.Report
	for _, s := range stories {
		if loop := known[s.Standing.Loop]; loop == nil || !loop.summarized && s.Standing.Event != record.EventOpen {
			unread = append(unread, s.Standing)
		}
	}
	for reports := range slices.Chunk(unread, 128) {
		bundles, err := h.ledger.Bundles(reports)
		if err != nil {
			return err
		}
		for i, r := range reports {
			loop := h.read(r.Loop, record.ParseBundle(bundles[i]), bundles[i], nil)
			if was := known[r.Loop]; was != nil {
				loop.fate, loop.forced = was.fate, was.forced
			}
			known[r.Loop] = loop
		}
	}
	for _, s := range stories {
		r, loop := s.Standing, known[s.Standing.Loop]
		if loop.started.IsZero() {
			loop.started = s.First.At
		}
		switch {
		case r.Event == record.EventMerged:
			loop.forced = !r.Accepted && (loop.forced || loop.fate != landed)
			loop.fate, loop.ended = landed, r.At
		case loop.fate == unfinished && (r.Event == record.EventClosed || r.State == record.Discontinued):
			loop.fate, loop.ended = abandoned, r.At
		}
	}
	return nil
}

// settle adds what is known only once every source is read, and names each finding's signal.
func (h *History) settle(known map[record.LoopID]*past) {
	var texts clusters
	for _, entry := range h.log {
		if entry.Kind == record.ActChange && kindOf(entry.Signal) == Finding {
			texts.seed(entry.Signal, entry.Example)
		}
		if entry.Kind == record.ActTriage {
			if known[entry.Loop] == nil {
				known[entry.Loop] = &past{id: entry.Loop, started: entry.Opened}
			}
			known[entry.Loop].addComments(entry.Comments)
		}
	}
	h.loops = slices.SortedFunc(maps.Values(known), func(a, b *past) int { return cmp.Or(a.started.Compare(b.started), cmp.Compare(a.id, b.id)) })
	for _, loop := range h.loops {
		if loop.ended.IsZero() {
			loop.ended = loop.started
		}
		if loop.forced {
			loop.see(ForcedMerge, "", "", "")
		}
		for i := range loop.sightings {
			if s := &loop.sightings[i]; s.signal == "" {
				s.signal = texts.signalOf(s.Text)
			}
		}
	}
}
