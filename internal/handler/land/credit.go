package land

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/record"
)

var trailerLines = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]+: .*\n)+$`) })

// withCredit makes sure that a squash's trailers, which are its last paragraph, name each of some agents.
func withCredit(message string, agents []record.Assistant) string {
	text := strings.TrimSpace(message) + "\n"
	var trailers string
	if i := strings.LastIndex(text, "\n\n"); i >= 0 && trailerLines().MatchString(text[i+2:]) {
		trailers = text[i+2:]
	}
	credited := agent.Credited(trailers)
	var added string
	for _, name := range record.Assistants(agents, credited) {
		if !slices.Contains(credited, name) {
			added += agent.AssistedBy + string(name) + "\n"
		}
	}
	switch {
	case added == "":
		return message
	case trailers == "":
		return text + "\n" + added
	}
	return text + added
}
