package intake_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

const cleanBrief = `# Fix login

- **Slug:** fix-login
- **Defect:** Login fails
  on Mondays.
- **Success criterion:** All of:
  - a session starts
  - Scope: is only a word here

  and the log is quiet.
- **Scope:** auth/
- **Repo + branch target:** acme/app @ main
- **Depends on:** #7
`

func read(tb rapid.TB, text string) *record.Brief {
	tb.Helper()
	b, err := intake.Brief([]byte(text), "blob")
	if err != nil {
		tb.Fatalf("%q: %v", text, err)
	}
	if got := string(render.Brief(b)); got != text {
		tb.Fatalf("%q came back as %q", text, got)
	}
	return b
}

func TestBriefReadsTheSameHoweverItIsTyped(t *testing.T) {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanBrief) }
	for name, text := range map[string]string{
		"clean":            cleanBrief,
		"CRLF":             replace("\n", "\r\n"),
		"CR":               replace("\n", "\r"),
		"byte order mark":  "\uFEFF" + cleanBrief,
		"no last line end": strings.TrimSpace(cleanBrief),
		"star bullets":     replace("\n- ", "\n* "),
		"plus bullets":     replace("\n- ", "\n+ "),
		"numbered":         replace("\n- ", "\n1. ", "\n  ", "\n   "),
		"indented":         replace("\n- ", "\n  - ", "\n  ", "\n    "),
		"tabs":             replace("\n  ", "\n\t"),
		"underscores":      replace("**", "__"),
		"italics":          replace("**", "_"),
		"no bold":          replace("**", ""),
		"colon outside":    replace(":**", "**:"),
		"blank lines":      replace("\n- ", "\n\n- "),
		"no-break spaces":  replace(":** ", ":**\u00a0", "- **Sl", "-\u00a0**Sl", "# ", "#\u00a0"),
		"letter case":      replace("Slug", "SLUG", "Success criterion", "success CRITERION"),
		"underlined title": replace("# Fix login", "Fix login\n====="),
		"long labels":      replace("Defect:", "Defect / goal:", "**Scope:", "**Scope (one logical fix) / out of scope:"),
		"aliases":          replace("Defect", "Goal", "Repo + branch target", "Target", "Depends on", "depends_on"),
		"prose and others": replace("\n- **Slug", "\nWhy:\nscope: a wrapped sentence.\n\n- Owner: me\n- **Slug") + "\n## Notes\n\nMore.\n",
	} {
		b := read(t, text)
		got := []string{b.Title, b.Repo, b.Branch, fmt.Sprint(b.DependsOn)}
		for _, f := range record.RequiredFields {
			got = append(got, b.Get(f))
		}
		want := []string{
			"Fix login",
			"acme/app",
			"main",
			"[issue-7/change]",
			"fix-login",
			"Login fails\non Mondays.",
			"All of:\n- a session starts\n- Scope: is only a word here\n\nand the log is quiet.",
			"auth/",
			"acme/app @ main",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestWhatIsAField(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFF- Scope: a":                   "a",
		"**Scope:** a\nb\n**Slug:** c":       "a\nb",
		"Slug: c\nScope: a\n\nProse.":        "a",
		"**Scope:**\n\n- a\n- b\n\nProse.":   "- a\n- b",
		"- Slug: c\nScope: a":                "a",
		"- **Scope: a**":                     "a",
		"- **Scope** — a":                    "a",
		"- **Scope** (one fix): a":           "a",
		"- Scope:a":                          "a",
		"- Scope:\n    a\n    b":             "a\nb",
		"- Scope: a\nwrapped":                "a\nwrapped",
		"- Scope: <what?>\n- Scope: a":       "a",
		"- Scope: a\n- Scope: b":             "a",
		"- Fields\n  - Scope: a":             "a",
		"- Scope: <5 ms":                     "<5 ms",
		"- Scope: <div> tags":                "<div> tags",
		"- Scope: <https://example.com>":     "<https://example.com>",
		"- **Scope** creep is a risk":        "",
		"```\n- Scope: a\n```":               "",
		"~~~\n- Scope: a":                    "",
		"- ```\n  - Scope: a\n  ```":         "",
		"Text.\n\n    - Scope: a":            "",
		"> - Scope: a":                       "",
		"> quoted\n**Scope:** a":             "",
		"<!--\n\n- Scope: a\n-->":            "",
		"- Defect: x\n  - Scope: a":          "",
		"`Scope: a` is code":                 "",
		"- Out of scope: a":                  "",
		"- Scope: <what may\n  change?>":     "",
		"- Scope: <what may change":          "",
		"- Scope: <!-- what may change? -->": "",
		"- Scope: TBD":                       "",
		"- Scope: …":                         "",
	} {
		if got := read(t, text).Get(record.FieldScope); got != want {
			t.Errorf("%q: Scope is %q, want %q", text, got, want)
		}
	}
}

func TestValuesThatTheProductActsOn(t *testing.T) {
	type B = record.Brief
	ids := func(ids ...record.LoopID) B { return B{DependsOn: ids} }
	for text, want := range map[string]B{
		"Depends on: fix-login, login/api and #256":    ids("fix-login/change", "login/api", "issue-256/change"),
		"Depends on: issue_256; 256 `#257` issue 258.": ids("issue-256/change", "issue-257/change", "issue-258/change"),
		"Depends on: #256 (M4.5 builds on #3)":         ids("issue-256/change"),
		"Depends on: #1 — needs 2, 3; #4 — the lexer":  ids("issue-1/change", "issue-4/change"),
		"Depends on:\n  - login: why\n  - #2,\n    #3": ids("login/change", "issue-2/change", "issue-3/change"),
		"Depends on: a\n- Depends on (merged): b":      ids("a/change", "b/change"),
		"Depends on: [#9](https://example.com/9)":      ids("issue-9/change"),
		"Depends on: no-cache":                         ids("no-cache/change"),
		"Depends on:":                                  {},
		"Depends on: None.":                            {},
		"Depends on: (none)":                           {},
		"Depends on: —":                                {},
		"Depends on: — (M4.3–M4.7 build on this)":      {},
		"Depends on: *(none — see #4)*":                {},
		"Depends on: none — 12 and 13 come later":      {},
		"Depends on: <ids>":                            {},
		"Stacks on: a\n- Conflicts with: b":            {StacksOn: []record.LoopID{"a/change"}, ConflictsWith: []record.LoopID{"b/change"}},

		"Target: main":                               {Branch: "main"},
		"Target: `release/1.2`.":                     {Branch: "release/1.2"},
		"Target: acme/app@main":                      {Repo: "acme/app", Branch: "main"},
		"Target: `acme/app` (ours) @ `main`, always": {Repo: "acme/app", Branch: "main"},
		"Target: main (not acme/app @ `next`)":       {Branch: "main"},
		"Target: acme/app @ main — later @ next":     {Repo: "acme/app", Branch: "main"},

		"Disposition hint: duplicate of #4":                          {NoChange: "duplicate"},
		"Disposition hint: **Won't fix** — by request":               {NoChange: "wontfix"},
		"Disposition: not reproducible (tried twice)":                {NoChange: "not-reproducible"},
		"Disposition hint: likely-fix — not a duplicate or upstream": {},
		"Disposition hint: duplicate rows are written, so fix it":    {},
		"Disposition hint: duplicate | likely-fix":                   {},
		"Disposition hint: duplicate, likely-fix, wontfix":           {},

		"Acceptance: go test ./... -run 'A|B'":            {Acceptance: "go test ./... -run 'A|B'"},
		"Acceptance: `make test` passes":                  {Acceptance: "make test"},
		"Acceptance: `a || b` and `c`":                    {Acceptance: "(a || b) && (c)"},
		"Acceptance:\n  - `a`\n  - `b`":                   {Acceptance: "(a) && (b)"},
		"Acceptance:\n  ```sh\n  a\n  b\n  ```":           {Acceptance: "set -e\na\nb"},
		"Acceptance: none":                                {},
		"Commit only: a.go, ./b/**, c/*.go.":              {CommitOnly: []string{"a.go", "b/**", "c/*.go"}},
		"Commit only: `a b.go` and `c/`":                  {CommitOnly: []string{"a b.go", "c/"}},
		"Commit only: none":                               {},
		"Test file: `a_test.go` (new), b/c.py — not x.go": {TestFiles: []string{"a_test.go", "b/c.py"}},
		"Test file: none (a_test.go covers it)":           {},
		"External deps: `jq`, `db` (no-check) — `x`":      {Tools: []string{"jq"}},
		"External deps: none — `jq` is not needed":        {},
	} {
		got := read(t, "- "+text)
		got.Blob, got.Parts = "", nil
		if diff := cmp.Diff(want, *got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestTemplateHintsLeaveFieldsUnset(t *testing.T) {
	b := read(
		t,
		string(
			render.BriefTemplate("A [title]"),
		)+"- Difficulty: low | medium | high\n- Kind: bug / feature\n- Do model: vendor/model\n",
	)
	if got := b.Missing(); !slices.Equal(got, record.RequiredFields) || b.Branch != "" {
		t.Errorf("missing %q, branch %q", got, b.Branch)
	}
	if got := b.Get(
		record.FieldDifficulty,
	) + b.Get(
		record.FieldKind,
	) + b.Get(
		record.FieldModel,
	); got != "vendor/model" {
		t.Errorf("the fields that are set give %q", got)
	}
}

func TestUnreadableBriefsAreRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\xff\xfe-\x00 \x00": "not UTF-8",
		"-\x00 \x00":         "not UTF-8",
		"- Scope: caf\xe9":   "not UTF-8",
		strings.Repeat("x", record.MaxBriefSize+1): "larger than 256 KiB",
		"\n- Depends on: the login fix":            `line 2: Depends on: cannot read "the login fix"`,
		"- Depends on: TBD":                        "cannot read",
		"- Depends on: ?":                          "cannot read",
		"- Depends on: (#12)":                      "cannot read",
		"- Depends on: — #12":                      "cannot read",
		"- Depends on: #1, ../x":                   "cannot read",
		"- Depends on: acme/app#4":                 "cannot read",
		"- Depends on: none but #4":                "cannot read",
		"- Target: acme/app @":                     "names no branch",
		"- Acceptance: `a` prints `ok`":            "which text is the command",
		"- Acceptance: a\n  b":                     "code block",
		"- Acceptance: a\n- Acceptance: b":         "given twice",
		"- Commit only: (the parser)":              "as paths",
	} {
		_, err := intake.Brief([]byte(text), "blob")
		if err == nil || !strings.Contains(err.Error(), want) || fault.KindOf(err) != fault.Held {
			t.Errorf("%.50q: got %v, want a hold with %q", text, err, want)
		}
	}
}

func TestCarryForwardIsNeitherAFieldNorShownToReviewers(t *testing.T) {
	before, after := "- Slug: a\n\n", "## Notes\n\n- Defect: b\n"
	ours := render.CarryForward([]*record.CarryForward{{Iteration: 2, Reason: "No.\n\n## Notes\n- Scope: c"}})
	b := read(
		t,
		before+"## ITERATION 1: Carry forward (from before)\n- Scope: c\n### More\n- Depends on: d\n"+string(
			ours,
		)+after,
	)
	if b.Get(record.FieldScope) != "" || b.DependsOn != nil || b.Get(record.FieldDefect) != "b" {
		t.Errorf("read as %+v", b)
	}
	if got := string(render.AuthorBrief(b)); got != before+after {
		t.Errorf("reviewers get %q", got)
	}
}

func TestFillKeepsTheAuthorsBytesAndStyle(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "- **Slug:** s\n- **Scope:** a\n  b\n",
		"# T":                                   "# T\n\n- **Slug:** s\n- **Scope:** a\n  b\n",
		"# T\n\nProse.\n":                       "# T\n\n- **Slug:** s\n- **Scope:** a\n  b\n\nProse.\n",
		"\uFEFF* Goal: g\r\n\r\nProse.":         "\uFEFF* **Slug:** s\r\n* Goal: g\r\n* **Scope:** a\r\n  b\r\n\r\nProse.",
		"+ __SCOPE__: <a\n  hint>\n+ Slug: own": "+ __SCOPE__: a\n  b\n+ Slug: own",
	} {
		got, err := intake.Fill([]byte(text), intake.Value{Field: record.FieldSlug, Text: "s"},
			intake.Value{Field: record.FieldScope, Text: "a\r\nb\n"}, intake.Value{Field: record.FieldKind})
		if err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v; want %q", text, got, err, want)
		}
	}
	if _, err := intake.Fill(nil, intake.Value{Field: record.FieldScope, Text: "TODO"}); err == nil {
		t.Error("a placeholder was taken as a value")
	}
}

