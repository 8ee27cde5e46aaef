package intake

import (
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const maxLabel = 80

// cutLabel splits "**Label:** value" and its other spellings. Only a label
// that we know may lack the colon after bold or the space after the colon.
func cutLabel(s string) (label, value string, ok bool) {
	s = strings.TrimSpace(s)
	emphasis := s[:len(s)-len(strings.TrimLeft(s, "*_"))]
	head := s[len(emphasis):min(len(s), len(emphasis)+maxLabel)]
	end := strings.IndexByte(head, ':')
	if i := strings.Index(head, emphasis); emphasis != "" && i >= 0 && (end < 0 || i < end) {
		end = i
	}
	if end <= 0 {
		return "", "", false
	}
	label, value = strings.TrimSpace(head[:end]), s[len(emphasis)+end:]
	value, colon := strings.CutPrefix(value, ":")
	value, closed := strings.CutPrefix(value, emphasis)
	if !closed {
		// The emphasis covers the value too: "**Label: value**".
		value = strings.Replace(value, emphasis, "", 1)
	}
	if !colon {
		if aside := strings.TrimLeft(value, " "); strings.HasPrefix(aside, "(") {
			if _, after, found := strings.Cut(aside, "):"); found {
				value = ":" + after
			}
		}
		value, colon = strings.CutPrefix(strings.TrimLeft(value, " "), ":")
	}
	if label == "" || notAlnum([]rune(label)[0]) {
		return "", "", false
	}
	known := fieldOf(label) != ""
	if !colon {
		// "**Scope** creep is a risk" is a sentence; "**Scope** — the parser" is a field.
		rest := strings.TrimLeft(value, "—–-")
		return label, strings.TrimSpace(rest), known && (rest != value || value == "")
	}
	spaced := value == "" || value[0] == ' ' || value[0] == '\t' || emphasis != ""
	return label, strings.TrimSpace(value), known || spaced && !strings.ContainsAny(label, "`*[")
}

// words reduces a label or a heading to its lower-case words, without asides.
func words(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(withoutAsides(s)), notAlnum), " ")
}

func notAlnum(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// fieldOf returns the field that a label names, or "".
func fieldOf(label string) record.Field {
	switch words(label) {
	case "slug":
		return record.FieldSlug
	case "defect", "goal", "defect goal", "defect or goal":
		return record.FieldDefect
	case "success criterion", "success criteria", "acceptance criterion", "acceptance criteria":
		return record.FieldSuccess
	case "scope", "scope out of scope":
		return record.FieldScope
	case "repo branch target", "repo and branch target", "repo branch", "branch target", "target branch", "target":
		return record.FieldTarget
	case "disposition hint", "disposition":
		return record.FieldDisposition
	case "kind":
		return record.FieldKind
	case "difficulty":
		return record.FieldDifficulty
	case "do model", "builder model":
		return record.FieldModel
	case "test file", "test files", "test path", "test requirement":
		return record.FieldTestFile
	case "external dependencies", "external dependency", "external deps":
		return record.FieldExternal
	case "planning artifact", "plan artifact", "plan source":
		return record.FieldArtifact
	case "depends on", "depends on merged", "dependson", "blocked by":
		return record.FieldDependsOn
	case "stacks on":
		return record.FieldStacksOn
	case "conflicts with":
		return record.FieldConflictsWith
	case "acceptance", "acceptance command":
		return record.FieldAcceptance
	case "commit only":
		return record.FieldCommitOnly
	case "ticket":
		return record.FieldTicket
	case "work item":
		return record.FieldWorkItem
	case "tasks", "task":
		return record.FieldTasks
	}
	return ""
}

// without drops what lies between opening and closing marks, which may nest.
// A mark that is never closed drops the rest.
func without(s string, opening, closing rune) string {
	if !strings.ContainsRune(s, opening) {
		return s
	}
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == opening:
			depth++
		case r == closing && depth > 0:
			depth--
			return ' '
		case depth == 0:
			return r
		}
		return -1
	}, s)
}

func withoutAsides(s string) string { return without(s, '(', ')') }

// withoutComments drops HTML comments.
func withoutComments(s string) string {
	var kept strings.Builder
	for {
		before, rest, found := strings.Cut(s, "<!--")
		if !found && kept.Len() == 0 {
			return s
		}
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		_, s, _ = strings.Cut(rest, "-->")
	}
}

// isPlaceholder reports whether text only stands where content should be: it
// is empty, a comment, "<a hint>" or a word such as TODO.
func isPlaceholder(text string) bool {
	text = strings.Trim(withoutComments(text), " \t\n*_`")
	if hint, ok := strings.CutPrefix(text, "<"); ok {
		first, _, _ := strings.Cut(hint, " ")
		// "<5 ms" and "<https://example.com>" are content.
		return !strings.Contains(first, "://") && strings.IndexAny(hint, "0123456789= ") != 0 && words(without(text, '<', '>')) == ""
	}
	return isPromise(text) || strings.Trim(text, ".…") == ""
}

// isPromise reports whether text says only that content will come.
func isPromise(text string) bool {
	if len(text) > maxLabel {
		return false
	}
	switch strings.ToLower(strings.Trim(text, " \t\n*_`.:!()[]")) {
	case "todo", "to do", "tbd", "tbc", "fixme", "wip", "pending", "to be done", "to be written", "to be determined", "not yet executed", "not yet written":
		return true
	}
	return false
}

// isMenu reports whether text lists a field's possible values, as "low | medium | high" does.
func isMenu(text string) bool {
	text, _, _ = strings.Cut(withoutAsides(text), "\n")
	text = strings.TrimLeft(strings.TrimPrefix(strings.ToLower(text), "one of"), ": ")
	text, _, _ = strings.Cut(text, " — ")
	choices := strings.FieldsFunc(strings.ReplaceAll(text, " or ", "|"), func(r rune) bool { return r == '|' || r == '/' || r == ',' })
	for _, c := range choices {
		if len(strings.Fields(c)) > 1 {
			return false
		}
	}
	// Two words with a bare slash or comma are a name or a phrase: "vendor/model", "duplicate, #12".
	return len(choices) > 2 || len(choices) == 2 && (strings.Contains(text, "|") || strings.Contains(text, " / ") || strings.Contains(text, " or "))
}
