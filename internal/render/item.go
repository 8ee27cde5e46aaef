package render

import (
	"cmp"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Item is what a work item's summary says beyond its records.
type Item struct {
	// Files are its documents and evidence, named within its directory.
	Files []string
	// Decided says who approved or skipped each earlier node.
	Decided []string
	Loops   []record.InnerLoop
}

// ItemSummary is Summary for a work item: its documents stand for the spec, and its PR loops for the change.
func (w Wording) ItemSummary(b *record.Bundle, item Item) []byte {
	return (&summary{Bundle: b, wording: w, item: &item}).write()
}

func (s *summary) itemSpec() {
	s.quote("Goal", s.Brief.Get(record.FieldDefect))
	s.quote("Ticket", s.Brief.Get(record.FieldTicket))
	s.blockf("**Documents and evidence:** %s", cmp.Or(codes(s.item.Files), "none"))
	var decided []string
	for _, text := range s.item.Decided {
		decided = append(decided, Markdown(text))
	}
	s.list(decided, "")
}

func (s *summary) itemDisposition() {
	if s.Attempt == nil {
		s.block("No self-review is recorded.")
		return
	}
	s.quote("Self-review by "+author(s.Attempt.Author), cmp.Or(s.Attempt.Notes, "none"))
}

func (s *summary) itemLoops() {
	var items []string
	for _, l := range s.item.Loops {
		standing := string(l.Standing)
		if l.Standing == record.LoopForced {
			standing = "**" + standing + "**"
		}
		items = append(items, with(fmt.Sprintf("%s: %s", Code(l.ID.Short()), standing), l.Reason))
	}
	s.list(items, "The item has no PR loop.")
}
