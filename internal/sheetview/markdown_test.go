package sheetview

import (
	"regexp"
	"strings"
	"testing"
)

// Only these tags may come out.
func FuzzMarkdown(f *testing.F) {
	f.Add(
		"# a\n\n<script>x</script>\n\n![i](http://x/y) [l](javascript:x) <http://x> <b onclick=x>\n\n" +
			"[l]: y\n\n```\"><img>\n<i>\n```\n\n3. *a* **b** `<c>`  \nd\n\n> ---",
	)
	f.Add(strings.Repeat("> ", 300) + "<img>")
	inert := regexp.MustCompile(
		`</?(p|h[1-6]|ul|ol|li|em|strong|code|pre|blockquote|hr|br)>|<ol start="\d+">|<code class="language-[^"<>]*">`,
	)
	f.Fuzz(func(t *testing.T, text string) {
		got := Markdown(text)
		if rest := inert.ReplaceAllString(got, ""); strings.Contains(rest, "<") {
			t.Errorf("got %q", got)
		}
	})
}

func TestTangledMarkdownIsShownAsItIs(t *testing.T) {
	for _, unit := range []string{">", "- ", "1. ", "*a **a ", "_a ", "`a ``"} {
		if got := Markdown(strings.Repeat(unit, 50_000)); !strings.HasPrefix(got, "<pre>") {
			t.Errorf("%q: got %.40q", unit, got)
		}
	}
}
