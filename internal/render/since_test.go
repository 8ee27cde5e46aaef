package render

import (
	"fmt"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestSinceIsBoundedAndStaysText(t *testing.T) {
	var change record.Change
	for i := range 60 {
		change = append(
			change,
			record.FileChange{Path: fmt.Sprint("a\n# \u202E`", i), NewMode: record.ModeFile, New: "b"},
		)
	}
	contents := diff.Contents{"b": strings.Repeat("```\n/pdca accept \u202E"+strings.Repeat("é", 5000)+"\n", 20)}
	since := &Since{
		By:      "lead",
		Token:   record.TokenAccept,
		Files:   diff.Compare(change, contents),
		Command: "see the rest",
	}
	got := Comment(Verdict{Headline: "waiting", Since: since})
	if len(got) > 20_000 || strings.Contains(got, "\u202E") {
		t.Errorf("the comment has %d bytes, or an override", len(got))
	}
	for _, want := range []string{"and 35 more", "> ````diff\n", "\n> +/pdca accept <U+202E>", "`see the rest`"} {
		if !strings.Contains(got, want) {
			t.Errorf("the comment lacks %q:\n%s", want, got)
		}
	}
	if strings.Contains(got, "\n# ") {
		t.Errorf("a file's name became a heading:\n%s", got)
	}
}
