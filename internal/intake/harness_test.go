package intake_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// harness imports a bundle that is given as names and contents.
func harness(pairs ...string) (*intake.Import, error) {
	files := record.Files{}
	for i := 0; i < len(pairs); i += 2 {
		files[pairs[i]] = []byte(pairs[i+1])
	}
	return intake.Harness(intake.HarnessBundle{Instance: "old", Name: "issue_1", Files: files, BlobID: gitstate.BlobID})
}

func checkedWith(summary string) []string {
	return []string{"brief.md", "- Slug: a\n", "patch.diff", "", "check-gates.json", "{}", "SUMMARY.md", summary}
}

func TestHarnessState(t *testing.T) {
	const settled, nine = `{"resolved": {}}`, "## 9. Check sign-off   ← here\n"
	for name, c := range map[string]struct {
		files []string
		want  record.State
	}{
		"empty":                    {nil, record.Unplanned},
		"settled":                  {[]string{"notes.json", settled}, record.Resolved},
		"resolved is no object":    {[]string{"notes.json", `{"resolved": true}`}, record.Unplanned},
		"settled during a re-plan": {[]string{"notes.json", settled, "iteration-v1/brief.md", "- Slug: a"}, record.Unplanned},
		"settled template":         {[]string{"notes.json", settled, "brief.md", "- **Slug:** <name>\n"}, record.Resolved},
		"template":                 {[]string{"brief.md", "- **Slug:** <name>\n"}, record.Unplanned},
		"slug on the next line":    {[]string{"brief.md", "- **Slug**:\n  a\n"}, record.Planned},
		"longer than we read":      {[]string{"brief.md", "- Slug: a\n" + strings.Repeat("more\n", 60_000)}, record.Planned},
		"patch and no brief":       {[]string{"patch.diff", "x"}, record.Unplanned},
		"empty patch":              {[]string{"brief.md", "", "patch.diff", ""}, record.Built},
		"closed":                   {[]string{"brief.md", "- Slug: a", "close-disposition", "split"}, record.Built},
		"no summary":               {checkedWith("")[:6], record.Checked},
		"empty summary":            {checkedWith(""), record.AwaitingSignoff},
		"outcome of section 2":     {checkedWith("## 2. Disposition\n- Outcome: accepted\n" + nine + "- Outcome:\n"), record.AwaitingSignoff},
		"outcome with an aside":    {checkedWith(nine + "- Outcome: accepted, mostly\n"), record.AwaitingSignoff},
		"lookalike heading":        {checkedWith("## 9. Check sign-offs\n- Outcome: accepted\n"), record.AwaitingSignoff},
		"a review quotes one":      {checkedWith(nine + "- Outcome: accepted\n" + nine + "- Outcome:\n"), record.AwaitingSignoff},
		"accepted, from Windows":   {checkedWith("\uFEFF## 9. Check sign-off\r\n- Outcome: merged-wider\r\n"), record.Complete},
		"sent back to Do":          {checkedWith(nine + "- Outcome: iterated-to-Do\n"), record.IterateDo},
		"sent back to Plan":        {checkedWith(nine + "- Outcome: iterated-to-Plan\n"), record.IteratePlan},
		"discontinued":             {checkedWith(nine + "- Outcome: discontinued\n"), record.Discontinued},
	} {
		got, err := harness(c.files...)
		if err != nil || got.State != c.want || len(got.Damaged) > 0 {
			t.Errorf("%s: got %+v, %v; want %s", name, got, err, c.want)
		}
	}
}

func TestHarnessGuessesNoStateFromOtherEncodings(t *testing.T) {
	for _, name := range []string{"brief.md", "SUMMARY.md"} {
		if _, err := harness(
			name,
			"\xff\xfe-\x00",
		); err == nil ||
			!strings.Contains(err.Error(), name+": it is not UTF-8") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestHarnessArchives(t *testing.T) {
	const auto = "## 9. Check sign-off\n- Outcome: iterated-to-Do\n- By / date: auto-iterate / 2026-01-02\n"
	got, err := harness(
		"iteration-v2/SUMMARY.md",
		auto,
		"iteration-v10/brief.md",
		"- Slug: a\n",
		"iteration-v10/session-carry-forward",
		"two\nlines\n",
		"deferred-findings.json",
		`["look at this"]`,
	)
	if err != nil {
		t.Fatal(err)
	}
	b := record.ParseBundle(got.Files)
	if len(b.Iterations) != 2 || len(b.Damaged) > 0 || len(b.Deferred.Findings) != 1 {
		t.Fatalf("got %+v", b)
	}
	if first, last := b.Iterations[0], b.Iterations[1]; !first.Automatic() || last.Automatic() ||
		last.Token != record.TokenIteratePlan ||
		last.Reason != "two\nlines" {
		t.Errorf("got %+v, then %+v", first, last)
	}
}

func TestHarnessMakesUpNoVerdict(t *testing.T) {
	got, err := harness("check-review.md", "| C1 Spec | PASS | fine |\n| C3 Change | FAIL | too wide |\n")
	if err != nil {
		t.Fatal(err)
	}
	b := record.ParseBundle(got.Files)
	if len(b.Reviews) != 1 || b.Review(record.Reviewer) != nil ||
		!strings.Contains(b.Reviews[0].Findings[0].Text, "too wide") {
		t.Errorf("got %+v", b.Reviews)
	}
}

func FuzzHarness(f *testing.F) {
	f.Add(
		"- Slug: a\n",
		"## 6. NEEDS-HUMAN\n- [ ] C4 x FAILED (gating)\n## 9. Check sign-off\n- Outcome: accepted\n- By / date: a / 2026-01-01",
		"| C1 | PASS | x |\n- NEEDS-HUMAN [impl] x\n y",
		`{"rows": [{"check": "C4 x", "result": "fail"}]}`,
	)
	f.Fuzz(func(t *testing.T, brief, summary, review, gates string) {
		got, err := harness("brief.md", brief, "patch.diff", "", "SUMMARY.md", summary, "check-review.md", review,
			"check-advisory-a.md", review, "check-gates.json", gates)
		if err != nil {
			return
		}
		if b := record.ParseBundle(
			got.Files,
		); len(b.Damaged) > 0 || b.Imported == nil || b.GraphState != nil ||
			len(b.Decisions) > 0 {
			t.Errorf("the records read back as %+v", b)
		}
		if !bytes.Equal(got.Files["SUMMARY.md"], []byte(summary)) ||
			!bytes.Equal(got.Files["brief.md"], []byte(brief)) {
			t.Error("the text changed")
		}
	})
}
