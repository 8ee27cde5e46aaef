package record

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	// MaxGateFindings is how many findings one row holds.
	MaxGateFindings = 50

	maxFindingText = 400 // characters
	keyDigits      = 16
)

// Location is where in the head's files something is. Line counts from 1, and is 0 for a whole file.
type Location struct {
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Where is "path:line", "path", or empty for no place.
func (p Location) Where() string {
	if p.Path == "" || p.Line == 0 {
		return p.Path
	}
	return p.Path + ":" + strconv.Itoa(p.Line)
}

// LocationIn reads the "path:line" that a reviewer's evidence opens with. With no line, there is no place.
func LocationIn(evidence string) Location {
	where, _, _ := strings.Cut(strings.TrimSpace(evidence), " ")
	path, rest, _ := strings.Cut(strings.Trim(where, "`,;"), ":")
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	line, _ := strconv.Atoi(digits) // It is 0 if there are none.
	if path == "" || line == 0 {
		return Location{}
	}
	return Location{Path: path, Line: line}
}

// GateFinding is a finding as a gate's row holds it. The row raises it whatever its result.
type GateFinding struct {
	// Key tells it from the gate's other findings, and gives it its id.
	Key  string      `json:"key"`
	Kind FindingKind `json:"kind"`
	Text string      `json:"text"`
	Location
}

// NewGateFinding returns a finding whose text, which must hold no secret, is cut to one short line.
// The identity says what it is about, such as a test's name or a rule and the code that breaks it. It must
// hold no line number and nothing that varies between runs, so that the id and its clearance outlast both.
func NewGateFinding(kind FindingKind, text string, at Location, identity ...string) GateFinding {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) > maxFindingText {
		line = append(line[:maxFindingText-1], '…')
	}
	key := NewFields("gate-finding").Add(identity...).Digest()[:keyDigits]
	return GateFinding{Key: string(key), Kind: kind, Text: string(line), Location: at}
}

// Raise returns the open finding of a gate.
func (g GateFinding) Raise(gate GateID) Finding {
	f := NewFinding(Source("gate:"+gate), g.Key, g.Kind, g.Text, cmp.Or(g.Where(), FileGates))
	f.Location = g.Location
	return f
}

// FitFindings makes findings fit for a row. Those with one identity are numbered in their order, and
// the gravest come first. Past the limit, one finding stands for all the rest, and its id depends on each.
func FitFindings(findings []GateFinding) []GateFinding {
	findings = slices.Clone(findings)
	seen := map[string]int{}
	for i, f := range findings {
		if n := seen[f.Key]; n > 0 {
			findings[i].Key = NewGateFinding(f.Kind, "", Location{}, f.Key, strconv.Itoa(n)).Key
		}
		seen[f.Key]++
	}
	rank := func(f GateFinding) int { return slices.Index([]FindingKind{Impl, Human, Standing}, f.Kind) }
	slices.SortStableFunc(findings, func(a, b GateFinding) int { return rank(a) - rank(b) })
	if len(findings) <= MaxGateFindings {
		return findings
	}
	kept, rest := findings[:MaxGateFindings-1], findings[MaxGateFindings-1:]
	keys := make([]string, len(rest))
	for i, f := range rest {
		keys[i] = f.Key
	}
	slices.Sort(keys)
	text := fmt.Sprintf("%d more findings of this gate are not listed. The first is: %s", len(rest), rest[0].Text)
	return slices.Clip(append(kept, NewGateFinding(rest[0].Kind, text, Location{}, keys...)))
}

// SameFindings reports whether two runs found the same things in the same places, however they are worded.
func SameFindings(a, b []GateFinding) bool {
	return slices.EqualFunc(a, b, func(x, y GateFinding) bool {
		return x.Key == y.Key && x.Kind == y.Kind && x.Location == y.Location
	})
}

func validateGateFindings(findings []GateFinding) error {
	for _, f := range findings {
		if !IsName(f.Key) || f.Line < 0 {
			return errors.New("a finding has no valid key, or a line below 0")
		}
		if err := oneOf("a finding's kind", f.Kind, Impl, Human, Standing); err != nil {
			return err
		}
	}
	return nil
}
