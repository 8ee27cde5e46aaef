package record

import (
	"strings"
	"unicode"
)

// FieldDrafted marks a brief that was drafted from a branch's commits. Its value ends in the draft's DraftTag.
const FieldDrafted Field = "Drafted from commits"

// NoCriterion is the success criterion of a drafted brief, since commits state none.
const NoCriterion = "None was stated."

// NoScope is the scope of a brief that was taken from an issue which gives none.
const NoScope = NoCriterion

// DraftTag names the parts of a brief that are drafted: its title, defect, success criterion and scope.
// It passes over what a Markdown formatter changes, so only an edit of the words gives another.
func (b *Brief) DraftTag() string {
	const tagLength = 8
	withoutLayout := func(c rune) rune {
		if unicode.IsSpace(c) || strings.ContainsRune(`\*_->`, c) {
			return -1
		}
		return c
	}
	fields := NewFields("draft")
	for _, text := range []string{b.Title, b.Get(FieldDefect), b.Get(FieldSuccess), b.Get(FieldScope)} {
		fields = fields.Add(strings.Map(withoutLayout, text))
	}
	return "(draft " + string(fields.Digest()[:tagLength]) + ")"
}

// Drafted reports whether nobody wrote the brief: it is marked as a draft, and says what it said then.
// A nil Brief is not.
func (b *Brief) Drafted() bool {
	mark := strings.Join(strings.Fields(b.Get(FieldDrafted)), " ")
	return mark != "" && strings.HasSuffix(mark, b.DraftTag())
}
