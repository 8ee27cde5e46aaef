package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// These bound the diff in a comment: in lines, in bytes, and in the characters of one line.
const (
	maxPatchLines = 150
	maxPatchBytes = 12_000
	maxPatchWidth = 300
)

// Since is what changed on a pull request since a decision.
type Since struct {
	By    string
	Token record.Token
	// Same says that nothing did.
	Same  bool
	Files []diff.File
	// Caveats say where Files have more than what changed, or why they are not known.
	Caveats []string
	// Command shows all of it.
	Command string
}

func writeSince(p *page, s *Since) {
	if s == nil {
		return
	}
	since := "since " + Code(s.By) + " sent it back"
	if s.Token == record.TokenAccept {
		since = "since " + Code(s.By) + " approved it"
	}
	if s.Same {
		p.blockf("**Nothing has changed** %s. A clean rebase does not count as a change.", since)
		return
	}
	p.blockf("**What changed** %s, leaving out what the target did in between:", since)
	p.list(boundedList(s.Files, changedFile), "")
	for _, caveat := range s.Caveats {
		p.block("Note: " + Markdown(Clip(visible(caveat), 400)) + ".")
	}
	lines, whole := patch(s.Files)
	if len(lines) > 0 {
		// The block is quoted, as CodeBlock's is, but it keeps every space and tab.
		text := strings.Join(lines, "\n> ")
		ticks := fence(text, 3)
		p.blockf("> %sdiff\n> %s\n> %s", ticks, text, ticks)
	}
	if !whole || len(s.Files) == 0 {
		p.blockf("That is not all of it. In a clone, run %s.", Code(s.Command))
	}
}

func visible(text string) string { return diff.Text(diff.Visible(text)) }

func changedFile(f diff.File) string {
	name := Code(Clip(visible(f.Path), 200))
	facts := []string{fmt.Sprintf("+%d −%d", f.Added, f.Removed)}
	switch f.Omitted {
	case diff.Binary:
		facts[0] = "binary"
	case diff.TooLarge:
		facts[0] = "too large to show"
	}
	switch {
	case f.OldPath != "":
		facts = append(facts, "was "+Code(Clip(visible(f.OldPath), 200)))
	case f.Old == "":
		facts = append(facts, "new")
	case f.New == "":
		facts = append(facts, "removed")
	}
	if kind := f.Kind(); kind != "" {
		facts = append(facts, kind)
	}
	return name + ": " + strings.Join(facts, ", ")
}

// patch returns the start of the files' unified diff, and whether that is all of it.
func patch(files []diff.File) (lines []string, whole bool) {
	whole, size := len(files) <= maxRows, 0
	for _, f := range files {
		whole = whole && f.Omitted != diff.TooLarge
		for _, line := range patchLines(f) {
			clipped := Clip(line, maxPatchWidth)
			size += len(clipped)
			if len(lines) == maxPatchLines || size > maxPatchBytes {
				return lines, false
			}
			lines, whole = append(lines, clipped), whole && clipped == line
		}
	}
	return lines, whole
}

func patchLines(f diff.File) []string {
	var lines []string
	for _, h := range f.Hunks {
		first := h.Lines[0]
		lines = append(lines, fmt.Sprintf("@@ %s:%d @@", visible(f.Path), cmp.Or(first.New, first.Old)))
		for _, line := range h.Lines {
			lines = append(lines, cmp.Or(string(line.Op), " ")+diff.Text(line.Spans))
			if line.Unterminated {
				lines = append(lines, `\ No newline at end of file`)
			}
		}
	}
	return lines
}
