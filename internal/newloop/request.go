// Package newloop makes the first records of a loop, from what a person, an issue or a pull request gives.
package newloop

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// BriefFiles returns brief.md and its brief.json. name is for errors.
func BriefFiles(name string, text []byte) (record.Files, *record.Brief, error) {
	brief, err := intake.Brief(text, gitstate.BlobID(text))
	if err != nil {
		return nil, nil, fault.Heldf("cannot read %s: %w", name, err)
	}
	// An empty file is not a deletion.
	files := record.Files{record.FileBriefText: append([]byte{}, text...)}
	return files, brief, files.Put(record.FileBrief, brief)
}

func (r Request) ItemFiles(target string) (record.Files, error) {
	if r.Brief == nil {
		r.Brief = []byte("# " + r.ID + "\n")
	}
	files, _, err := r.Bundle(target)
	if err != nil {
		return nil, err
	}
	return files, files.Put(record.FileGraphState, &record.GraphState{Loop: r.ID, Graph: record.WorkItemLoop, Started: record.Now()})
}

// PullID is the id of the loop that a pull request begins.
func PullID(number int) record.LoopID { return record.LoopID(fmt.Sprintf("pr-%d", number)).PRLoop() }

// FromPull describes the loop that begins on a pull request, with the
// description as its brief. Its work item is item, else any that the description names.
func FromPull(pr *forge.Pull, item record.LoopID) Request {
	// Browsers send CRLF, which a checkout would turn into another blob.
	text := strings.TrimRight(strings.ReplaceAll(pr.Body, "\r\n", "\n"), "\n") + "\n"
	if item == "" {
		brief, _ := intake.Brief([]byte(text), "") // Bundle says why it is no brief.
		item = WorkItem(brief, "")
	}
	id := PullID(pr.Number)
	if item != "" {
		id = item + "/" + id.Item()
	}
	return Request{ID: id, Brief: []byte(text), BriefName: "the description"}
}

// WorkItem returns the work item that a brief names, or else otherwise.
func WorkItem(brief *record.Brief, otherwise record.LoopID) record.LoopID {
	if name := strings.Trim(brief.Get(record.FieldWorkItem), "`"); record.IsName(name) {
		return record.LoopID(name)
	}
	return otherwise
}

// Request describes a new PR loop.
type Request struct {
	ID record.LoopID
	// Brief is the author's text, and BriefName what errors call it. Nil starts from the template.
	Brief     []byte
	BriefName string
	// Values fill the fields that the text leaves unset, as do the slug and the target.
	Values []intake.Value
	// Files are further records, such as lineage.json.
	Files record.Files
}

// Bundle returns the first records of the loop, and its brief.
func (r Request) Bundle(target string) (record.Files, *record.Brief, error) {
	text := r.Brief
	if text == nil {
		text = render.BriefTemplate(r.ID.Short())
	}
	text, err := intake.Fill(text, append(slices.Clone(r.Values),
		intake.Value{Field: record.FieldSlug, Text: r.ID.Branch()}, intake.Value{Field: record.FieldTarget, Text: target})...)
	if err != nil {
		return nil, nil, fault.Usagef("cannot read %s: %w", r.BriefName, err)
	}
	files, brief, err := BriefFiles(r.BriefName, text)
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(files, r.Files)
	return files, brief, files.Put(record.FileGraphState, &record.GraphState{Loop: r.ID, Graph: record.PRLoop, Started: record.Now()})
}

// IssueID is the name that work on an issue gets when nobody gives it one.
func IssueID(number int) record.LoopID { return record.LoopID(fmt.Sprintf("issue-%d", number)) }

// FromIssue links a new loop to an issue. With no brief of its own, it gets one
// that quotes the issue. Anyone can file an issue, so of its fields only those
// that describe the work are taken: never a command or a target.
func (r *Request) FromIssue(issue *forge.Issue) {
	r.Values = append(r.Values, intake.Value{Field: record.FieldTicket, Text: fmt.Sprintf("#%d", issue.Number)})
	if r.Brief != nil {
		return
	}
	r.Brief = render.IssueBrief(issue.Title, issue.Body)
	// An issue that is no brief gives no fields, and a settled one is not planned.
	if brief, _ := intake.Brief([]byte(issue.Body), ""); issue.ClosedAt.IsZero() {
		for _, field := range verdict.DescribedFields() {
			r.Values = append(r.Values, intake.Value{Field: field, Text: brief.Get(field)})
		}
	}
}
