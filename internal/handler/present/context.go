package present

import (
	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// findingMargin is how many lines are shown on each side of a finding's.
const findingMargin = 3

// addLinesOfFindings widens a sheet's diffs, so that a finding on a line that did not change stands at its code.
func addLinesOfFindings(v *load.View, s *sheet.Sheet) error {
	for i := range s.Files {
		f := &s.Files[i]
		for _, m := range f.Marks {
			inFile := m.First > 0 && m.First <= f.NewLines
			if m.Kind != sheet.Finding || !inFile || len(f.Hunks) == 0 || shows(f.File, m.First) {
				continue
			}
			more, err := Lines(v, s, f.New, max(1, m.First-findingMargin), m.First+findingMargin)
			if err != nil {
				return err
			}
			f.Hunks = diff.WithLines(f.Hunks, more)
		}
	}
	return nil
}

// shows reports whether a file's hunks have a line, by its number after the change.
func shows(f diff.File, line int) bool {
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			if l.New == line {
				return true
			}
		}
	}
	return false
}
