package act

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// Signal is something that recurs, or that should not happen at all.
type Signal struct {
	ID   record.SignalID `json:"id"`
	Kind Kind            `json:"kind"`
	Text string          `json:"text"`
	// Example is the most typical sighting of a finding or a policy.
	Example string `json:"example,omitempty"`
	// Loops counts the loops in which it was seen, and Sightings the times.
	Loops     int `json:"loops"`
	Sightings int `json:"sightings"`
	// Runs counts the attempts on which a signal's gate ran, and Rate is the share of them with a sighting.
	Runs  int     `json:"runs,omitempty"`
	Rate  float64 `json:"rate,omitempty"`
	Cause *Cause  `json:"cause,omitempty"`
	// Latest are the last few sightings that differ, oldest first.
	Latest []Sighting `json:"latest"`
}

// signalsIn returns every signal with all its sightings as its Latest.
func signalsIn(loops []*loopFacts) map[record.SignalID]*Signal {
	signals, runs := map[record.SignalID]*Signal{}, map[record.GateID]int{}
	for _, loop := range loops {
		for _, gate := range loop.Ran {
			runs[gate]++
		}
		for _, seen := range loop.Sightings {
			if seen.Signal == "" {
				continue
			}
			s := signals[seen.Signal]
			if s == nil {
				s = &Signal{ID: seen.Signal, Kind: kindOf(seen.Signal)}
				signals[s.ID] = s
			}
			if s.Sightings == 0 || s.Latest[s.Sightings-1].Loop != loop.ID {
				s.Loops++
			}
			s.Sightings, s.Latest = s.Sightings+1, append(s.Latest, seen)
		}
	}
	for _, s := range signals {
		s.explain(runs)
	}
	return signals
}

// explain fills in what all the sightings show together.
func (s *Signal) explain(runs map[record.GateID]int) {
	var shared string
	switch s.Kind {
	case Finding, Policy:
		shared, s.Example = titleOf(s.Latest)
	case GateFail, GateFlake, GateNoVerdict, GateFinding:
		_, gate, _ := strings.Cut(string(s.ID), ":")
		s.Runs = max(runs[record.GateID(gate)], s.Sightings)
		s.Rate, s.Cause = float64(s.Sightings)/float64(s.Runs), commonestCause(s.Latest)
	default:
	}
	s.Text = describe(s.ID, shared)
}

// Signal returns one signal with every sighting of it. A finding's signal
// also answers to any id that it had when it held other sightings.
func (h *History) Signal(id record.SignalID) (*Signal, error) {
	signals := signalsIn(h.loops)
	if s := signals[cmp.Or(h.renamed[id], id)]; s != nil {
		return s, nil
	}
	ids := slices.Sorted(maps.Keys(signals))
	gaveID := func(seen Sighting) bool { return idOf(seen.Text) == id }
	for _, other := range ids {
		if s := signals[other]; s.Kind == Finding && slices.ContainsFunc(s.Latest, gaveID) {
			return s, nil
		}
	}
	hint := cmp.Or(suggest.Hint(id, ids), "; git pdca act lists them")
	return nil, fault.Usagef("there is no signal %q%s", id, hint)
}

// nameFindings gives findings that say much the same one signal. It has the id
// that the log holds for it, or else that of its earliest text.
func (h *History) nameFindings() {
	var (
		texts  []string
		logged []record.SignalID
		uses   []int
	)
	place := map[string]int{}
	add := func(text string) int {
		i, known := place[text]
		if !known {
			i, place[text] = len(texts), len(texts)
			texts, uses = append(texts, text), append(uses, 0)
		}
		uses[i]++
		return i
	}
	h.renamed = map[record.SignalID]record.SignalID{}
	for _, entry := range h.log {
		if entry.Kind != record.ActChange || kindOf(entry.Signal) != Finding || slices.Contains(logged, entry.Signal) {
			continue
		}
		if i := add(entry.Example); i < len(logged) {
			h.renamed[entry.Signal] = logged[i]
		} else {
			logged = append(logged, entry.Signal)
		}
	}
	var findings []*Sighting
	for _, loop := range h.loops {
		for i := range loop.Sightings {
			if s := &loop.Sightings[i]; s.Signal == "" {
				add(s.Text)
				findings = append(findings, s)
			}
		}
	}
	ids := make([]record.SignalID, len(texts))
	for _, group := range cluster(texts, len(logged)) {
		var id record.SignalID
		if first := slices.Min(group); first < len(logged) {
			id = logged[first]
		} else if len(group) > 1 || uses[first] > 1 {
			id = idOf(texts[first])
		}
		for _, i := range group {
			ids[i] = id
		}
	}
	for _, s := range findings {
		s.Signal = ids[place[s.Text]]
	}
}
