package terminal

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

func TestPlain(t *testing.T) {
	comment := func(line int, side record.Side, code string) record.Comment {
		return record.Comment{
			Location: record.Location{Path: "a.go", Line: line},
			Side:     side,
			Code:     code,
			Text:     "why so",
		}
	}
	for _, test := range []struct {
		typed, says string
		exit        Exit
		want        sheet.Answer
	}{
		{"\n\naccept\nyes\n", "Clear lint first", Stop, sheet.Answer{}},
		{"clear test x\nskip\n", "neither an open finding nor a red gate", Skip, sheet.Answer{}},
		{"comment a.go:61 x\nshow go.sum\n", "a.go has no line 61", Stop, sheet.Answer{}},
		{"back not so\n\n", "Reason: not so", Stop, sheet.Answer{Reason: "not so"}},
		{
			"comment a.go:2 why so\ncomment a.go:-20 why so\ncomment a.go why so\nback\nyes\n", "With 3 comments", Sign,
			sheet.Answer{Token: record.TokenIterateDo, Comments: []record.Comment{
				comment(2, record.After, "line 2"), comment(20, record.Before, "line 20"), comment(0, record.After, ""),
			}},
		},
		{
			"clear lint old\nclear f-1 safe\naccept\nyes\n", "Clears f-1: safe", Sign,
			sheet.Answer{Token: record.TokenAccept, Clears: []sheet.Clearance{
				{ID: "lint", Reason: "old"}, {ID: "f-1", Reason: "safe"},
			}},
		},
	} {
		var out strings.Builder
		review := reviewOf(held(), &sheet.Answer{})
		review.In, review.Out = strings.NewReader(test.typed), &out
		got, exit, err := Plain(t.Context(), review)
		if err != nil {
			t.Fatal(err)
		}
		if d := cmp.Diff(test.want, got); d != "" || exit != test.exit {
			t.Errorf("%q left by %d, want %d: %s", test.typed, exit, test.exit, d)
		}
		if !strings.Contains(out.String(), test.says) || strings.Contains(out.String(), "\x1b") {
			t.Errorf("%q: want %q and no escape in:\n%s", test.typed, test.says, &out)
		}
	}
}
