package act

import (
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// gap stands for words that differ from one sighting to the next.
const gap = "…"

// titleOf returns the most typical sighting, and a title: that sighting with
// a gap wherever it says something that most of the loops do not.
func titleOf(sightings []Sighting) (title, example string) {
	common := commonParts(sightings)
	best := -1.0
	for _, s := range sightings {
		terms, shared := termsOf(s.Text), 0.0
		for _, term := range terms {
			if common[term] {
				shared++
			}
		}
		// Having all that is shared counts first, and having little else second.
		if score := shared + 1/float64(len(terms)+2); score > best {
			best, example = score, s.Text
		}
	}
	return keepCommon(strings.Fields(withoutLabel(strings.ReplaceAll(example, "**", ""))), common), example
}

// commonParts returns the terms, numbers and paths that more than half of the loops have.
func commonParts(sightings []Sighting) map[string]bool {
	loops, count, lastIn := map[record.LoopID]bool{}, map[string]int{}, map[string]record.LoopID{}
	for _, s := range sightings {
		loops[s.Loop] = true
		for field := range strings.FieldsSeq(withoutLabel(s.Text)) {
			for _, part := range partsOf(field) {
				if lastIn[part] != s.Loop {
					lastIn[part] = s.Loop
					count[part]++
				}
			}
		}
	}
	common := map[string]bool{}
	for part, n := range count {
		common[part] = 2*n > len(loops)
	}
	return common
}

// partsOf returns what a field says, which is nothing for a filler.
func partsOf(field string) []string {
	if isParticular(field) {
		return []string{strings.Trim(field, "*")}
	}
	return appendTerms(nil, field)
}

// keepCommon leaves out each field that is not common, with the fillers that lead up to it.
func keepCommon(fields []string, common map[string]bool) string {
	var kept, pending []string
	broken := false
	for _, field := range fields {
		parts := partsOf(field)
		switch {
		case len(parts) == 0:
			pending = append(pending, field)
		case slices.ContainsFunc(parts, func(part string) bool { return !common[part] }):
			pending, broken = nil, true
		default:
			if broken && len(kept) > 0 {
				kept = append(kept, gap)
			}
			kept = append(append(kept, pending...), field)
			pending, broken = nil, false
		}
	}
	if broken && len(kept) > 0 {
		pending = []string{gap}
	}
	return strings.Join(append(kept, pending...), " ")
}

// Cause is what a gate said most often, and how often that was.
type Cause struct {
	Text      string `json:"text"`
	Sightings int    `json:"sightings"`
}

// commonestCause takes lines for one cause if they differ only in numbers and paths.
// It returns nil if the gate never said anything.
func commonestCause(sightings []Sighting) *Cause {
	var commonest *Cause
	causes := map[string]*Cause{}
	for _, s := range sightings {
		if s.Text == "" {
			continue
		}
		fields := strings.Fields(s.Text)
		shape := slices.Clone(fields)
		for i, field := range shape {
			if strings.ContainsFunc(field, unicode.IsDigit) || strings.HasPrefix(field, "/") {
				shape[i] = gap
			}
		}
		key := strings.Join(shape, " ")
		if causes[key] == nil {
			causes[key] = &Cause{Text: s.Text}
		}
		cause := causes[key]
		for i, earlier := range strings.Fields(cause.Text) {
			if earlier != fields[i] {
				fields[i] = gap
			}
		}
		cause.Text, cause.Sightings = strings.Join(fields, " "), cause.Sightings+1
		if commonest == nil || cause.Sightings > commonest.Sightings {
			commonest = cause
		}
	}
	return commonest
}
