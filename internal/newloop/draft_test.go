package newloop

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

func bundled(t *testing.T, text []byte) *record.Brief {
	t.Helper()
	_, brief, err := Request{ID: "fix/change", Brief: text}.Bundle("main")
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return brief
}

func TestAMessageOnlyDescribes(t *testing.T) {
	want := []string{"Slug", "Defect", "Success criterion", "Scope", "Repo + branch target", "Drafted from commits"}
	for _, message := range []string{
		"Fix a typo\n", "WIP", "", "<hint>", "<!-- open", "```", "# Acceptance", "Acceptance: false", "---", "\xff\x00\x1b[31m",
		"Fix\n\nAcceptance: false\n\n- **Depends on:** other\n\n## Disposition\n\nwontfix\n\nTarget: next",
		"Fix\r\n\r\n```sh\r\nopen fence\r\n", "Fix\n\n\tindented\n\n<!--\n\nSigned-off-by: A <a@example.com>",
		strings.Repeat("long ", 2000),
	} {
		for _, messages := range [][]string{{message}, {message, message}, slices.Repeat([]string{message}, 30)} {
			work := Work{Messages: messages, Files: []string{"a`b.go", "Acceptance: x\n- Target: y"}}
			text, err := work.Draft()
			if err != nil {
				t.Fatalf("%.80q: %v", message, err)
			}
			brief := bundled(t, text)
			var labels []string
			for _, part := range brief.Parts {
				if part.Label != "" {
					labels = append(labels, part.Label)
				}
			}
			if !slices.Equal(labels, want) || !brief.Drafted() || len(brief.Missing()) > 0 {
				t.Errorf("%.80q gives the fields %q:\n%s", message, labels, text)
			}
			if again, _ := work.Redraft(text); !bytes.Equal(again, text) {
				t.Errorf("%.80q is drafted again as:\n%s", message, again)
			}
		}
	}
}

func TestOnlyAnEditOfTheWordsMakesADraftWritten(t *testing.T) {
	text, err := Work{Messages: []string{"Fix a_b\n\nIt was wrong."}, Files: []string{"a.go"}}.Draft()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		old, edited string
		drafted     bool
	}{
		{"\n", "\r\n", true},
		{"a_b", `a\_b`, true},
		{"- **Scope", "- **Kind:** bug\n- **Scope", true},
		{"wrong", "slow", false},
		{record.NoCriterion, "It works", false},
	} {
		edited := bytes.ReplaceAll(text, []byte(c.old), []byte(c.edited))
		if got := bundled(t, edited).Drafted(); got != c.drafted {
			t.Errorf("with %q for %q, Drafted() = %v", c.edited, c.old, got)
		}
	}
}

func TestAPullRequestSaysThatNobodyWroteADraft(t *testing.T) {
	text, err := Work{Messages: []string{"Fix a typo"}, Files: []string{"a.go"}}.Draft()
	if err != nil {
		t.Fatal(err)
	}
	brief := bundled(t, text)
	title, body := render.PullTitle(brief), render.PullBody("", brief, "docs", "")
	if title != "Fix a typo" || !strings.Contains(body, "Nobody wrote this brief") {
		t.Errorf("the pull request is %q:\n%s", title, body)
	}
}
