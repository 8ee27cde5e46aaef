package handover

import (
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// Terminal is where the person confirms.
type Terminal struct {
	In  *os.File
	Out io.Writer
}

// confirm shows an answer, and reports whether the person then typed yes.
func (t Terminal) confirm(ctx context.Context, shown *sheet.Sheet, a sheet.Answer) (bool, error) {
	if _, err := io.WriteString(t.Out, "\n"+describe(shown, a)); err != nil {
		return false, fmt.Errorf("show the answer: %w", err)
	}
	// Keys that were pressed before the answer could be read say nothing about it.
	if err := discardInput(t.In); err != nil {
		return false, fmt.Errorf("discard what was typed ahead: %w", err)
	}
	fmt.Fprint(t.Out, "Sign this? [y/N] ")
	typed := make(chan string, 1)
	go func() { typed <- readLine(t.In) }()
	select {
	case line := <-typed:
		return strings.EqualFold(line, "y") || strings.EqualFold(line, "yes"), nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// readLine reads no further than the line's end, where a passphrase may begin. A line that is cut short is empty.
func readLine(in io.Reader) string {
	var line []byte
	for key := make([]byte, 1); ; line = append(line, key[0]) {
		if _, err := io.ReadFull(in, key); err != nil {
			return ""
		}
		if key[0] == '\n' {
			return strings.TrimSpace(string(line))
		}
	}
}

var decisions = map[record.Token]string{
	"":                      "none yet",
	record.TokenAccept:      "ACCEPT exactly this content",
	record.TokenIterateDo:   "SEND BACK for another attempt",
	record.TokenIteratePlan: "SEND BACK for a new brief",
	record.TokenDiscontinue: "END THE LOOP for good",
}

// describe spells out all that would be signed. The page chose the words, so each of their lines
// stands behind a bar, and the lines that matter most come last, where no text can push them out of sight.
func describe(shown *sheet.Sheet, a sheet.Answer) string {
	var b strings.Builder
	field := func(name, value string) {
		b.WriteString(strings.TrimSpace(fmt.Sprintf("%-9s %s", name, visible(value))) + "\n")
	}
	quote := func(text string) {
		for line := range strings.Lines(strings.ReplaceAll(text, "\r\n", "\n")) {
			fmt.Fprintf(&b, "%9s │ %s\n", "", visible(strings.TrimSuffix(line, "\n")))
		}
	}
	b.WriteString("The page has handed over this answer.\n\n")
	added, removed := 0, 0
	for _, f := range shown.Files {
		field("File", fmt.Sprintf("%s  +%d -%d", f.Path, f.Added, f.Removed))
		added, removed = added+f.Added, removed+f.Removed
	}
	for _, c := range a.Comments {
		where := c.Where()
		if c.Side == record.Before {
			where += " (before the change)"
		}
		field("Comment", strings.TrimSpace(where+"  "+strings.TrimSpace(c.Code)))
		quote(c.Text)
	}
	for _, c := range a.Clears {
		field(cleared(shown, c.ID))
		quote(c.Reason)
	}
	if strings.TrimSpace(a.Reason) != "" {
		field("Reason", "")
		quote(a.Reason)
	}
	b.WriteString("\n")
	for _, note := range shown.Notes {
		field("Note", note)
	}
	loop := fmt.Sprintf("%s, on %s for %s", shown.Loop.Short(), shown.Branch, shown.Target)
	if shown.Title != shown.Loop.Short() {
		loop += ": " + shown.Title
	}
	field("Loop", loop)
	files := phrase.Count(len(shown.Files), "file")
	field("Content", fmt.Sprintf("%.12s, %s, +%d -%d", shown.Content, files, added, removed))
	field("Decision", fmt.Sprintf("%s, with %s and %s", decisions[a.Token],
		phrase.Count(len(a.Comments), "comment"), phrase.Count(len(a.Clears), "clearance")))
	return b.String()
}

// cleared says what a clearance lets through, in the sheet's words and not the page's.
func cleared(shown *sheet.Sheet, id string) (verb, what string) {
	for _, f := range shown.Findings {
		if string(f.ID) == id {
			return "Clear", id + ": " + f.Text
		}
	}
	if role, isReview := record.ReviewNamed(id); isReview {
		return "Waive", "the review by " + string(role) + ", which did not run"
	}
	for _, g := range shown.Gates {
		if string(g.ID) == id {
			return "Waive", "the red gate " + id
		}
	}
	return "Clear", id
}

// visible writes out each character that would steer the terminal, or not be seen. To drop
// them would hide part of what is signed.
func visible(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r == '\t' || unicode.IsGraphic(r) && !unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}
