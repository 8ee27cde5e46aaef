package intake

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// cutNumber splits a task's number, as in "3", "2.1", "4b", "T3" or "Task 3", off the front of s.
func cutNumber(s string) (id record.TaskID, rest string) {
	rest = strings.TrimLeft(s, " *_`")
	for _, prefix := range []string{"tasks", "task", "t", " ", "-", "#"} {
		if hasPrefixFold(rest, prefix) {
			rest = rest[len(prefix):]
		}
	}
	digitsAndDots := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789."))]
	number := strings.TrimRight(digitsAndDots, ".")
	if number == "" || number[0] == '.' {
		return "", s
	}
	// One letter may follow, as in "4b". More make a word, as in "2nd".
	letter := rest[len(number):]
	if end := strings.IndexFunc(letter, notAlnum); end >= 0 {
		letter = letter[:end]
	}
	if len(letter) > 1 {
		return "", s
	}
	rest = rest[len(number)+len(letter):]
	// "T01" is task 1.
	for len(number) > 1 && number[0] == '0' && number[1] != '.' {
		number = number[1:]
	}
	return record.TaskID(number + strings.ToLower(letter)), rest
}

// cutTaskID splits a box's text into its number and its title. A bare number
// that is the title's first word, as in "404 page", is none.
func cutTaskID(s string) (record.TaskID, string) {
	id, rest := cutNumber(s)
	title := strings.TrimLeft(rest, " *_`.):—–-")
	if id == "" || isQuantity(s[:len(s)-len(rest)], rest, title) {
		return "", s
	}
	// Give back the backtick of a title that opens with a code span.
	if strings.HasSuffix(rest[:len(rest)-len(title)], "`") {
		title = "`" + title
	}
	// In "**T1 — Store.** New file", the bold words are the title and the rest is its text.
	startsInBold := strings.Count(s[:len(s)-len(title)], "**")%2 == 1
	if lead, _, closed := strings.Cut(title, "**"); closed && startsInBold {
		title = strings.TrimRight(lead, " .:")
	}
	return id, title
}

// isQuantity reports whether a number is part of a title, as in "404 page", "3D view", "10% less" and "2-way sync".
func isQuantity(number, rest, title string) bool {
	if !isNumber(number[:1]) {
		return false // It has a "T", or is set off in bold.
	}
	between := rest[:len(rest)-len(title)]
	if between == "" {
		return title != ""
	}
	return !strings.Contains(number, ".") && (strings.TrimSpace(between) == "" || between == "-")
}

// cutRange splits "3–5" or "3 to 5" off the front of s. For a single number, from and to are the same.
func cutRange(s string) (from, to record.TaskID, rest string) {
	from, rest = cutNumber(s)
	for _, dash := range []string{"–", "-", "—", "..", "to ", "through "} {
		afterDash, ok := strings.CutPrefix(strings.TrimLeft(rest, " *_`"), dash)
		if !ok {
			continue
		}
		if last, afterLast := cutNumber(afterDash); last != "" {
			return from, last, afterLast
		}
	}
	return from, from, rest
}
