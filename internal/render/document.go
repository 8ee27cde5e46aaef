package render

import (
	"github.com/git-pdca/gh-pdca/internal/record"
)

// DocumentTemplate returns a work item's document with its required headings
// and nothing that counts as content.
func DocumentTemplate(d *record.Document, item record.LoopID) []byte {
	var p page
	isTasks := d.Names[0] == record.FileTasks
	if isTasks {
		p.block("---\n# Repositories that must each get a pull request, such as [acme/api, acme/web].\nrepos: []\n---")
	}
	p.blockf("# %s: %s", d.Title, Markdown(string(item)))
	for _, h := range d.Headings {
		p.blockf("## %s\n\n<!-- %s -->", h.Title, h.Hint)
	}
	if isTasks {
		p.block(
			"<!--\n- [ ] 1. Store the sessions\n  - Depends on: none\n- [ ] 2. Add the login page\n  - Depends on: 1\n  - Acceptance: `go test ./web`\n-->",
		)
	}
	return p.Bytes()
}
