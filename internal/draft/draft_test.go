package draft

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

func comment(path string, line int, code, text string) record.Comment {
	return record.Comment{Location: record.Location{Path: path, Line: line}, Code: code, Text: text}
}

func sheetOf(content record.Seal, path string, lines ...string) *sheet.Sheet {
	var hunk diff.Hunk
	for i, text := range lines {
		hunk.Lines = append(hunk.Lines, diff.Line{Op: diff.Add, New: i + 1, Spans: []diff.Span{{Text: text}}})
	}
	file := diff.File{FileChange: record.FileChange{Path: path}, Hunks: []diff.Hunk{hunk}}
	return &sheet.Sheet{
		Loop: "fix/change", Content: content, Files: []sheet.File{{File: file}},
		Findings: []record.Finding{{ID: "f-open", Kind: record.Human, Open: true}},
	}
}

func TestResume(t *testing.T) {
	clears := []sheet.Clearance{{ID: "f-open", Reason: "fine"}}
	kept := sheet.Answer{
		Content: "one", Token: record.TokenAccept, Reason: "so far",
		Comments: []record.Comment{comment("a.go", 2, "b", "why?")},
		Clears:   append([]sheet.Clearance{{ID: "f-gone", Reason: "moot"}}, clears...),
	}
	for name, test := range map[string]struct {
		shown    *sheet.Sheet
		reason   string
		comments []record.Comment
	}{
		"the same content": {sheetOf("one", "a.go", "a", "b"), "so far", kept.Comments},
		"the line moved": {
			sheetOf("two", "a.go", "x", "a", "b", "c", "b"), "so far",
			[]record.Comment{comment("a.go", 3, "b", "why?")},
		},
		"the line changed": {
			sheetOf("two", "a.go", "a", "B"), "so far",
			[]record.Comment{comment("a.go", 0, "", "why?\n(On a line that has changed since: b)")},
		},
		"the file left the change": {sheetOf("two", "z.go", "b"), "so far\na.go:2: why?", nil},
	} {
		t.Run(name, func(t *testing.T) {
			store := In(t.TempDir())
			if err := store.Save(test.shown.Loop, kept); err != nil {
				t.Fatal(err)
			}
			got, err := store.Resume(test.shown)
			if err != nil {
				t.Fatal(err)
			}
			want := sheet.Answer{
				Content:  test.shown.Content,
				Reason:   test.reason,
				Comments: test.comments,
				Clears:   clears,
			}
			if d := cmp.Diff(want, got); d != "" {
				t.Error(d)
			}
		})
	}
}

func TestAnEmptyAnswerRemovesTheDraft(t *testing.T) {
	store, shown := In(t.TempDir()), sheetOf("one", "a.go")
	for _, answer := range []sheet.Answer{{Reason: "typed"}, {}, {}} {
		if err := store.Save(shown.Loop, answer); err != nil {
			t.Fatal(err)
		}
		got, err := store.Resume(shown)
		if err != nil {
			t.Fatal(err)
		}
		if got.Reason != answer.Reason {
			t.Errorf("resumed %q after saving %q", got.Reason, answer.Reason)
		}
	}
}
