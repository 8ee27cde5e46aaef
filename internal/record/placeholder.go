package record

import (
	"slices"
	"strings"
)

// IsPlaceholder reports whether a text is only a word that stands for a reason in the commands
// that we print, in any case, and in any brackets or quotes.
func IsPlaceholder(text string) bool {
	word := strings.ToUpper(strings.Trim(text, " \t\r\n<>[]{}()\"'`“”‘’*_$.…"))
	return slices.Contains([]string{"", "WHY", "WHAT", "TEXT", "REASON", "ANSWER"}, word) &&
		strings.TrimSpace(text) != ""
}
