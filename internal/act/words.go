package act

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxWords is how much of a text names it.
const maxWords = 24

// fillers are the words that any English text may have.
const fillers = " the and are but can could did does for from had has have here into its may might " +
	"not now should than that their then there these they this was were what when where which while " +
	"will with would you also any all been only "

func isFiller(word string) bool { return len(word) < 3 || strings.Contains(fillers, " "+word+" ") }

// idOf names a signal after one of its texts. Proposals hold these ids, so the rule must not change.
func idOf(text string) record.SignalID {
	key := cmp.Or(strings.Join(wordsOf(text), " "), text)
	return record.SignalID(string(Finding) + ":" + string(record.NewFields("signal").Add(key).Digest()[:8]))
}

// wordsOf returns the sorted stems of what a text says, without what differs
// from one loop to the next: paths, numbers and names from the code.
func wordsOf(text string) []string {
	var words []string
	for field := range strings.FieldsSeq(strings.ToLower(withoutVerdict(text))) {
		w := strings.TrimFunc(field, func(c rune) bool {
			return c != '`' && !unicode.IsLetter(c) && !unicode.IsDigit(c)
		})
		if isFiller(w) || strings.ContainsAny(w, "`/._(0123456789") {
			continue
		}
		if w = stem(w); !slices.Contains(words, w) {
			words = append(words, w)
			if len(words) == maxWords {
				break
			}
		}
	}
	slices.Sort(words)
	return words
}

// termsOf returns the sorted stems by which texts are compared. Unlike wordsOf, it
// looks into code and compounds, so "prior-art" meets "prior art".
func termsOf(text string) []string {
	var terms []string
	for field := range strings.FieldsSeq(withoutLabel(text)) {
		terms = appendTerms(terms, field)
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

func appendTerms(terms []string, field string) []string {
	if isParticular(field) {
		return terms
	}
	for word := range strings.FieldsFuncSeq(strings.ToLower(field), isNoLetter) {
		if !isFiller(word) {
			terms = append(terms, stem(word))
		}
	}
	return terms
}

func isNoLetter(c rune) bool { return !unicode.IsLetter(c) }

// isParticular reports whether a field is a number, a file or a path, which differ from loop to loop.
func isParticular(field string) bool {
	return strings.ContainsFunc(field, unicode.IsDigit) || strings.Count(field, "/") > 1 ||
		strings.Contains(strings.TrimFunc(field, isNoLetter), ".")
}

// withoutLabel drops all that comes before a verdict's basis, as in "C4 — C4 Verification (red→green) — ".
func withoutLabel(text string) string {
	for {
		id, _, _ := strings.Cut(text, " ")
		if !slices.Contains(record.Elements, record.Element(id)) {
			return text
		}
		rest := withoutVerdict(text)
		if rest == text {
			rest = text[len(id):]
		}
		if strings.HasPrefix(rest, " (") {
			_, rest, _ = strings.Cut(rest, ")")
		}
		text = strings.TrimLeft(rest, " :—–-")
	}
}

// withoutVerdict drops the "C4 Verification FAIL" that unrelated findings begin with.
func withoutVerdict(text string) string {
	id, _, _ := strings.Cut(text, " ")
	if element := record.Element(id); slices.Contains(record.Elements, element) {
		text = strings.TrimPrefix(text, element.Label())
		text = strings.TrimPrefix(text, " "+string(record.VerdictFail))
		return strings.TrimPrefix(text, " "+string(record.VerdictNeedsHuman))
	}
	return text
}

func stem(w string) string {
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if root, ok := strings.CutSuffix(w, ending); ok && len(root) >= 3 {
			return root
		}
	}
	return w
}
