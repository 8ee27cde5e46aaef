package cli

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
)

// usageError puts cobra's complaint about a command line, and the commands that it suggests, on one line.
func usageError(err error, command string) error {
	complaint, suggestions, suggests := strings.Cut(err.Error(), "Did you mean this?")
	complaint = strings.Join(strings.Fields(complaint), " ")
	if suggests {
		return fault.Usagef("%s; did you mean %s?", complaint, strings.Join(strings.Fields(suggestions), " or "))
	}
	return fault.Usagef("%s; see %s -h", complaint, command)
}