// markup draws text that is dense in Markdown's marks.
func markup() *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
		"\n",
		"\n",
		"\n\n",
		" ",
		"  ",
		"\t",
		"- ",
		"1. ",
		"> ",
		"# ",
		"```",
		"~~~",
		"<!--",
		"-->",
		"<div>",
		"---",
		"===",
		"**",
		"`",
		"word",
		"é",
		"**Scope:** ",
		"Acceptance: x",
		"Depends on: 1",
		"[ ] ",
		"## Iteration 1 — carry-forward",
	}), 0, 14), func(pieces []string) string { return strings.Join(pieces, "") })
}

func TestFilledValuesReadBackAndAddNoField(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		start := rapid.SampledFrom([]string{"", string(render.BriefTemplate("T")), "* Slug: s\r\n\r\nProse\r\n", "Slug: s\n", "10) Slug: s"}).
			Draw(t, "start")
		value := strings.TrimSpace(markup().Draw(t, "value") + "text")
		data, err := intake.Fill([]byte(start), intake.Value{Field: record.FieldDefect, Text: "x " + value},
			intake.Value{Field: record.FieldSuccess, Text: "last"})
		if err != nil {
			t.Fatal(err)
		}
		b := read(t, string(data))
		if b.Get(record.FieldDefect) != "x "+value || b.Get(record.FieldSuccess) != "last" ||
			b.Get(record.FieldScope) != "" ||
			b.Acceptance != "" ||
			b.DependsOn != nil {
			t.Fatalf("%q reads as %+v", data, b)
		}
	})
}

