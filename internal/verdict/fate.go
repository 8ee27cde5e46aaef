package verdict

import (
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// dropped returns the findings that the last summary or an archived attempt had, and that nothing raises now.
// So no finding vanishes unseen. They decide nothing.
func (f *facts) dropped() []record.Finding {
	var earlier []record.Finding
	if last := f.Bundle.Summary; last != nil {
		earlier = slices.Concat(last.Dropped, last.Findings)
	}
	for _, archived := range f.Bundle.Iterations {
		earlier = append(earlier, archived.Findings...)
	}
	listed := map[record.FindingID]bool{}
	for _, finding := range f.findings {
		listed[finding.ID] = true
	}
	var dropped []record.Finding
	for _, finding := range earlier {
		if !listed[finding.ID] && finding.Kind != record.Standing {
			listed[finding.ID] = true
			finding.Open, finding.Cleared = false, nil
			dropped = append(dropped, finding)
		}
	}
	return dropped
}

// OpenIn returns the findings of an earlier review that nobody cleared on the content that it was of.
func OpenIn(s *Snapshot, earlier *record.Review) []record.Finding {
	f := derive(s)
	ofThatContent := func(d decision) bool { return d.Binding == earlier.Binding }
	return slices.DeleteFunc(reviewFindings([]*record.Review{earlier}), func(finding record.Finding) bool {
		return finding.Kind == record.Standing || f.clearances[finding.ID].last(ofThatContent) != nil
	})
}

// lineNumbers matches the lines in "path:12" and "path:12-15". It is compiled on first use, to keep start-up short.
var lineNumbers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:\d+(-\d+)?`) })

// remarkKeys gives the findings of one review the keys that their ids come from.
type remarkKeys struct {
	format int
	// given counts the findings that say the same but for their lines.
	given map[string]int
}

// next leaves out line numbers, so that an id outlasts a move.
// Format 1 keeps them, since its clearances name those ids.
func (k remarkKeys) next(kind record.FindingKind, text, evidence string) string {
	if k.format == record.FirstFormat {
		return string(record.NewFields("remark").Add(string(kind), text, evidence))
	}
	unplaced := func(words string) string { return lineNumbers().ReplaceAllString(words, "") }
	key := string(record.NewFields("remark").Add(string(kind), unplaced(text), unplaced(evidence)))
	alike := k.given[key]
	k.given[key]++
	if alike > 0 {
		key += strconv.Itoa(alike)
	}
	return key
}
