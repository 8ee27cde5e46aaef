package report

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// The page takes a summary's HTML as it is, so only these tags may come out.
func FuzzToHTML(f *testing.F) {
	f.Add(
		"# a\n\n<script>x</script>\n\n![i](http://x/y) [l](javascript:x) <http://x> <b onclick=x>\n\n" +
			"[l]: y\n\n```\"><img>\n<i>\n```\n\n3. *a* **b** `<c>`  \nd\n\n> ---",
	)
	f.Add(strings.Repeat("> ", 300) + "<img>")
	inert := regexp.MustCompile(
		`</?(p|h[1-6]|ul|ol|li|em|strong|code|pre|blockquote|hr|br)>|<ol start="\d+">|<code class="language-[^"<>]*">`,
	)
	f.Fuzz(func(t *testing.T, summary string) {
		got := toHTML([]byte(summary))
		if rest := inert.ReplaceAllString(got, ""); strings.Contains(rest, "<") {
			t.Errorf("got %q", got)
		}
	})
}

func TestTangledMarkdownIsShownAsItIs(t *testing.T) {
	for _, unit := range []string{">", "- ", "1. ", "*a **a ", "_a ", "`a ``"} {
		if got := toHTML([]byte(strings.Repeat(unit, 50_000))); !strings.HasPrefix(got, "<pre>") {
			t.Errorf("%q: got %.40q", unit, got)
		}
	}
}

func TestWaves(t *testing.T) {
	type needs = map[record.LoopID][]record.LoopID
	for name, c := range map[string]struct {
		needs needs
		want  [][]Part
	}{
		"an implied need is not drawn": {
			needs{"a": nil, "b": {"a"}, "c": {"a", "b", "elsewhere"}},
			[][]Part{{{ID: "a"}}, {{ID: "b", Needs: []record.LoopID{"a"}}}, {{ID: "c", Needs: []record.LoopID{"b"}}}},
		},
		"a cycle hides no loop": {needs{"a": {"b"}, "b": {"a"}}, [][]Part{{{ID: "a"}, {ID: "b"}}}},
	} {
		parts := map[record.LoopID]*Part{}
		for id, needs := range c.needs {
			parts[id] = &Part{ID: id, Needs: needs}
		}
		var got [][]Part
		for i, wave := range inWaves(parts) {
			got = append(got, nil)
			for _, part := range wave {
				got[i] = append(got[i], Part{ID: part.ID, Needs: append([]record.LoopID(nil), part.Needs...)})
			}
		}
		if diff := cmp.Diff(c.want, got, cmp.AllowUnexported(Part{})); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
