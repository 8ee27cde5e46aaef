package agent_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// noon is the time on every test's host, which is two hours ahead of UTC.
var noon = time.Date(2027, time.January, 4, 12, 0, 0, 0, time.FixedZone("", 2*60*60))

func TestAUsageLimitIsToldFromOtherFailures(t *testing.T) {
	claudeLimit := func(status string, overage bool) string {
		const event = `{"type":"rate_limit_event","rate_limit_info":{"status":%q,"resetsAt":%d,"isUsingOverage":%t}}`
		return fmt.Sprintf(event, status, noon.Add(time.Hour).Unix(), overage) + "\n"
	}
	const throttled = `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected"}}` + "\n"
	claude := func(text string) string {
		return `{"type":"result","is_error":true,"api_error_status":429,"result":"` + text + `"}`
	}
	codex := func(text string) string { return `{"type":"turn.failed","error":{"message":"` + text + `"}}` }
	gemini := func(class, text string) string {
		return `{"type":"result","status":"error","error":{"type":"` + class + `","message":"` + text + `"}}`
	}
	for _, tt := range []struct {
		vendor record.Runner
		stream string
		ending record.Ending
		wait   time.Duration
	}{
		{"claude", claudeLimit("rejected", false) + claude("No."), record.UsageLimit, time.Hour},
		{"claude", claude("You've hit your limit · resets 11:20pm"), record.UsageLimit, 0},
		{"claude", claudeLimit("allowed_warning", false) + claude("No."), record.Unavailable, 0},
		{"claude", claudeLimit("rejected", true) + claude("No."), record.Unavailable, 0},
		{"claude", throttled + claude("Limiting requests (not your usage limit)"), record.Unavailable, 0},
		{"claude", `{"type":"result","result":"Mended the text You've hit your limit."}`, "", 0},
		{"codex", codex("You’ve hit your usage limit. Try again at 1:30 PM."), record.UsageLimit, 90 * time.Minute},
		{"codex", codex("Hit usage limit, try again at Jan 5th, 2027 1:00 AM."), record.UsageLimit, 13 * time.Hour},
		{"codex", codex("You've hit your usage limit. Try again later."), record.UsageLimit, 0},
		{"codex", codex("Your workspace is out of credits. Add credits to continue."), record.Unauthorized, 0},
		{"codex", codex("exceeded retry limit, last status: 429 Too Many Requests"), record.Unavailable, 0},
		{"gemini", gemini("TerminalQuotaError", "You have exhausted your daily quota."), record.UsageLimit, 0},
		{"gemini", gemini("Error", "Your quota will reset after 2h0m0s."), record.UsageLimit, 2 * time.Hour},
		{"gemini", gemini("TerminalQuotaError", "No capacity available for model m"), record.Unavailable, 0},
		{"gemini", gemini("Error", "[API Error: Please retry in 3600s.]"), record.UsageLimit, time.Hour},
		{"gemini", gemini("RetryableQuotaError", "Please retry in 20s."), record.Unavailable, 0},
	} {
		var resets time.Time
		if tt.wait > 0 {
			resets = noon.Add(tt.wait)
		}
		got := parse(prepare(t, tt.vendor, nil).Parser, tt.stream, 429%256)
		if got.Ending != tt.ending || !got.Resets.Equal(resets) {
			t.Errorf("%s: %s\nended %q, until %v", tt.vendor, tt.stream, got.Ending, got.Resets)
		}
	}
}
