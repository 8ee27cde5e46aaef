package render

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

const (
	// CommitWidth is the usual bound on the lines of a commit's message.
	CommitWidth = 72
	// maxCommitBody bounds a body, in characters.
	maxCommitBody = 8000
)

var (
	// claimLine matches a trailer that speaks for a person or for git pdca. Forges and bots find those on any line.
	claimLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[\s*>-]*([a-z-]+-by|pdca-[a-z-]+|cc|change-id|skip-checks)\s*:`)
	})
	// cutLine matches a line at which git am, or git's search for trailers, takes the message to end.
	cutLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(---|diff -|Index: |# -+ >8)`) })
	// directive matches the words that have CI skip a commit, or a rebase fold it into another.
	directive = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\[((skip|no) (ci|actions)|(ci|actions) skip)\]|^((fixup|squash|amend)! *)+`)
	})
)

// CommitText makes someone else's text fit to be a commit's message, which then vouches for nobody
// and steers no tool. mask hides secrets. The subject is empty if nothing is left.
func CommitText(text string, mask func(string) string) (subject, body string) {
	unseen := func(r rune) bool { return unicode.Is(unicode.Cf, r) }
	text = string(slices.DeleteFunc([]rune(Terminal(text)), unseen))
	// Taking one directive out can close the gap in another.
	for text = strings.TrimSpace(text); directive().MatchString(text); {
		text = strings.TrimSpace(directive().ReplaceAllString(text, ""))
	}
	var lines []string
	for line := range strings.Lines(mask(text)) {
		lines = append(lines, strings.TrimRightFunc(line, unicode.IsSpace))
	}
	lines = slices.DeleteFunc(lines, claimLine().MatchString)
	subject, body, _ = strings.Cut(strings.TrimSpace(strings.Join(lines, "\n")), "\n")
	subject = Line(subject)
	if short := Clip(subject, CommitWidth); short != subject {
		subject, body = short, subject+"\n\n"+strings.TrimSpace(body)
	}
	return subject, commitBody(body)
}

// commitBody wraps a body. It looks at each line again, since wrapping makes new beginnings.
func commitBody(text string) string {
	var lines []string
	for line := range strings.SplitSeq(Clip(strings.TrimSpace(text), maxCommitBody), "\n") {
		for _, part := range wrapLine(line) {
			if cutLine().MatchString(part) {
				part = " " + part
			}
			if !claimLine().MatchString(part) {
				lines = append(lines, part)
			}
		}
	}
	return strings.Trim(strings.Join(lines, "\n"), "\n")
}

// wrapLine breaks a long line between words. An indented one may be code, and stays whole.
func wrapLine(line string) []string {
	if len(line) <= CommitWidth || line[0] == ' ' || line[0] == '\t' {
		return []string{line}
	}
	var lines []string
	for _, word := range strings.Fields(line) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < CommitWidth {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
