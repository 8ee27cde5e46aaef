package delegate

import (
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestAMessageQuotesOnlyWhatSomeoneWrote(t *testing.T) {
	briefWith := func(fields string) *record.Brief {
		text := "# Count hits\n\n- Defect: None is counted.\n- Success criterion: All are.\n" + fields
		brief, err := intake.Brief([]byte(text), "")
		if err != nil {
			t.Fatal(err)
		}
		return brief
	}
	drafted := "- Drafted from commits: " + briefWith("").DraftTag()
	task := "- Plan entry: a.jsonl, t2, 0a\n- Tasks: 2\n- Planning artifact: tasks.md\n"
	for fields, want := range map[string]string{
		"":      "Count hits|None is counted.|Done when: All are.",
		drafted: `Mend "Count hits"`,
		task:    "Count hits|This is task 2 of tasks.md.",
	} {
		if got := strings.Join(whatWasAsked(briefWith(fields), "fix/change"), "|"); got != want {
			t.Errorf("with %q: got %q, want %q", fields, got, want)
		}
	}
}
