package intake

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxMark bounds what stands in a box, in bytes.
const maxMark = 16

// cutBox splits "[x] title". Any mark but x leaves the box open. goldmark's
// task lists know only "[ ]" and "[x]", and would drop an unfinished task that
// was typed as "[]" or "[!]".
func cutBox(s string) (done bool, title string, ok bool) {
	inside, opens := strings.CutPrefix(s, "[")
	mark, title, closes := strings.Cut(inside, "]")
	mark = strings.TrimSpace(mark)
	if !opens || !closes || len(mark) > maxMark {
		return false, "", false
	}
	done = strings.EqualFold(mark, "x")
	isLink := strings.HasPrefix(title, "(") || !done && strings.HasPrefix(title, "[")
	title = strings.TrimSpace(title)
	if mark != "" && (isLink || !isMark(mark, title)) {
		return false, "", false
	}
	return done, title, true
}

// isMark tells a box's mark from other things in brackets. A sign or a letter is one. A word, a digit
// or Spec Kit's "[P]", which opens a line of its legend, is one only before a task's number.
func isMark(mark, title string) bool {
	first, size := utf8.DecodeRuneInString(mark)
	isSign := strings.TrimFunc(mark, notAlnum) == ""
	isLetter := size == len(mark) && unicode.IsLetter(first) && first != 'P'
	if isSign || isLetter {
		return true
	}
	id, _ := cutTaskID(title)
	isTag := size < len(mark) && strings.ContainsAny(mark, "0123456789")
	return id != "" && !isTag
}

// cutLineBox is cutBox for a whole line. With no proper bullet, as in "-[ ] Store", the mark must be a space or x.
func cutLineBox(text string) (done bool, title string, ok bool) {
	bullet, rest := cutBullet(text)
	if bullet != "" {
		return cutBox(rest)
	}
	rest = strings.TrimLeft(rest, " \t\u00a0-*+•–—")
	done, title, ok = cutBox(rest)
	return done, title, ok && (done || strings.HasPrefix(rest, "[ ]"))
}

// taskHead matches all that may stand before a title's first word: a number, tags in brackets and punctuation.
var taskHead = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`^(?i:[^\pL\pN\[(` + "`" + `]|\[[^\]]{1,24}\]|\((?:p|optional)\)|(?:task|t)?[ -]?\d+[a-z]?\b)*`,
	)
})

// headTag matches the tags that say how to schedule a task, and which user story it serves.
var headTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:[\[(](?:p|optional)[\])]|\[US ?\d[^\]]*\]) *`)
})

// starred matches the star of an optional task: Kiro's after the box, and cc-sdd's after the number.
var starred = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\d.]*)\\?\*(?:\s|$)`) })

// readHead reads a task's number, marks and title from the text that follows its box.
func readHead(text string) (t record.Task, parallel bool) {
	text = strings.Join(strings.Fields(text), " ")
	t.Optional = starred().MatchString(text)
	text = starred().ReplaceAllString(text, "$1 ")

	head := taskHead().FindString(text)
	tags := strings.ToLower(head)
	parallel = strings.Contains(tags, "[p]") || strings.Contains(tags, "(p)")
	t.Optional = t.Optional || strings.Contains(tags, "[optional]") || strings.Contains(tags, "(optional)") ||
		hasPrefixFold(text[len(head):], "optional:")
	text = strings.TrimSpace(headTag().ReplaceAllString(head, "") + text[len(head):])
	for _, mark := range []string{" [P]", " (P)"} {
		if bare, marked := strings.CutSuffix(text, mark); marked {
			text, parallel = bare, true
		}
	}

	id, title := cutTaskID(text)
	if id == "" {
		// The number may follow a sign, as in "✅ T3" and "~~T3 Store~~", or stand in brackets.
		afterSigns := strings.TrimLeftFunc(text, func(r rune) bool { return notAlnum(r) && r != '*' && r != '#' })
		if strings.HasPrefix(text, "[") {
			afterSigns = strings.Replace(afterSigns, "]", "", 1)
		}
		if number, rest := cutTaskID(afterSigns); number != "" && !strings.ContainsAny(text[:1], "(`\"<") {
			id, title = number, strings.ReplaceAll(rest, "~~", "")
		}
	}
	t.ID, t.Title = id, withoutBold(title)
	t.Placeholder = isPlaceholder(t.Title)
	return t, parallel
}

// withWrappedLines adds to a box's text the rest of its first paragraph, up to a line with a label.
func withWrappedLines(text string, below []line) string {
	parts := []string{text}
	for i := range below {
		l := &below[i]
		label, _ := taskLabelAt(l)
		written, _, isLabelled := cutLabel(l.text)
		isEmphasised := strings.ContainsAny(strings.TrimSpace(l.text + " .")[:1], "*_")
		isDetail := label != noLabel || isLabelled && (isEmphasised || isDetailLabel(words(written)))
		if l.opens || l.blank() || !l.isProse() || isDetail || startsLabelOrBox(l) {
			break
		}
		if bullet, _ := cutBullet(l.text); bullet != "" {
			break
		}
		parts = append(parts, l.text)
	}
	return strings.Join(parts, " ")
}

// isDetailLabel reports whether a label, which is no field of a brief, opens a detail of a task.
func isDetailLabel(label string) bool {
	switch label {
	case "repo", "repository", "requirements", "test", "tests", "depends", "dependencies":
		return true
	}
	return false
}
