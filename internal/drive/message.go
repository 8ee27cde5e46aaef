package drive

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Trailer marks a commit that holds only a loop's records.
const Trailer = "Pdca-Loop: "

// RecordMessage is the message of a commit that holds only a loop's records.
func RecordMessage(id record.LoopID, what string) string {
	return fmt.Sprintf("pdca(%s): %s\n\n%s%s\n", id.Short(), what, Trailer, id)
}

// IsRecordCommit reports whether a commit has the message of one that holds only a loop's records.
func IsRecordCommit(c gitstate.Commit, id record.LoopID) bool {
	return strings.HasSuffix(c.Message, "\n"+Trailer+string(id)+"\n")
}
