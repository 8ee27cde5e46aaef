package intake

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// The labels of a desc's clauses.
const (
	acceptanceClause = "acceptance:"
	commitOnlyClause = "commit only:"
)

// Desc reads a task's desc, whose usual shape is
//
//	Read <file> Task <N> (<name>) for the full contract. <summary> Acceptance: <command>. Commit only: <paths>.
//
// Any part may be missing. Text that has no such shape is the summary.
func Desc(desc string) (record.Pointer, error) {
	p, rest, err := cutReference(strings.TrimSpace(desc))
	if err != nil {
		return p, err
	}
	acceptanceAt, commitOnlyAt := clauseAt(rest, acceptanceClause), clauseAt(rest, commitOnlyClause)
	p.Summary = strings.TrimSpace(rest[:min(acceptanceAt, commitOnlyAt)])
	p.Acceptance, err = clauseCommand(clauseText(rest, acceptanceAt, commitOnlyAt))
	if err != nil {
		return p, fmt.Errorf("Acceptance: %w", err) //nolint:staticcheck // It is the clause's name.
	}
	p.CommitOnly, err = taskFiles(nil, clauseText(rest, commitOnlyAt, acceptanceAt))
	if err != nil {
		return p, fmt.Errorf("Commit only: %w", err) //nolint:staticcheck // It is the clause's name.
	}
	return p, nil
}

// cutReference splits off a desc's first sentence, if that points at a document.
func cutReference(desc string) (p record.Pointer, rest string, err error) {
	sentence, rest, hasEnd := strings.Cut(desc, " for the full contract.")
	reference, hasStart := strings.CutPrefix(sentence, "Read ")
	if !hasStart || !hasEnd {
		return p, desc, nil
	}
	document, task, _ := strings.Cut(reference, " Task ")
	p.Document = strings.TrimPrefix(strings.Trim(document, "`"), "./")
	if !fs.ValidPath(p.Document) || strings.Contains("/"+strings.ToLower(p.Document), "/.git/") {
		return p, "", fmt.Errorf("desc points at %.60q, which is not a file of the repository", document)
	}
	number, name := cutNumber(task)
	p.Number = number
	p.Name = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(name), "("), ")")
	return p, rest, nil
}

// clauseText returns what follows the label at s[at], up to the other clause or the end.
func clauseText(s string, at, otherAt int) string {
	end := len(s)
	if otherAt > at {
		end = otherAt
	}
	_, text, _ := strings.Cut(s[at:end], ":")
	return strings.TrimSpace(text)
}

// clauseCommand reads the text of an Acceptance clause.
func clauseCommand(text string) (string, error) {
	// The sentence's full stop is not part of the command, but "./..." is.
	if !strings.HasSuffix(text, "/...") {
		text = strings.TrimSuffix(text, ".")
	}
	// Backticks and line ends inside a plain command are the shell's, not Markdown's.
	isShell := !strings.HasPrefix(text, "`") && strings.ContainsAny(text, "`\n")
	if text == "" || isShell {
		return text, nil
	}
	return command(text)
}

// clauseAt returns where a label first opens a word in any letter case, or len(s).
func clauseAt(s, label string) int {
	for i := 0; i+len(label) <= len(s); i++ {
		if (i == 0 || s[i-1] <= ' ') && strings.EqualFold(s[i:i+len(label)], label) {
			return i
		}
	}
	return len(s)
}
