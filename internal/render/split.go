package render

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// SplitTemplate returns a proposal of two children whose fields are placeholders.
func SplitTemplate(parent record.LoopID) []byte {
	const fields = `- **Defect:** <what is wrong or missing today?>
- **Success criterion:** <what can be observed once this child is done?>
- **Scope:** <what may change, and what must not?>
- **Depends on:** none
`
	return fmt.Appendf(nil, `# Split of %s

Each heading names a child, and has its brief below. Depends on names other headings.

## first

%s
## second

%[2]s`, Markdown(string(parent)), fields)
}

// SubIssue returns the text of a child's issue. As code, an agent's words mention nobody.
func SubIssue(b *record.Brief) string { return CodeBlock(fmt.Sprintf("%.60000s", Brief(b))) }
