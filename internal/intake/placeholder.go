package intake

import "strings"

// isPlaceholder reports whether text only stands where content should be: it
// is empty, a comment, "<a hint>" or a word such as TODO.
func isPlaceholder(text string) bool {
	text = strings.Trim(withoutComments(text), " \t\n*_`")
	if hint, ok := strings.CutPrefix(text, "<"); ok {
		first, _, _ := strings.Cut(hint, " ")
		// "<5 ms" and "<https://example.com>" are content.
		if strings.Contains(first, "://") || strings.IndexAny(hint, "0123456789= ") == 0 {
			return false
		}
		return words(without(text, '<', '>')) == ""
	}
	return isPromise(text) || strings.Trim(text, ".…") == ""
}

// isPromise reports whether text says only that content will come.
func isPromise(text string) bool {
	if len(text) > maxLabel {
		return false
	}
	switch strings.ToLower(strings.Trim(text, " \t\n*_`.:!()[]")) {
	case "todo", "to do", "tbd", "tbc", "fixme", "wip", "pending",
		"to be done", "to be written", "to be determined", "not yet executed", "not yet written":
		return true
	}
	return false
}

// isMenu reports whether text lists a field's possible values, as "low | medium | high" does.
func isMenu(text string) bool {
	text, _, _ = strings.Cut(withoutAsides(text), "\n")
	text = strings.TrimLeft(strings.TrimPrefix(strings.ToLower(text), "one of"), ": ")
	text, _, _ = strings.Cut(text, " — ")
	choices := splitAtAny(strings.ReplaceAll(text, " or ", "|"), "|/,")
	for _, choice := range choices {
		if len(strings.Fields(choice)) > 1 {
			return false
		}
	}
	if len(choices) == 2 {
		// Two words with a bare slash or comma are a name or a phrase: "vendor/model", "duplicate, #12".
		return strings.Contains(text, "|") || strings.Contains(text, " / ") || strings.Contains(text, " or ")
	}
	return len(choices) > 2
}

// saysNone reports whether a list is one of the spellings of an empty one.
func saysNone(value string) bool {
	head, _ := cutRemark(withoutAsides(withoutComments(value)))
	head, _, _ = strings.Cut(strings.ReplaceAll(head, ";", "."), ". ")
	switch words(head) {
	case "none", "n a", "no", "nothing", "nil", "no dependencies", "no conflicts":
		return true
	case "":
		// "—", "(none)" and "— (a remark)" are empty; "(#12)" and "?" are not.
		value = strings.TrimLeft(withoutComments(value), " \n*_")
		if aside, ok := strings.CutPrefix(strings.ToLower(value), "("); ok {
			return strings.HasPrefix(aside, "none") || strings.HasPrefix(aside, "n/a")
		}
		return words(withoutAsides(value)) == "" && !strings.Contains(head, "?")
	}
	return false
}
