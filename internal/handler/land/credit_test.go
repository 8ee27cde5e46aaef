package land

import (
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func TestWithCredit(t *testing.T) {
	const credit = "Assisted-by: codex:gpt\n"
	for message, added := range map[string]string{
		"fix: it\n":                          "\n" + credit,
		"Fix\n\n" + credit:                   "",
		"Fix\n\nSigned-off-by: A\n":          credit,
		"Fix\n\n" + credit + "\n* By hand\n": "\n" + credit,
	} {
		if got := withCredit(message, []record.Assistant{"codex:gpt"}); got != message+added {
			t.Errorf("%q became %q", message, got)
		}
	}
}
