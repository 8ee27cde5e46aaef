package render

import (
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestTheCommentFitsAndKeepsWhatToDoNext(t *testing.T) {
	long := strings.Repeat("a|", 50_000)
	v := Verdict{Headline: "held", Loop: "fix/change", Reason: long, Next: "Push a fix."}
	for range 300 {
		v.Gates = append(v.Gates, record.GateResult{ID: "test", Result: record.Fail, Evidence: "why", Tail: long})
		v.Findings = append(v.Findings, record.Finding{ID: "f-1", Text: long, Evidence: long})
		v.Notes = append(v.Notes, long)
	}
	if got := Comment(
		v,
	); len(got) > 65536 || !strings.Contains(got, "and 275 more") ||
		!strings.Contains(got, "\n**Next:** Push a fix.\n") {
		t.Errorf("the comment has %d bytes", len(got))
	}
}

func TestADescriptionKeepsWhatPeopleWroteAroundOurPart(t *testing.T) {
	brief := func(defect string) *record.Brief {
		return &record.Brief{Parts: []record.BriefPart{{Field: record.FieldDefect, Value: defect}}}
	}
	for _, defect := range []string{"first", bodyEnd, "`" + bodyEnd + "`", "- a\n- " + bodyEnd} {
		edited := PullBody("Above", brief(defect), "dir", "") + "\nBelow"
		if again := PullBody(edited, brief(defect), "dir", ""); again != edited {
			t.Errorf("the same brief changed\n%s\nto\n%s", edited, again)
		}
		if got, want := PullBody(edited, brief("second"), "dir", ""), PullBody(
			"Above",
			brief("second"),
			"dir",
			"",
		)+"\nBelow"; got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}
