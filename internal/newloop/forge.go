package newloop

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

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

// WorkItem returns the work item that a brief names, or otherwise if it names none.
func WorkItem(brief *record.Brief, otherwise record.LoopID) record.LoopID {
	if name := strings.Trim(brief.Get(record.FieldWorkItem), "`"); record.IsName(name) {
		return record.LoopID(name)
	}
	return otherwise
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
	r.Brief, r.FromForm = render.IssueBrief(issue.Title, issue.Body), true
	// An issue that is no brief gives no fields, and a settled one is not planned.
	brief, _ := intake.Brief([]byte(issue.Body), "")
	if issue.ClosedAt.IsZero() {
		for _, field := range verdict.DescribedFields() {
			// An answer that a field cannot hold is left to the quotation.
			value := intake.Value{Field: field, Text: brief.Get(field)}
			if _, err := intake.Fill(r.Brief, value); err == nil {
				r.Values = append(r.Values, value)
			}
		}
	}
}
