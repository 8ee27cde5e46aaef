package compare

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay/lines"
)

// showRecords overrules the attributes that hide records, if the change has a file with a record's name:
// one of another loop, or one that is executable. Git can do that only for all files, so not beside a binary one.
func (c *Comparison) showRecords(p *load.Project) error {
	var (
		named []string
		ids   []record.ObjectID
	)
	for _, f := range c.Change {
		if record.IsAnyRecord(p.Root(), f.Path) {
			named = append(named, f.Path)
		}
		if f.Old != "" && f.OldMode != record.ModeSubmodule {
			ids = append(ids, f.Old)
		}
		if f.New != "" && f.NewMode != record.ModeSubmodule {
			ids = append(ids, f.New)
		}
	}
	if len(named) == 0 {
		return nil
	}
	c.asText = true
	err := p.Repo.Blobs(ids, maxRevealed, func(_ int, data []byte) { c.asText = c.asText && lines.IsText(data) })
	if err != nil {
		return fmt.Errorf("read the changed files: %w", err)
	}
	if !c.asText {
		c.Notes = append(c.Notes, "git may hide "+phrase.List(named)+", though it is part of the change; "+
			"to see it, add -- --text --no-ext-diff")
	}
	return nil
}
