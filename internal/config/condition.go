package config

import (
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Condition maps brief fields to the values that it asks for, separated by
// commas. "*" asks for any value.
type Condition map[record.Field]string

// Holds reports whether every field has a value that is asked for. A field
// may list several, and words after a value are an aside: "high (two parsers)"
// is high, and "low, not high" is not.
func (c Condition) Holds(brief *record.Brief) bool {
	for field, wanted := range c {
		line, _, _ := strings.Cut(brief.Get(field), "\n")
		if line == "" {
			return false
		}
		if wanted != "*" && !anyStartsWith(phrases(line), phrases(wanted)) {
			return false
		}
	}
	return true
}

// anyStartsWith reports whether one of the values starts with the words of one of the wanted phrases.
func anyStartsWith(values, wanted [][]string) bool {
	for _, value := range values {
		for _, want := range wanted {
			if len(value) >= len(want) && slices.Equal(value[:len(want)], want) {
				return true
			}
		}
	}
	return false
}

// phrases splits a list at its commas, and each item into lower-case words.
func phrases(list string) [][]string {
	var items [][]string
	for item := range strings.SplitSeq(strings.ToLower(list), ",") {
		words := strings.FieldsFunc(item, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
		if len(words) > 0 {
			items = append(items, words)
		}
	}
	return items
}
