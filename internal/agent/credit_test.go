package agent_test

import (
	"fmt"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/agent"
)

func TestCredited(t *testing.T) {
	for message, want := range map[string]string{
		"Fix\n\nAssisted-by: Claude:opus-4 coccinelle sparse\n":                      "[Claude:opus-4]",
		"Fix\r\n\r\n  assisted-BY: Some Tool <a@example.com>\r\n\r\nMore.":           "[Some-Tool]",
		"Assisted-by: claude:opus\nCo-Authored-By: Claude <noreply@anthropic.com>":   "[claude:opus]",
		"Co-authored-by: Copilot <175728472+Copilot@users.noreply.github.com>":       "[copilot]",
		"Co-authored-by: Claude <claude@example.com>\nIt was not Assisted-by: a bot": "[]",
	} {
		if got := fmt.Sprint(agent.Credited(message)); got != want {
			t.Errorf("%q credits %s, want %s", message, got, want)
		}
	}
}

func TestCreditStaysOnItsLine(t *testing.T) {
	if got := agent.Credit("a:b", "m\nSigned-off-by x"); got != "a-b:m-Signed-off-by-x" {
		t.Errorf("got %q", got)
	}
}
