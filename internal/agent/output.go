package agent

import (
	"net/http"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// tokenUsage is a count of tokens, as more than one vendor writes it.
type tokenUsage struct {
	Input  *int64 `json:"input_tokens"`
	Output *int64 `json:"output_tokens"`
}

// endingOfStatus classifies an HTTP status of a vendor's service.
func endingOfStatus(status int) record.Ending {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden:
		return record.Unauthorized
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= 500:
		return record.Unavailable
	default:
		return record.Crashed
	}
}

// answerIn returns the JSON of a last message, which models like to put in a
// code block or after a sentence: all from the first line that opens with a
// brace to the last closing one.
func answerIn(message string) []byte {
	message = strings.TrimSpace(message)
	start := strings.Index("\n"+message, "\n{")
	end := strings.LastIndex(message, "}")
	if start >= 0 && end > start {
		message = message[start : end+1]
	}
	return []byte(message)
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
