package intake

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func unique[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// target reads "owner/repo @ branch" or "branch". What follows is a remark.
func target(value string) (repo, branch string, err error) {
	fields := strings.Fields(strings.NewReplacer("`", "", "**", "").Replace(withoutAsides(withoutComments(value))))
	switch {
	case len(fields) > 1 && strings.HasPrefix(fields[1], "@"):
		repo, branch = fields[0], strings.Join(fields[1:], " ")[1:]
	case len(fields) > 0 && strings.Contains(fields[0], "@"):
		repo, branch, _ = strings.Cut(strings.Join(fields, " "), "@")
	case len(fields) > 0:
		branch = fields[0]
	}
	branch, _, _ = strings.Cut(strings.TrimSpace(branch), " ")
	if branch = strings.TrimRight(branch, ",.;:"); branch == "" {
		return "", "", errors.New("it names no branch; write owner/repo @ branch, or only the branch")
	}
	return strings.TrimRight(repo, ",.;:"), branch, nil
}

// noChangeClass returns the class that a disposition opens with, if that class
// needs no change. A class word that only starts a phrase, as in "external API
// changed" or "duplicate rows are written", is not one.
func noChangeClass(value string) string {
	head, _ := cutRemark(strings.ReplaceAll(withoutAsides(withoutComments(value)), "\n", " — "))
	if i := strings.IndexAny(head, ",;.#"); i >= 0 {
		head = head[:i]
	}
	head, _, _ = strings.Cut(words(head)+" ", " of ")
	switch class := strings.ReplaceAll(strings.TrimSpace(head), " ", "-"); class {
	case "won-t-fix", "wont-fix":
		return "wontfix"
	case "likely-close", "wontfix", "by-design", "duplicate", "not-reproducible", "manual-verification", "upstream", "external":
		return class
	}
	return ""
}

// cutRemark splits s at the dash or colon that starts a remark.
func cutRemark(s string) (head, remark string) {
	for i, r := range s {
		if r == '—' || r == ':' && strings.HasPrefix(s[i:], ": ") ||
			r == ' ' && (strings.HasPrefix(s[i:], " - ") || strings.HasPrefix(s[i:], " -- ") || strings.HasPrefix(s[i:], " – ")) {
			return s[:i], s[i:]
		}
	}
	return s, ""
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
		if value = strings.TrimLeft(withoutComments(value), " \n*_"); strings.HasPrefix(value, "(") {
			return strings.HasPrefix(strings.ToLower(value), "(none") || strings.HasPrefix(strings.ToLower(value), "(n/a")
		}
		return words(withoutAsides(value)) == "" && !strings.Contains(head, "?")
	}
	return false
}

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
		for piece := range strings.FieldsFuncSeq(withoutAsides(entry), func(r rune) bool { return r == ',' || r == ';' }) {
			head, remark := cutRemark(piece)
			fields := strings.Fields(head)
			if inRemark && (remark == "" || len(fields) != 1) {
				continue
			}
			inRemark = remark != ""
			var group []string
			for _, word := range append(fields, "and") {
				if word != "and" && word != "&" && word != "+" {
					group = append(group, word)
				} else if len(group) > 0 {
					groups, group = append(groups, group), nil
				}
			}
		}
	}
	return groups
}

// appendIDs reads a list of loops. A list that it cannot read is an error, so
// that a dependency is never lost.
func appendIDs(ids []record.LoopID, value string) ([]record.LoopID, error) {
	if !isPromise(value) && (isPlaceholder(value) || saysNone(value)) {
		return ids, nil
	}
	groups := listed(value)
	if len(groups) == 0 || isPromise(value) {
		return nil, unreadableIDs(value)
	}
	for _, group := range groups {
		for i, word := range group {
			if i+1 < len(group) && strings.EqualFold(word, "issue") {
				continue
			}
			name := strings.Trim(word, "`*_[].")
			number := strings.TrimPrefix(strings.TrimPrefix(name, "#"), "issue_")
			if isNumber(number) {
				name = "issue-" + number
			}
			id, err := record.ParseLoopID(name)
			// Plain words in a row are a sentence, not ids.
			if err != nil || len(group) > 1 && word[0] != '`' && !strings.ContainsAny(name, "-_/0123456789") {
				return nil, unreadableIDs(strings.Join(group, " "))
			}
			ids = append(ids, id.PRLoop())
		}
	}
	return ids, nil
}

func isNumber(s string) bool { return s != "" && strings.Trim(s, "0123456789") == "" }

func unreadableIDs(text string) error {
	return fmt.Errorf("cannot read %.60q as loop ids; write ids such as fix-login, login/api or #256 with commas between them and remarks in brackets, or write none", text)
}

