package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// followUp is what a reviewer gets in place of the whole diff when it has reviewed the loop before.
type followUp struct {
	// seen is the tree that it reviewed, and findings are those that it raised there.
	seen     record.ObjectID
	findings []record.Finding
}

// Since returns the exhibit for a reviewer who has reviewed an earlier change on
// the same base, and raised findings there. root is the directory of records.
func (x *Exhibit) Since(
	ctx context.Context, root string, earlier record.Change, findings []record.Finding,
) (*Exhibit, error) {
	var edit gitstate.Edit
	for _, f := range earlier {
		if !steersAgents(f.Path) && !record.IsAnyRecord(root, f.Path) && !slices.Contains(x.Withheld, f.Path) {
			edit.Set(f.Path, gitstate.Entry{Mode: f.NewMode, ID: f.New})
		}
	}
	seen, err := x.repo.WriteTree(ctx, x.base, &edit)
	if err != nil {
		return nil, fmt.Errorf("write what was reviewed before: %w", err)
	}
	again := *x
	again.followUp = &followUp{seen: seen, findings: findings}
	return &again, nil
}

func (f *followUp) instructions() string {
	var text strings.Builder
	text.WriteString("You have reviewed this change before, so the diff shows only what has changed since. " +
		"Your answer is still about the whole change, which is git diff base.\n")
	if len(f.findings) == 0 {
		return text.String() + "You had no findings then.\n"
	}
	text.WriteString("These were your findings. Give each one that still stands again, in the same words " +
		"but for its line, and leave out those that are mended.\n")
	for _, finding := range f.findings {
		fmt.Fprintf(&text, "- (%s) %s [%s]\n", finding.Kind, finding.Text, finding.Evidence)
	}
	return text.String()
}