func FuzzBrief(f *testing.F) {
	f.Add(cleanBrief)
	f.Add(
		"- Acceptance: `a`\n- Commit only: b\n- Test file: c.go\n- External deps: `d`\n- Disposition: duplicate\n## Iteration 1 - carry-forward\n",
	)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := intake.Brief([]byte(text), "blob"); err != nil {
			return
		}
		read(t, text)
		if filled, err := intake.Fill(
			[]byte(text),
			intake.Value{Field: record.FieldSlug, Text: "s"},
		); err == nil &&
			read(t, string(filled)).Get(record.FieldSlug) == "" {
			t.Errorf("%q has no slug", filled)
		}
	})
}

// BenchmarkHostile shows that no shape of input is much slower per byte than another.
func BenchmarkHostile(b *testing.B) {
	for _, shape := range [][2]string{
		{"", "- "}, {"", "> "}, {"", "- a: b\n"}, {"", "Scope: a\n"}, {"", "\n"}, {"", "a\n"}, {"", "# a\n"}, {"- - - - - - - - - - - a", "\n"}, {"- a\n", "  b\n\n"},
		{"- Depends on: ", "a1,"}, {"- Acceptance: ", "`a` "}, {"- Commit only: ", "`"}, {"- External deps: ", "`a`("}, {"- Scope: ", "<!--"}, {"- Test file: ", "a.go "},
		{"# a\n", "- [ ] 1. depends on 1\n"}, {"- [ ] 1. depends on ", "1 ("}, {"- [ ] a\n", "  - Files: a\n"}, {"# a\n", "<a\n"}, {"", "- Kind: a\n"},
	} {
		data := []byte(shape[0] + strings.Repeat(shape[1], (record.MaxBriefSize-32)/len(shape[1])))
		b.Run(fmt.Sprintf("%q", shape), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				_, _ = intake.Brief(data, "blob")
				_, _ = intake.Outline(data)
			}
		})
	}
}
