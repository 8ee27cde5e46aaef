package intake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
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
	return matches(file, record.FileBriefText, record.FileSummaryText, record.FileGates, record.FilePublish, record.FileDeferred,
		oldNotes, oldReview, oldAdvisory, oldPlanNote, oldLineage, oldSession)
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
	archives := map[int]bool{}
	for name := range old.Files {
		if n, _, ok := record.CutIteration(name); ok {
			archives[n] = true
		}
	}
	last := 0
	for _, last = range slices.Sorted(maps.Keys(archives)) {
		im.archive(last)
	}
	summary := im.attempt("", last+1).Summary
	im.sideRecords(summary == nil)
	im.out.State = im.state(summary)
	mark := &record.Imported{Instance: old.Instance, Bundle: old.Name, State: im.out.State}
	im.put(record.FileImported, mark)
	if !mark.Finished() && im.wasSplit("") && !im.has(oldLineage) {
		im.out.Notes = append(im.out.Notes, "it was split, and does not name its children; its split-proposal.md describes them")
	}
	return im.out, nil
}

type importer struct {
	HarnessBundle
	out   *Import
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

// planned reports whether someone has written the brief, which its Slug tells.
func (im *importer) planned() bool {
	// The old tool set no limit, and what it appended never holds the Slug.
	src := string(im.Files[record.FileBriefText])
	return slices.ContainsFunc(spans(scan(src[:min(len(src), record.MaxBriefSize)])), func(s span) bool { return s.Field == record.FieldSlug && s.Value != "" })
}

// state is pdca-harness's own rule, which looks at which files exist.
func (im *importer) state(summary *record.Summary) record.State {
	built := im.has(oldPatch, oldClose)
	switch {
	case !im.has(record.FileBriefText) || !built && !im.planned():
		if im.resolved() {
			return record.Resolved
		}
		return record.Unplanned
	case !built:
		return record.Planned
	case !im.has(record.FileGates):
		return record.Built
	case summary == nil:
		return record.Checked
	case summary.Outcome == nil:
		return record.AwaitingSignoff
	}
	return map[record.Token]record.State{
		record.TokenAccept: record.Complete, record.TokenIterateDo: record.IterateDo,
		record.TokenIteratePlan: record.IteratePlan, record.TokenDiscontinue: record.Discontinued,
	}[summary.Outcome.Token]
}

// resolved reports whether the tracker settled the ticket before any work.
func (im *importer) resolved() bool {
	var ticket struct {
		Resolved json.RawMessage `json:"resolved"`
	}
	worked := im.has("iteration-v*", "iteration-v*/*", oldPatch, oldClose, oldNotes, oldSession, "check-gates.*", "check-review.*", "check-advisory-*",
		"gate-logs", record.FileSummaryText, "MANUAL-VERIFICATION.md", "rubric-snapshot.md", "dependency-adjudication.json", "size-signal.json",
		"*.error.log", "*.memory.jsonl", "auto-iterate.json", record.FileTelemetry, record.FileDeferred)
	return !worked && im.readJSON(oldTicket, &ticket) && strings.HasPrefix(string(ticket.Resolved), "{")
}

// attempt converts the nth attempt, whose files begin with dir, and returns its records.
func (im *importer) attempt(dir string, n int) *record.Bundle {
	binding := record.Binding{Change: record.NewFields("imported").Add(im.Name, strconv.Itoa(n)).Digest()}
	b := &record.Bundle{}
	if text, ok := im.Files[dir+record.FileBriefText]; ok {
		im.out.Files[dir+record.FileBriefText], binding.Brief = append([]byte{}, text...), im.BlobID(text)
		var err error
		if b.Brief, err = im.brief(dir, binding.Brief); err == nil {
			im.put(dir+record.FileBrief, b.Brief)
		} else if dir == "" {
			im.out.Notes = append(im.out.Notes, fmt.Sprintf("%s is kept, but its fields are not read: %v", record.FileBriefText, err))
		}
	}
	if im.has(dir+oldPatch, dir+oldClose) {
		// Only the builder's vendor was ever written down.
		author := record.Author{Runner: record.Command}
		for _, call := range im.calls {
			if call.N == n && call.Family.IsVendor() {
				author = record.Author{Runner: call.Family, Model: call.Model}
			}
		}
		b.Attempt = &record.Attempt{Binding: binding, Author: author, Notes: im.text(dir + oldNotes)}
		im.put(dir+record.FileAttempt, b.Attempt)
	}
	gates, checks := im.gates(dir+record.FileGates, binding.Change)
	if b.Gates = gates; len(gates.Rows) > 0 {
		im.put(dir+record.FileGates, gates)
	}
	b.Reviews = im.reviews(dir, binding)
	if text, ok := im.Files[dir+record.FileSummaryText]; ok {
		b.Summary = im.summary(dir+record.FileSummaryText, checks, b.Reviews)
		b.Summary.Binding, b.Summary.Basis, b.Summary.Loop = binding, binding.Change, im.out.ID
		if b.Brief != nil {
			b.Summary.Target = b.Brief.Branch
		}
		im.out.Files[dir+record.FileSummaryText] = append([]byte{}, text...)
		im.put(dir+record.FileSummary, b.Summary)
		im.candidates(dir, binding)
	}
	return b
}

func (im *importer) archive(n int) {
	dir := record.IterationDir(n) + "/"
	carried := CarriedFrom(im.attempt(dir, n), n)
	if im.has(dir + record.FileBriefText) {
		carried.Token = record.TokenIteratePlan
	}
	carried.Reason = cmp.Or(strings.TrimSpace(im.text(dir+oldSession)), carried.Reason)
	im.put(dir+record.FileCarryForward, carried)
}

// CarriedFrom says why an imported attempt, the nth of its loop, was put aside.
func CarriedFrom(b *record.Bundle, n int) *record.CarryForward {
	c := &record.CarryForward{Iteration: n, Token: record.TokenIterateDo}
	c.Change = record.NewFields("imported").Digest()
	if b.Attempt != nil {
		c.Binding = b.Attempt.Binding
	}
	if b.Gates != nil {
		c.Gates = slices.DeleteFunc(slices.Clone(b.Gates.Rows), func(row record.GateResult) bool { return !row.Gating || row.Result != record.Fail })
	}
	if b.Summary != nil {
		c.Binding = b.Summary.Binding
		c.Findings = slices.DeleteFunc(slices.Clone(b.Summary.Findings), func(f record.Finding) bool { return !f.Open || f.Kind != record.Impl })
		if o := b.Summary.Outcome; o != nil && o.Token.Iterates() {
			c.Token, c.By, c.Reason = o.Token, o.By, o.Reason
		}
	}
	if c.By == "auto-iterate" {
		c.By = ""
	} else {
		// There is no signed decision to name, and an empty hash would mean that no person decided.
		c.Decision = record.NewFields("imported-decision").Add(string(c.Change), c.By, c.Reason).Digest()
	}
	return c
}
