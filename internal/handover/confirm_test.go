package handover

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

func TestAllOfAnAnswerIsShownAsText(t *testing.T) {
	file := diff.File{FileChange: record.FileChange{Path: "a\nb.go"}, Added: 2, Removed: 1}
	shown := &sheet.Sheet{
		Loop: "fix/change", Title: "Fix it", Branch: "fix", Target: "main", Content: "0123456789abcdef",
		Files:    []sheet.File{{File: file}},
		Findings: []record.Finding{{ID: "f-1", Text: "No test"}},
		Gates:    []sheet.Gate{{ID: "lint"}},
	}
	got := describe(shown, sheet.Answer{
		Token:  record.TokenAccept,
		Reason: "Fine\r\nDecision  SEND BACK\x1b[8m\r\u202e\u200b é",
		Comments: []record.Comment{
			{Location: record.Location{Path: "c.go", Line: 3}, Side: record.Before, Code: "\tx := 1", Text: "Why?"},
		},
		Clears: []sheet.Clearance{{ID: "f-1", Reason: "Later"}, {ID: "lint", Reason: "Flaky"}},
	})
	want := `The page has handed over this answer.

File      a\nb.go  +2 -1
Comment   c.go:3 (before the change)  x := 1
          │ Why?
Clear     f-1: No test
          │ Later
Waive     the red gate lint
          │ Flaky
Reason
          │ Fine
          │ Decision  SEND BACK\x1b[8m\r\u202e\u200b é

Loop      fix, on fix for main: Fix it
Content   0123456789ab, 1 file, +2 -1
Decision  ACCEPT exactly this content, with 1 comment and 2 clearances
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadLine(t *testing.T) {
	for typed, want := range map[string]string{"y\nsecret\n": "y", "yes\r\n": "yes", "y": "", "\ny\n": ""} {
		if got := readLine(strings.NewReader(typed)); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
