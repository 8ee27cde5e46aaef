package intake

import (
	"errors"
	"slices"
	"strings"
)

// command reads a shell command: a fenced block, code spans, or plain text.
// Every command that is listed must pass. value is not empty.
func command(value string) (string, error) {
	// These characters start code, or are commands themselves.
	if saysNone(value) && !strings.ContainsAny(value[:1], "`~:[.") {
		return "", nil
	}
	opening, body, _ := strings.Cut(value, "\n")
	switch {
	case body != "" && opensFence(opening):
		return fencedCommand(opening, body)
	case strings.ContainsAny(value, "`\n"):
		return spannedCommands(value)
	}
	return strings.TrimSpace(withoutComments(value)), nil
}

// fencedCommand reads a code block, given its opening line and all that follows it.
func fencedCommand(opening, body string) (string, error) {
	fence := opening[:len(opening)-len(strings.TrimLeft(opening, opening[:1]))]
	script, after, _ := strings.Cut("\n"+body, "\n"+fence)
	script = strings.TrimSpace(script)
	if script == "" || strings.Contains(after, fence) {
		return "", errors.New("write the commands in one code block")
	}
	if strings.Contains(script, "\n") {
		return "set -e\n" + script, nil
	}
	return script, nil
}

// spannedCommands joins the commands in code spans, as in "`make` and then `make test`".
func spannedCommands(value string) (string, error) {
	var commands []string
	for before, code, rest, ok := cutSpan(value); ok; before, code, rest, ok = cutSpan(rest) {
		if code == "" || !onlyJoins(before) {
			return "", errors.New("cannot tell which text is the command; " +
				"write only commands in backticks, and no other text before or between them")
		}
		commands = append(commands, strings.ReplaceAll(code, "\n", " "))
	}
	switch len(commands) {
	case 0:
		return "", errors.New("put a command of several lines in a code block")
	case 1:
		return commands[0], nil
	}
	return "(" + strings.Join(commands, ") && (") + ")", nil
}

// onlyJoins reports whether the text before a code span says no more than "run this too".
func onlyJoins(text string) bool {
	isAlternative := strings.Contains(text, "|")
	crossesAside := strings.Count(text, "(") != strings.Count(text, ")")
	if isAlternative || crossesAside {
		return false
	}
	// The digits are those of a numbered list.
	joint := strings.TrimRight(words(text), "0123456789 ")
	return slices.Contains([]string{"", "and", "then", "and then", "run"}, joint)
}