// cutSpan splits s around its first code span.
func cutSpan(s string) (before, code, after string, ok bool) {
	start := strings.IndexByte(s, '`')
	if start < 0 {
		return s, "", "", false
	}
	body := strings.TrimLeft(s[start:], "`")
	code, after, ok = strings.Cut(body, s[start:len(s)-len(body)])
	return s[:start], strings.TrimSpace(code), after, ok
}

// command reads a shell command: a fenced block, code spans, or plain text.
// Every command that is listed must pass.
func command(value string) (string, error) {
	if saysNone(value) && !strings.ContainsAny(value[:1], "`~:[.") {
		return "", nil
	}
	if first, body, _ := strings.Cut(value, "\n"); body != "" && (strings.HasPrefix(first, "```") || strings.HasPrefix(first, "~~~")) {
		fence := first[:len(first)-len(strings.TrimLeft(first, first[:1]))]
		body, after, _ := strings.Cut("\n"+body, "\n"+fence)
		if body = strings.TrimSpace(body); body == "" || strings.Contains(after, fence) {
			return "", errors.New("write the commands in one code block")
		}
		if strings.Contains(body, "\n") {
			body = "set -e\n" + body
		}
		return body, nil
	}
	if !strings.ContainsAny(value, "`\n") {
		return strings.TrimSpace(withoutComments(value)), nil
	}
	var commands []string
	for rest := value; ; {
		before, code, after, ok := cutSpan(rest)
		if !ok {
			break
		}
		switch joint := strings.TrimRight(words(before), "0123456789 "); {
		case code != "" && (joint == "" || joint == "and" || joint == "then" || joint == "and then" || joint == "run") && !strings.Contains(before, "|") && strings.Count(before, "(") == strings.Count(before, ")"):
			commands, rest = append(commands, strings.ReplaceAll(code, "\n", " ")), after
		default:
			return "", errors.New("cannot tell which text is the command; write only commands in backticks, and no other text before or between them")
		}
	}
	switch len(commands) {
	case 0:
		return "", errors.New("put a command of several lines in a code block")
	case 1:
		return commands[0], nil
	}
	return "(" + strings.Join(commands, ") && (") + ")", nil
}

// appendPaths reads a list of paths or globs. With code spans in the value,
// they are the paths.
func appendPaths(paths []string, value string) ([]string, error) {
	var found []string
	for _, code, rest, ok := cutSpan(value); ok; _, code, rest, ok = cutSpan(rest) {
		found = append(found, code)
	}
	if found == nil {
		if saysNone(value) && strings.ContainsFunc(value, unicode.IsLetter) || value == "—" || value == "-" {
			return paths, nil
		}
		found = slices.Concat(listed(strings.TrimSuffix(value, "."))...)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("cannot read %.60q as paths; write paths or globs in backticks", value)
	}
	for _, p := range found {
		paths = append(paths, strings.TrimPrefix(p, "./"))
	}
	return paths, nil
}

// testFiles returns the first run of file names in each entry.
func testFiles(value string) []string {
	if saysNone(value) {
		return nil
	}
	var files []string
	for _, entry := range entries(value) {
		before := len(files)
		for _, word := range slices.Concat(listed(entry)...) {
			word, _, _ = strings.Cut(strings.TrimRight(strings.TrimLeft(word, "`*"), "`*."), ":")
			if ext := path.Ext(word); len(ext) > 1 && unicode.IsLetter(rune(ext[1])) && word != "e.g" && word != "i.e" {
				files = append(files, strings.TrimPrefix(word, "./"))
			} else if len(files) > before {
				break
			}
		}
	}
	return files
}

// tools returns the names in backticks before any remark, but for those that
// an aside marks "no-check" or "topology".
func tools(value string) []string {
	if saysNone(value) {
		return nil
	}
	var names []string
	for _, entry := range entries(value) {
		depth := 0
		for before, name, rest, ok := cutSpan(entry); ok; before, name, rest, ok = cutSpan(rest) {
			if _, remark := cutRemark(withoutAsides(before)); remark != "" && depth == 0 {
				break
			}
			depth += strings.Count(before, "(") - strings.Count(before, ")")
			aside, _, _ := strings.Cut(rest[:min(len(rest), maxLabel)], ")")
			exempt := strings.HasPrefix(strings.TrimSpace(aside), "(") && (strings.Contains(aside, "no-check") || strings.Contains(aside, "topology"))
			if depth == 0 && !exempt && record.IsName(name) {
				names = append(names, name)
			}
		}
	}
	return names
}
