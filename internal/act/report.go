package act

import (
	"cmp"
	"slices"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Report is what the history shows. specs/schemas/act.schema.json is the contract.
type Report struct {
	Totals Measures `json:"totals"`
	// Trend has a Period for each Interval in which a loop ended, oldest first.
	Interval Interval `json:"interval"`
	Trend    []Period `json:"trend"`
	// Signals come in the order of how many loops they touched.
	Signals []Signal `json:"signals"`
	Changes []Effect `json:"changes"`
	// Candidates come from the newest loop first.
	Candidates []Candidate `json:"candidates"`
	// Uncovered lists the target's commits that needed a loop and have none, newest first.
	Uncovered []record.ObjectID `json:"uncovered"`
	// Unreadable names the records that are left out.
	Unreadable []string `json:"unreadable"`
}

// Measures sum up loops that have ended.
type Measures struct {
	Loops     int `json:"loops"`
	Landed    int `json:"landed"`
	Abandoned int `json:"abandoned"`
	Forced    int `json:"forced"`
	// FirstPass counts the loops that were accepted and landed without being sent back.
	FirstPass     int     `json:"first_pass"`
	FirstPassRate float64 `json:"first_pass_rate"`
	Rounds        int     `json:"rounds"`
	MeanRounds    float64 `json:"mean_rounds"`
	// CostUSD sums the Priced loops. It is nil when no runner reported a cost.
	CostUSD *float64 `json:"cost_usd"`
	Priced  int      `json:"priced"`
}

func (m *Measures) add(loop *loopFacts) {
	switch {
	case loop.Ending == abandoned:
		m.Abandoned++
	case loop.Forced:
		m.Forced++
	case loop.Rounds == 1:
		m.FirstPass++
	}
	m.Loops, m.Rounds = m.Loops+1, m.Rounds+loop.Rounds
	m.Landed = m.Loops - m.Abandoned
	m.FirstPassRate, m.MeanRounds = float64(m.FirstPass)/float64(m.Loops), float64(m.Rounds)/float64(m.Loops)
	if loop.Priced {
		m.CostUSD, m.Priced = new(*cmp.Or(m.CostUSD, new(0.0))+loop.Cost), m.Priced+1
	}
}

// Interval is the length of a Period.
type Interval string

// The intervals.
const (
	Day   Interval = "day"
	Week  Interval = "week"
	Month Interval = "month"
)

// start returns when the period that holds t began, in UTC. A week begins on Monday.
func (i Interval) start(t time.Time) time.Time {
	year, month, day := t.UTC().Date()
	switch i {
	case Month:
		day = 1
	case Week:
		day -= (int(t.UTC().Weekday()) + 6) % 7
	default:
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// Period sums up the loops that ended in one Interval.
type Period struct {
	Start time.Time `json:"start"`
	Measures
}

// Candidate is something that a person noted for Act while deciding on a loop.
type Candidate struct {
	Loop record.LoopID `json:"loop"`
	Text string        `json:"text"`
}

func candidatesIn(loops []*loopFacts) []Candidate {
	candidates := []Candidate{}
	for _, loop := range slices.Backward(loops) {
		for _, text := range loop.Candidates {
			candidates = append(candidates, Candidate{Loop: loop.ID, Text: text})
		}
	}
	return candidates
}

// Report sums up the loops that began at since or later. Changes are always judged on all of them.
func (h *History) Report(since time.Time) *Report {
	const examples = 3
	first, _ := slices.BinarySearchFunc(h.loops, since, func(p *loopFacts, t time.Time) int {
		return p.Started.Compare(t)
	})
	r := &Report{Signals: []Signal{}, Changes: h.effects(), Unreadable: append([]string{}, h.unreadable...)}
	r.Uncovered, r.Candidates = h.uncovered, candidatesIn(h.loops[first:])
	r.measure(h.loops[first:])
	for _, s := range signalsIn(h.loops[first:]) {
		// A finding counts as a signal only once a second loop has it, and if it says more than "C1 Spec".
		if s.Text != "" && (s.Loops > 1 || s.Kind != Finding && s.Kind != Policy) {
			distinct := Tally(s.Latest)
			s.Latest = nil
			for _, seen := range distinct[max(0, len(distinct)-examples):] {
				s.Latest = append(s.Latest, seen.Sighting)
			}
			r.Signals = append(r.Signals, *s)
		}
	}
	slices.SortFunc(r.Signals, func(a, b Signal) int {
		return cmp.Or(b.Loops-a.Loops, b.Sightings-a.Sightings, cmp.Compare(a.ID, b.ID))
	})
	return r
}

func (r *Report) measure(loops []*loopFacts) {
	const day = 24 * time.Hour
	ended := slices.DeleteFunc(slices.Clone(loops), func(p *loopFacts) bool { return !p.Ending.measured() })
	for _, loop := range ended {
		r.Totals.add(loop)
	}
	// An imported loop may have no date.
	ended = slices.DeleteFunc(ended, func(p *loopFacts) bool { return p.Ended.IsZero() })
	slices.SortStableFunc(ended, func(a, b *loopFacts) int { return a.Ended.Compare(b.Ended) })
	r.Interval, r.Trend = Day, []Period{}
	if len(ended) == 0 {
		return
	}
	if span := ended[len(ended)-1].Ended.Sub(ended[0].Ended); span > 180*day {
		r.Interval = Month
	} else if span > 21*day {
		r.Interval = Week
	}
	for _, loop := range ended {
		if start := r.Interval.start(loop.Ended); len(r.Trend) == 0 || !r.Trend[len(r.Trend)-1].Start.Equal(start) {
			r.Trend = append(r.Trend, Period{Start: start})
		}
		r.Trend[len(r.Trend)-1].add(loop)
	}
}
