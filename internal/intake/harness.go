package intake

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// The files of a pdca-harness bundle that have another name here, or none.
const (
	oldPatch    = "patch.diff"
	oldClose    = "close-disposition"
	oldNotes    = "build-notes.md"
	oldReview   = "check-review.md"
	oldTicket   = "notes.json"
	oldLineage  = "split-lineage.json"
	oldSession  = "session-carry-forward"
	oldAdvisory = "check-advisory-*.md"
	oldPlanNote = "plan-advisory-*.md"
)

// HarnessPrefix begins the name of a pdca-harness bundle's directory.
const HarnessPrefix = "issue_"

// harnessItem begins the id of the loop that it becomes.
const harnessItem = "issue-"

// HarnessID returns the loop that a pdca-harness bundle, or a bare id, becomes.
func HarnessID(bundle string) record.LoopID {
	return record.LoopID(record.AsName(harnessItem + strings.TrimPrefix(bundle, HarnessPrefix))).PRLoop()
}

// HarnessCarries reports whether the content of a bundle's file becomes a record.
func HarnessCarries(file string) bool {
	if _, rest, archived := record.CutIteration(file); archived {
		file = rest
	}
	return matches(file, record.FileBriefText, record.FileSummaryText, record.FileGates, record.FilePublish,
		record.FileDeferred, oldNotes, oldReview, oldAdvisory, oldPlanNote, oldLineage, oldSession)
}

// HarnessReads reports whether Harness needs a file's content, and not only its name.
func HarnessReads(file string) bool {
	return HarnessCarries(file) || file == oldTicket || file == oldClose || file == record.FileTelemetry
}

func matches(file string, patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, file) // The patterns are constants.
		return ok
	})
}

// HarnessBundle is a bundle as pdca-harness left it.
type HarnessBundle struct {
	Instance, Name string
	// Files holds every name in the bundle and its archives.
	Files record.Files
	// BlobID gives the git id of a file's bytes.
	BlobID func([]byte) record.ObjectID
}

// Import is a pdca-harness bundle as records.
type Import struct {
	ID    record.LoopID
	State record.State
	Files record.Files
	// Damaged says which files gave no record. Notes are things that a person should know.
	Damaged []error
	Notes   []string
}

// Harness reads a pdca-harness bundle. brief.md and SUMMARY.md keep their bytes.
func Harness(old HarnessBundle) (*Import, error) {
	im := &importer{HarnessBundle: old, out: &Import{ID: HarnessID(old.Name), Files: record.Files{}}}
	// The old tool could not read such a bundle either, so it had no state.
	for _, name := range []string{record.FileBriefText, record.FileSummaryText} {
		if _, err := decode(old.Files[name], record.MaxSize); err != nil {
			return nil, record.Damage{File: name, Err: err}
		}
	}
	var telemetry struct {
		Attempts []oldCall `json:"attempts"`
	}
	im.readJSON(record.FileTelemetry, &telemetry)
	im.calls = telemetry.Attempts
	last := 0
	for _, n := range archiveNumbers(old.Files) {
		im.archive(n)
		last = n
	}
	summary := im.attempt("", last+1).Summary
	im.publication()
	im.lineage()
	// A summary already lists the deferred findings.
	if summary == nil {
		im.deferredFindings()
	}
	im.out.State = im.state(summary)
	mark := &record.Imported{Instance: old.Instance, Bundle: old.Name, State: im.out.State}
	im.put(record.FileImported, mark)
	if !mark.Finished() && im.wasSplit("") && !im.has(oldLineage) {
		im.out.Notes = append(
			im.out.Notes,
			"it was split, and does not name its children; its split-proposal.md describes them",
		)
	}
	return im.out, nil
}

// archiveNumbers lists the rejected attempts that a bundle keeps, in order.
func archiveNumbers(files record.Files) []int {
	var numbers []int
	for name := range files {
		if n, _, ok := record.CutIteration(name); ok {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return slices.Compact(numbers)
}

// importer converts one bundle. A file that it cannot read is noted in out, and stops nothing.
type importer struct {
	HarnessBundle
	out *Import
	// calls are the builder's, from the old telemetry.
	calls []oldCall
}

type oldCall struct {
	N      int           `json:"n"`
	Family record.Runner `json:"family"`
	Model  string        `json:"model"`
}

func (im *importer) has(patterns ...string) bool {
	for name := range im.Files {
		if matches(name, patterns...) {
			return true
		}
	}
	return false
}

// text returns a file as the old tool read it.
func (im *importer) text(name string) string {
	return withLF(strings.TrimPrefix(string(im.Files[name]), bom))
}

func (im *importer) damaged(name string, err error) {
	im.out.Damaged = append(im.out.Damaged, record.Damage{File: name, Err: err})
}

// readJSON reports whether the file is there and could be read.
func (im *importer) readJSON(name string, into any) bool {
	if _, ok := im.Files[name]; !ok {
		return false
	}
	err := json.Unmarshal([]byte(im.text(name)), into)
	if err != nil {
		im.damaged(name, err)
	}
	return err == nil
}

func (im *importer) put(name string, r record.Record) {
	if err := im.out.Files.Put(name, r); err != nil {
		im.damaged(name, errors.Unwrap(err))
	}
}

// keep copies a file byte for byte. An empty one stays non-nil, since nil would delete it.
func (im *importer) keep(name string) {
	im.out.Files[name] = append([]byte{}, im.Files[name]...)
}
