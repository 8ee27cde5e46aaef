package drive

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// recordTrailer marks a commit that holds only a loop's records.
func recordTrailer(id record.LoopID) string { return "Pdca-Loop: " + string(id) }

// maxSubject is the length that commit linters allow by default.
const maxSubject = 72

// Message is the message of a commit that holds only a loop's records.
func Message(p *load.Project, id record.LoopID, what string) string {
	subject := fmt.Sprintf("pdca(%s): %s", id.Short(), what)
	if commits := p.Config.Commits; commits.Prefix != "" {
		subject = commits.Subject(what) + " (" + id.Short() + ")"
		if len(subject) > maxSubject {
			subject = commits.Subject(shortSubject)
		}
	}
	return subject + "\n\n" + recordTrailer(id) + "\n"
}

// shortSubject follows the prefix where the whole subject would be too long.
const shortSubject = "update pdca records"

// IsRecordCommit reports whether a commit has the message of one that holds only a loop's records.
// One whose subject a person has rewritten is theirs.
func IsRecordCommit(c gitstate.Commit, id record.LoopID) bool {
	return c.HasTrailer(recordTrailer(id)) && isRecordSubject(c.Subject(), id)
}

// isRecordSubject knows Message's subjects under any prefix, since the policy may have changed.
func isRecordSubject(subject string, id record.LoopID) bool {
	return strings.HasPrefix(subject, "pdca("+id.Short()+"): ") ||
		strings.HasSuffix(subject, " ("+id.Short()+")") || strings.HasSuffix(subject, " "+shortSubject)
}
