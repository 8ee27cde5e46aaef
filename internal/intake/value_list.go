package intake

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// entries splits a list's value at its sub-bullets, and unwraps their lines.
func entries(value string) []string {
	var all []string
	var entry []string
	for text := range strings.SplitSeq(withoutComments(value), "\n") {
		bullet, rest := cutBullet(text)
		if bullet != "" && len(entry) > 0 {
			all, entry = append(all, strings.Join(entry, " ")), nil
		}
		entry = append(entry, strings.TrimSpace(rest))
	}
	return append(all, strings.Join(entry, " "))
}

// listed returns the words of a list, grouped by its separators and without
// remarks. A remark after a dash runs to the next semicolon that a word and
// another dash follow, so "#1 — why; #2 — why" has two groups.
func listed(value string) [][]string {
	var groups [][]string
	for _, entry := range entries(value) {
		inRemark := false
		for _, piece := range splitAtAny(withoutAsides(entry), ",;") {
			head, remark := cutRemark(piece)
			fields := strings.Fields(head)
			if inRemark && (remark == "" || len(fields) != 1) {
				continue
			}
			inRemark = remark != ""
			groups = append(groups, splitAtAnd(fields)...)
		}
	}
	return groups
}

// splitAtAnd groups the words between each "and", "&" or "+".
func splitAtAnd(words []string) [][]string {
	var groups [][]string
	for len(words) > 0 {
		end := slices.IndexFunc(words, func(word string) bool { return word == "and" || word == "&" || word == "+" })
		if end < 0 {
			return append(groups, words)
		}
		if end > 0 {
			groups = append(groups, words[:end])
		}
		words = words[end+1:]
	}
	return groups
}

// appendIDs reads a list of loops. A list that it cannot read is an error, so
// that a dependency is never lost.
func appendIDs(ids []record.LoopID, value string) ([]record.LoopID, error) {
	if isPromise(value) {
		return nil, unreadableIDs(value)
	}
	if isPlaceholder(value) || saysNone(value) {
		return ids, nil
	}
	groups := listed(value)
	if len(groups) == 0 {
		return nil, unreadableIDs(value)
	}
	for _, group := range groups {
		for i, word := range group {
			// "issue 12" is the one id.
			if i+1 < len(group) && strings.EqualFold(word, "issue") {
				continue
			}
			id, ok := loopNamed(word, len(group) > 1)
			if !ok {
				return nil, unreadableIDs(strings.Join(group, " "))
			}
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// loopNamed reads one word as a PR loop's id. "#12" is the loop issue-12. Plain
// words in a row are a sentence, so among others a word must look like an id.
func loopNamed(word string, amongOthers bool) (record.LoopID, bool) {
	name := strings.Trim(word, "`*_[].")
	if number := strings.TrimPrefix(strings.TrimPrefix(name, "#"), "issue_"); isNumber(number) {
		name = "issue-" + number
	}
	looksLikeID := word[0] == '`' || strings.ContainsAny(name, "-_/0123456789")
	if amongOthers && !looksLikeID {
		return "", false
	}
	id, err := record.ParseTypedID(name)
	if err != nil {
		return "", false
	}
	return id.PRLoop(), true
}

func unreadableIDs(text string) error {
	return fmt.Errorf(
		"cannot read %.60q as loop ids; write ids such as fix-login, login/api or #256 with commas between them and remarks in brackets, or write none",
		text,
	)
}

// tools returns the names in backticks before any remark, but for those that
// stand in an aside or that need no check.
func tools(value string) []string {
	if saysNone(value) {
		return nil
	}
	var names []string
	for _, entry := range entries(value) {
		openAsides := 0
		for before, name, rest, ok := cutSpan(entry); ok; before, name, rest, ok = cutSpan(rest) {
			if _, remark := cutRemark(withoutAsides(before)); remark != "" && openAsides == 0 {
				break
			}
			openAsides += strings.Count(before, "(") - strings.Count(before, ")")
			if openAsides == 0 && record.IsName(name) && !waivesCheck(rest) {
				names = append(names, name)
			}
		}
	}
	return names
}

// waivesCheck reports whether the text after a tool's name opens with an aside that says "no-check" or "topology".
func waivesCheck(text string) bool {
	aside, _, _ := strings.Cut(text[:min(len(text), maxLabel)], ")")
	if !strings.HasPrefix(strings.TrimSpace(aside), "(") {
		return false
	}
	return strings.Contains(aside, "no-check") || strings.Contains(aside, "topology")
}
