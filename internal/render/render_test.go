package render_test

import (
	"bytes"
	"flag"
	"html"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

var update = flag.Bool("update", false, "rewrite the golden files")

var gfm = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote))

func TestMarkdownEscapesOnlyWhatCouldAct(t *testing.T) {
	for in, want := range map[string]string{
		"snake_case a[0] 2 * 3 < 7 (ok) R&D C# C:\\dir": "snake_case a[0] 2 * 3 < 7 (ok) R&D C# C:\\dir",
		"--flag and 1.5":                 "--flag and 1.5",
		"call `f(*p)` now":               "call `f(*p)` now",
		"two\r\nlines\x1b[31m":           "two lines",
		"## 9. Check sign-off":           `\## 9. Check sign-off`,
		"- [x] done":                     `\- [x] done`,
		"[x] done":                       `\[x] done`,
		"1. first":                       `1\. first`,
		"a | b <i> *c* `d":               "a \\| b \\<i> \\*c\\* \\`d",
		"![a](b) &commat;x":              `![a\](b) \&commat;x`,
		"ask @octocat, fixes #12.":       "ask `@octocat`, fixes `#12`.",
		"(https://example.com/a_b) www.": "(`https://example.com/a_b`) `www`.",
	} {
		if got := render.Markdown(in); got != want {
			t.Errorf("Markdown(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestTerminal(t *testing.T) {
	for in, want := range map[string]string{
		"a\tb\r\nc\rd":                          "a\tb\nc\nd",
		"\x1b[1;31mred\x1b[0m\x1b":              "red",
		"\x1b]0;title\a\x1b]8;;http://x\x1b\\a": "a",
		"a\u202eb\u2066\u009b\x00\x7f\bc":       "abc",
		"caf\xe9":                               "caf\uFFFD",
	} {
		if got := render.Terminal(in); got != want {
			t.Errorf("Terminal(%q) = %q, want %q", in, got, want)
		}
	}
}

// structure lists a document's nodes but for text, code spans and what a quotation holds.
func structure(t rapid.TB, doc []byte) []string {
	var kinds []string
	quoted := 0
	_ = ast.Walk(gfm.Parser().Parse(text.NewReader(doc)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := n.Kind(); {
		case kind == ast.KindBlockquote && entering:
			quoted++
		case kind == ast.KindBlockquote:
			quoted--
		case !entering || kind == ast.KindText || kind == ast.KindCodeSpan || kind == ast.KindParagraph:
		case quoted == 0:
			kinds = append(kinds, kind.String())
		case kind != ast.KindFencedCodeBlock:
			t.Fatalf("a quotation holds a %s:\n%s", kind, doc)
		}
		return ast.WalkContinue, nil
	})
	return kinds
}

func hostile() *rapid.Generator[string] {
	pieces := rapid.SampledFrom(append(
		strings.Split("\n\n\n\r\t   \\`*_~[]()<>!#|&;:-+=.@^1ax\x1b\u202e", ""),
		"```",
		"~~~",
		"``",
		"- [ ] ",
		"[x] ",
		"## 6. NEEDS-HUMAN",
		"- Outcome: accept",
		"<!--",
		"<b>",
		"](a)",
		"[a]: b",
		"http://a.bc",
		"www.a.bc",
		"a@b.cd",
		"&lt;",
		"---",
		"\n\n",
		"    ",
		"1. ",
	))
	return rapid.Map(rapid.SliceOfN(pieces, 0, 12), func(p []string) string { return strings.Join(p, "") })
}

// checkQuoted holds Markdown to its contract wherever the text may stand.
func checkQuoted(t rapid.TB, s string) {
	if render.Line(s) == "" {
		return
	}
	for _, place := range []string{"%", "a\n%", "# %", "- %", "- [ ] % %", "| a |\n|---|\n| % |", "**a:** % b %"} {
		doc := strings.ReplaceAll(place, "%", render.Markdown(s))
		if got, want := structure(
			t,
			[]byte(doc),
		), structure(
			t,
			[]byte(strings.ReplaceAll(place, "%", "x")),
		); !slices.Equal(
			got,
			want,
		) {
			t.Fatalf("%q as %q parses to %v, want %v", s, doc, got, want)
		}
	}
	var out bytes.Buffer
	if err := gfm.Convert([]byte(render.Markdown(s)), &out); err != nil {
		t.Fatal(err)
	}
	bare := strings.NewReplacer("`", "", " ", "", "\n", "")
	shown := html.UnescapeString(
		strings.NewReplacer("<p>", "", "</p>", "", "<code>", "", "</code>", "").Replace(out.String()),
	)
	if bare.Replace(shown) != bare.Replace(render.Line(s)) {
		t.Fatalf("%q is shown as %q", s, shown)
	}
	if kinds := structure(
		t,
		[]byte(render.MarkdownBlock(s)+"\n\n"+render.CodeBlock(s)+"\n\n"+render.Code(s)+"\n\n# a"),
	); !slices.Equal(
		kinds,
		[]string{"Document", "Heading"},
	) {
		t.Fatalf("%q as blocks parses to %v", s, kinds)
	}
	if strings.ContainsFunc(render.Line(s), unicode.IsControl) {
		t.Fatalf("%q keeps a control character", s)
	}
}

func TestQuotedTextStaysText(t *testing.T) {
	property.Check(t, func(t *rapid.T) { checkQuoted(t, hostile().Draw(t, "text")) })
}

func FuzzMarkdown(f *testing.F) {
	f.Add("- [x] `a` <b> @c *d* | [e](f)\n## g")
	f.Fuzz(func(t *testing.T, s string) { checkQuoted(t, s) })
}

// bundle returns a full bundle in which say gives every piece of free text.
func bundle(say func(usual string) string) *record.Bundle {
	note := record.Note{
		By:     say("dev@example.com"),
		At:     time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC),
		Reason: say("Checked on staging."),
	}
	red := record.GateResult{
		ID:       "e2e",
		Tier:     "T3",
		Gating:   true,
		Cmd:      say("make e2e"),
		Result:   record.Fail,
		Evidence: say("no browser"),
		Tail:     say("starting\n\tno browser"),
	}
	found := []record.Finding{
		{
			ID:       "f-00000001",
			Kind:     record.Impl,
			Text:     say("The lock is kept\nwhen the write fails."),
			Evidence: say("auth/store.go:41"),
			Open:     true,
		},
		{ID: "f-00000002", Kind: record.Human, Text: say("Is 30 s enough?"), Evidence: say("brief.md"), Cleared: &note},
		{ID: "f-00000003", Kind: record.Standing, Text: say("Is this what was wanted?"), Open: true},
	}
	return &record.Bundle{
		Brief: &record.Brief{Parts: []record.BriefPart{
			{Field: record.FieldDefect, Value: say("Login fails when `TZ` is\nnot UTC.")},
			{
				Field: record.FieldSuccess,
				Value: say("Both of:\n- a session starts\n  - in any zone\n- the log is quiet"),
			},
			{Field: record.FieldScope, Value: say("auth/ only.\n\nNot the UI.")},
		}},
		Attempt: &record.Attempt{
			Author: record.Author{Runner: "claude", Model: say("large")},
			Notes:  say("Parsed the time once."),
			Files: record.Change{
				{Path: say("auth/store.go"), Old: "a", New: "b"},
				{Path: say("auth/store_test.go"), New: "c"},
			},
		},
		Gates: &record.Gates{
			Rows: []record.GateResult{
				{ID: "test", Tier: "C4", Gating: true, Result: record.Pass, Evidence: say("ok"), Flaky: say("timeout")},
				red,
			},
		},
		Reviews: []*record.Review{
			{Role: record.Reviewer, Author: record.Author{Runner: "claude"}, Verdicts: []record.VerdictRow{
				{
					Element: "C1",
					Verdict: record.VerdictPass,
					Basis:   say("The brief is testable."),
				},
				{Element: "T3", Verdict: record.VerdictFail, Basis: say("The lock is kept.")},
			}},
		},
		Summary: &record.Summary{
			Binding:   record.Binding{Change: "0123456789abcdef"},
			Loop:      "fix-login/change",
			Target:    say("main"),
			AtSignoff: []record.Role{record.Security},
			Findings:  found,
			Waivers:   []record.Waiver{{Gate: "e2e", Note: note}},
			Outcome:   &record.Outcome{Token: record.TokenIterateDo, Note: note},
		},
		Telemetry: &record.Telemetry{Calls: []record.Call{{Seconds: 61, CostUSD: new(0.5)}, {Seconds: 2}}},
		Iterations: []*record.CarryForward{
			{
				Iteration: 1,
				Token:     record.TokenIterateDo,
				Decision:  "d",
				By:        note.By,
				Reason:    say("Cover the zones."),
				Gates:     []record.GateResult{red},
				Findings:  found[:1],
			},
		},
	}
}

func usual(s string) string { return s }

func TestGoldenFiles(t *testing.T) {
	for name, got := range map[string][]byte{
		"summary.md":       render.Summary(bundle(usual)),
		"summary-bare.md":  render.Summary(&record.Bundle{Summary: &record.Summary{Loop: "fix-login/change", Target: "main"}}),
		"carry-forward.md": render.CarryForward(bundle(usual).Iterations),
	} {
		name = "testdata/" + name
		if *update {
			if err := os.WriteFile(name, got, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(name)
		if diff := cmp.Diff(string(want), string(got)); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestHostileTextChangesNoStructure(t *testing.T) {
	files := func(b *record.Bundle) []byte { return append(render.Summary(b), render.CarryForward(b.Iterations)...) }
	// rows returns the lines that a reader without a Markdown parser would act on.
	rows := func(doc []byte) (n int) {
		for l := range strings.Lines(string(doc)) {
			if strings.HasPrefix(l, "#") || strings.HasPrefix(l, "- [") || strings.HasPrefix(l, "- Outcome:") {
				n++
			}
		}
		return n
	}
	want := files(bundle(usual))
	property.Check(t, func(t *rapid.T) {
		got := files(
			bundle(func(string) string { return hostile().Draw(t, "before") + " x " + hostile().Draw(t, "after") }),
		)
		if !slices.Equal(structure(t, want), structure(t, got)) || rows(got) != rows(want) {
			t.Fatalf("the structure changed:\n%s", got)
		}
	})
}
