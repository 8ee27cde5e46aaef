package present

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// asked returns a loop's brief, or a work item's documents.
func asked(v *load.View) ([]sheet.Section, error) {
	if v.Snapshot.Item == nil {
		return briefSections(v.Snapshot.Brief), nil
	}
	documents, err := v.Loop.Documents()
	if err != nil {
		return nil, err
	}
	return documentSections(v.Snapshot, documents), nil
}

// briefSections has each field that is filled in, and the prose between them, in the brief's order.
func briefSections(brief *record.Brief) []sheet.Section {
	sections := []sheet.Section{}
	if brief == nil {
		return sections
	}
	for i, part := range brief.Parts {
		section := sheet.Section{Title: part.Label, Text: part.Value}
		if part.Label == "" {
			section = sheet.Section{Title: "Notes", Text: strings.ReplaceAll(part.Text, "\r\n", "\n")}
			if i == 0 {
				section.Text = withoutTitle(section.Text, brief.Title)
			}
		}
		if section.Text = strings.TrimSpace(section.Text); section.Text != "" {
			sections = append(sections, section)
		}
	}
	return sections
}

// withoutTitle drops an opening heading that says no more than the sheet's title.
func withoutTitle(prose, title string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(prose), "\n")
	if strings.HasPrefix(first, "#") && strings.Trim(first, "# ") == title {
		return rest
	}
	return prose
}

// documentSections puts documents in the order in which they are written, and any others after them.
func documentSections(s *verdict.Snapshot, documents record.Files) []sheet.Section {
	known := s.Item.Names()
	nameOf := func(file string) string { return strings.TrimPrefix(file, s.DocumentsDir()+"/") }
	place := func(file string) int {
		i := slices.Index(known, nameOf(file))
		if i < 0 {
			return len(known)
		}
		return i
	}
	byPlace := func(a, b string) int { return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b)) }
	sections := []sheet.Section{}
	for _, file := range slices.SortedFunc(maps.Keys(documents), byPlace) {
		text := strings.ReplaceAll(string(documents[file]), "\r\n", "\n")
		sections = append(sections, sheet.Section{Title: nameOf(file), Text: text})
	}
	return sections
}
