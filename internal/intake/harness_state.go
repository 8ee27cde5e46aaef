package intake

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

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

// planned reports whether someone has written the brief, which its Slug tells.
func (im *importer) planned() bool {
	// The old tool set no limit, and what it appended never holds the Slug.
	src := string(im.Files[record.FileBriefText])
	fields := spans(scan(src[:min(len(src), record.MaxBriefSize)]))
	return slices.ContainsFunc(fields, func(s span) bool { return s.Field == record.FieldSlug && s.Value != "" })
}

// resolved reports whether the tracker settled the ticket before any work.
func (im *importer) resolved() bool {
	var ticket struct {
		Resolved json.RawMessage `json:"resolved"`
	}
	worked := im.has("iteration-v*", "iteration-v*/*", oldPatch, oldClose, oldNotes, oldSession, "check-gates.*",
		"check-review.*", "check-advisory-*", "gate-logs", record.FileSummaryText, "MANUAL-VERIFICATION.md",
		"rubric-snapshot.md", "dependency-adjudication.json", "size-signal.json", "*.error.log", "*.memory.jsonl",
		"auto-iterate.json", record.FileTelemetry, record.FileDeferred)
	if worked || !im.readJSON(oldTicket, &ticket) {
		return false
	}
	return strings.HasPrefix(string(ticket.Resolved), "{")
}
