package record

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// FileImported stands where a started loop has graph-state.json. It is not a
// record file: a branch that adds or edits one has that in its change.
const FileImported = "imported.json"

// NoChangeSplit is the Brief.NoChange of an imported loop that was split, whether or not it names its children.
const NoChangeSplit = "split"

// ActCandidates names the review that holds section 10 of an imported summary, for Act alone.
const ActCandidates Role = "act-candidates"

// Imported marks a bundle as another tool's history. Nothing in such a bundle
// is signed, so it is never a branch's loop and gives no merge verdict.
type Imported struct {
	Header
	// Instance and Bundle say where it came from.
	Instance string `json:"instance"`
	Bundle   string `json:"bundle"`
	// State is the one that it had there.
	State State `json:"state"`
}

// Validate implements Record.
func (i *Imported) Validate() error { return oneOf("state", i.State, States...) }

// Finished reports whether the loop had ended where it came from.
func (i *Imported) Finished() bool {
	return i.State == Complete || i.State == Discontinued || i.State == Resolved
}

// AsName makes a name of another tool's id, which may be any string. One that
// is no name keeps its ASCII words and gains a hash, so that it stays distinct.
func AsName(id string) string {
	if id == "" || IsName(id) {
		return id
	}
	words := strings.Join(strings.FieldsFunc(id, func(r rune) bool { return !IsName(string(r)) }), "-")
	sum := sha256.Sum256([]byte(id))
	return strings.TrimPrefix(fmt.Sprintf("%.60s-%x", words, sum[:3]), "-")
}

// IsBundleFile reports whether name is a record file or the mark of an import.
func IsBundleFile(name string) bool { return name == FileImported || IsRecordFile(name) }

// readImported reads the mark, which means nothing once the loop has been
// started here. A damaged mark still marks.
func (b *Bundle) readImported(files Files) {
	data, marked := files[FileImported]
	if _, started := files[FileGraphState]; started || !marked {
		return
	}
	if err := decodeInto(data, &b.Imported); err != nil {
		b.Imported = &Imported{State: Unplanned}
		b.Damaged = append(b.Damaged, Damage{File: FileImported, Err: err})
	}
}
