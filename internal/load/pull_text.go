package load

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// PullEnv is what an at_publish gate is told of the pull request.
func PullEnv(title, body string) []string {
	return []string{"PDCA_PR_TITLE=" + title, "PDCA_PR_BODY=" + body}
}

// PullEnv gives the loop's pull request, or the one that publish would open.
func (v *View) PullEnv() []string {
	if pull := v.Loop.Pull; pull != nil {
		return PullEnv(pull.Title, pull.Body)
	}
	return PullEnv(render.PullTitle(v.Snapshot.Brief), v.PullBody(""))
}

// PullBody returns a description with our part of it brought up to date.
func (v *View) PullBody(existing string) string {
	s, ticket := v.Snapshot, ""
	if repo, number := intake.Ticket(s.Brief.Get(record.FieldTicket)); number > 0 {
		// One of a work item's loops does not settle its ticket.
		verb := "Closes"
		if s.ID != s.ID.Item().PRLoop() || s.Brief.Get(record.FieldWorkItem) != "" {
			verb = "Part of"
		}
		ticket = fmt.Sprintf("%s %s#%d", verb, repo, number)
	}
	return render.PullBody(existing, s.Brief, s.Dir(), ticket)
}
