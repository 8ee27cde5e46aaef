package intake

import (
	"regexp"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// HarnessBrief renames the bundles that an old brief waits for or avoids, such
// as PROJ-9, to their loops. A number reads as its loop already, and is kept.
func HarnessBrief(text []byte) []byte {
	if len(text) == 0 {
		return text
	}
	b, err := Brief(text, "")
	if err != nil {
		return text // Starting it says what is wrong.
	}
	var renamed []byte
	for _, part := range b.Parts {
		switch part.Field {
		case record.FieldDependsOn, record.FieldStacksOn, record.FieldConflictsWith:
			renamed = append(renamed, renameBundles(part)...)
		default:
			renamed = append(renamed, part.Text...)
		}
	}
	return renamed
}

// renameBundles returns the text of a field that lists bundles, with the names of their loops.
func renameBundles(field record.BriefPart) string {
	text := field.Text
	label, value, _ := strings.Cut(text, ":")
	ids, _ := appendIDs(nil, field.Value) // Brief has read them.
	for _, id := range ids {
		name := id.Short()
		if !record.IsName(name) || strings.HasPrefix(name, harnessItem) {
			continue
		}
		wholeWord := regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(name) + `($|[^\w-])`)
		value = wholeWord.ReplaceAllString(value, "${1}"+HarnessID(name).Short()+"${2}")
		text = label + ":" + value
	}
	return text
}

// brief reads an attempt's brief, with the bundles that it names as the loops that they become.
func (im *importer) brief(dir string, blob record.ObjectID) (*record.Brief, error) {
	text := im.Files[dir+record.FileBriefText]
	b, err := Brief(text, blob)
	if err != nil {
		return nil, err
	}
	if renamed, err := Brief(HarnessBrief(text), blob); err == nil {
		b.DependsOn, b.StacksOn, b.ConflictsWith = renamed.DependsOn, renamed.StacksOn, renamed.ConflictsWith
	}
	if im.wasSplit(dir) {
		b.NoChange = record.NoChangeSplit
	}
	return b, nil
}

func (im *importer) wasSplit(dir string) bool {
	return strings.TrimSpace(im.text(dir+oldClose)) == record.NoChangeSplit
}
