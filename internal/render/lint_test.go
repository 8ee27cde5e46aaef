package render_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// Projects lint their Markdown, ours included. These are markdownlint's rules of structure.
func TestGeneratedMarkdownLintsClean(t *testing.T) {
	files := map[string][]byte{
		"summary": render.Summary(bundle(usual)),
		"emphatic summary": render.Summary(
			bundle(func(string) string { return "**Done**\n\n_see_ http://example.com\t \n\n\n# so" }),
		),
		"work item summary": render.OnRecord().ItemSummary(
			bundle(usual),
			render.Item{Files: []string{"design.md"}, Decided: []string{"design: skipped"}},
		),
		"brief": render.BriefTemplate("Fix"),
		"split": render.SplitTemplate("fix/change"),
	}
	for _, d := range record.Documents {
		files[d.Title] = render.DocumentTemplate(&d, "login")
	}
	notProse := regexp.MustCompile("(?ms)\\A---\n.*?^---\n\n|^(> )?```\\w.*?^(> )?```$|`[^`\n]+`|<!--.*?-->\n?")
	for rule, fault := range map[string]string{
		"MD009 trailing space":        `[ \t]\n`,
		"MD012 two blank lines":       `\n\n\n`,
		"MD022 crowded heading":       `(?m)[^\n]\n#+ |^#+ .*\n[^\n]`,
		"MD025 second title":          `\n# `,
		"MD032 crowded list":          `(?m)^[^-\s].*\n- `,
		"MD034 bare URL":              `https?://`,
		"MD036 emphasis as a heading": `(?m)^(> )?[*_]+[^*_\n]*[^*_\n.,;:!?][*_]+$`,
		"MD040 code with no language": "```",
		"MD041 no title":              `\A([^#]|##)`,
		"MD047 no last line end":      `[^\n]\z`,
	} {
		for name, text := range files {
			prose := notProse.ReplaceAllStringFunc(string(text), func(s string) string {
				if strings.HasPrefix(s, "---") {
					return ""
				}
				return "x" + s[len(strings.TrimRight(s, "\n")):]
			})
			if found := regexp.MustCompile(fault).FindString(prose); found != "" {
				t.Errorf("%s: %s: %q", name, rule, found)
			}
		}
	}
}
