package terminal

import (
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

func TestTheTopOfThePage(t *testing.T) {
	s := secondLook()
	s.Earlier.Comments[0].Now.Line = 23
	s.Gates = append(s.Gates,
		sheet.Gate{ID: "vet", Result: record.Pass, Command: strings.Repeat("v", 50)},
		sheet.Gate{
			ID: "lint", Result: record.Fail, Output: strings.Repeat("bad\n", 50),
			Waived: &record.Note{By: "mate", Reason: "Known"},
		})
	got := opened(s, &sheet.Answer{}, 80, 30).shows()
	for _, want := range []string{"a.go:20, now line 23  this", "make test\n             ✓ vet", "Waived by mate"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestANewDocumentIsShownOnce(t *testing.T) {
	const text = "# Design\n\none\n\ntwo\n\nthe last words\n"
	change := record.Change{{Path: "docs/design.md", NewMode: record.ModeFile, New: "blob"}}
	s := &sheet.Sheet{
		Loop: "login", Asked: []sheet.Section{{Title: "design.md", Text: text}},
		Files: []sheet.File{{File: diff.Compare(change, diff.Contents{"blob": text})[0]}},
	}
	for keys, want := range map[string]int{"": 1, "⏎": 2} {
		screen := opened(s, &sheet.Answer{}, 80, 40)
		screen.typeKeys(keys)
		if got := screen.shows(); strings.Count(got, "the last words") != want {
			t.Errorf("after %q, want the text %d times in:\n%s", keys, want, got)
		}
	}
}
