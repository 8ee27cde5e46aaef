package act

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/handler/setup"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// DocsGate is the gate that Scaffold adds.
	DocsGate record.GateID = "design-docs"

	docsScript = record.DirPolicy + "/docs-gate.sh"
)

//go:embed design
var design embed.FS

// Scaffold gathers a first file for each kind of design document, and the docs gate. It keeps whatever exists.
func Scaffold(s *setup.Setup) error {
	err := fs.WalkDir(design, "design", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("list the design templates: %w", err)
		}
		if entry.IsDir() {
			return nil
		}
		text, err := design.ReadFile(name)
		if err != nil {
			return fmt.Errorf("read a design template: %w", err)
		}
		return addNew(s, strings.TrimPrefix(name, "design/"), text)
	})
	if err != nil {
		return err
	}
	if err := addNew(s, docsScript, []byte(gates.DocsScript)); err != nil {
		return err
	}
	text := s.Files[record.FileConfig]
	c, err := config.Parse(text)
	if err != nil {
		return err
	}
	if slices.Contains(config.GateIDs(c.Gates.Checks), DocsGate) {
		return nil
	}
	s.Files[record.FileConfig] = fmt.Appendf(text, `
# A change to one of these paths must update docs/design/architecture.md too.
[[gates.checks]]
id = %q
cmd = "sh %s specs/ %s"
`, DocsGate, docsScript, adrDir)
	return nil
}

// addNew leaves a file that exists out of the commit, since its edits are the user's own.
func addNew(s *setup.Setup, file string, text []byte) error {
	existing, err := s.Read(file)
	if err != nil {
		return err
	}
	if existing == nil {
		s.Files[file] = text
	}
	return nil
}
