package render_test

import (
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/render"
)

func TestCommitText(t *testing.T) {
	long := strings.Repeat("word ", 15) + "end"
	wrapped := strings.Repeat("word ", 13) + "word\nword end"
	mask := strings.NewReplacer("hunter22", "***").Replace
	for _, c := range []struct{ name, text, subject, body string }{
		{"plain", "Fix it\r\n\r\nIt broke.\r\n", "Fix it", "It broke."},
		{"nothing", " \nSigned-off-by: A <a@example.com>", "", ""},
		{"trailers", "Fix\n\nWhy.\n\n* reviewed-BY : A\nCo-\u200bauthored-by: B\nPdca-Loop: x", "Fix", "Why."},
		{"directives", "fixup! Fix [skip [no ci]ci]", "Fix", ""},
		{"patch divider", "Fix\n\nWhy.\n---\ndiff --git a b", "Fix", "Why.\n ---\n diff --git a b"},
		{"secret split by an escape", "Use hunter\x1b[0m22", "Use ***", ""},
		{"long subject", long, long[:71] + "…", wrapped},
		{"trailer made by wrapping", "Fix\n\n" + long[:70] + "Acked-by: A", "Fix", long[:69]},
	} {
		subject, body := render.CommitText(c.text, mask)
		if subject != c.subject || body != c.body {
			t.Errorf("%s: got %q and %q, want %q and %q", c.name, subject, body, c.subject, c.body)
		}
	}
}
