package intake

import (
	"slices"
	"strings"
)

// Dispatch returns "subagent" or "orchestrator" if a direction asks for that
// kind of dispatch, and otherwise "". A clause that says no does not ask.
func Dispatch(verbatim string) string {
	spellings := strings.NewReplacer("sub-agent", "subagent", "sub agent", "subagent", "n't", " not", "n’t", " not",
		" but ", ",")
	negations := []string{"no", "not", "dont", "never", "without", "avoid", "instead", "than"}
	for _, clause := range splitAtAny(spellings.Replace(strings.ToLower(verbatim)), ".,;!?\n") {
		for word := range strings.FieldsFuncSeq(clause, notAlnum) {
			if slices.Contains(negations, word) {
				break
			}
			if singular := strings.TrimSuffix(word, "s"); singular == "subagent" || singular == "orchestrator" {
				return singular
			}
		}
	}
	return ""
}
