package intake

import (
	"strings"
	"testing"
)

var proseCases = map[string]string{
	"Use `@a` and `` `@b` ``, @c":          "Use and , @c",
	"One `@a\r\n@b` two":                   "One two",
	"> One `@a\n> @b\n> ` two":             "> One two",
	"A\n```go @a\n@b\n```\nB":              "A B",
	"A\n~~~\n@a\n```\n@b\n~~~\nB":          "A B",
	"A\n\n    @a\n\nB":                     "A B",
	"- A\n  ```\n  @a\n  ```\n- B":         "- A - B",
	"A\n```\n```\nB":                       "A B",
	"A\n```\n@a":                           "A",
	"> ```\n> @a\n@b":                      "> @b",
	"A ` @a":                               "A ` @a",
	"A \\`@a\\` b":                         "A \\`@a\\` b",
	"A `b\n\n@a` c":                        "A `b @a` c",
	"A <!-- `@a` --> b":                    "A <!-- `@a` --> b",
	"<div>\n`@a`\n</div>":                  "<div> `@a` </div>",
	"a | b\n--- | ---\n`x | @a`\n`@b` | c": "a | b --- | --- `x | @a` | c",
}

func TestProseIsAllButTheCode(t *testing.T) {
	for markdown, want := range proseCases {
		if got := strings.Join(strings.Fields(Prose(markdown)), " "); got != want {
			t.Errorf("%q: got %q, want %q", markdown, got, want)
		}
	}
}

func FuzzProse(f *testing.F) {
	for markdown := range proseCases {
		f.Add(markdown)
	}
	f.Fuzz(func(t *testing.T, markdown string) {
		markdown = withLF(markdown)
		prose := Prose(markdown)
		mayHaveCode := strings.ContainsAny(markdown, "`~\t") || strings.Contains(markdown, "    ")
		if !mayHaveCode && prose != markdown {
			t.Errorf("%q has no code, and became %q", markdown, prose)
		}
	})
}
