package ledger

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Journals lists the slugs of the plans that have a journal.
func (l *Ledger) Journals() ([]string, error) {
	files, err := l.list(record.DirJournals)
	var slugs []string
	for name := range files {
		if slug, ok := strings.CutSuffix(name, ".jsonl"); ok {
			slugs = append(slugs, slug)
		}
	}
	slices.Sort(slugs)
	return slugs, err
}
