package ledger

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// ErrRefused means that the remote will take no push of the ledger until someone changes a setting there.
var ErrRefused = errors.New("the remote refuses the branch " + record.LedgerBranch)

// knownRefusals maps what GitHub or git says of a refused push to its cure.
var knownRefusals = []struct {
	says []string
	cure string
}{
	{
		[]string{"GH013", "GH006"},
		"a ruleset or a protection rule covers it; exclude " + record.LedgerBranch + " from that rule",
	},
	{
		[]string{"'refs/heads/pdca' exists", "directory file conflict"},
		"a branch named pdca is in its way; rename or delete that branch",
	},
	{
		[]string{"returned error: 403", "Permission to "},
		"the token may not write; in a workflow, give it contents: write, or set the input commit: none",
	},
}

// explainRefusal names the cause of a push that kept failing, if it is a known one.
func explainRefusal(push error) error {
	said := func(words string) bool { return strings.Contains(push.Error(), words) }
	for _, refusal := range knownRefusals {
		if slices.ContainsFunc(refusal.says, said) {
			return fmt.Errorf("%w: %s", ErrRefused, refusal.cure)
		}
	}
	return fmt.Errorf("push %s: %w", record.LedgerBranch, push)
}
