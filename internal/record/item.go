package record

import (
	"path"
	"slices"
	"strings"
)

// Surface says where a work item's documents are discussed.
type Surface string

// The surfaces.
const (
	OnPullRequest Surface = "pr"
	OnTicket      Surface = "ticket"
)

// LoopStanding is how far one of a work item's PR loops has come.
type LoopStanding string

// The standings. Only a person's release ends the wait for an abandoned loop.
const (
	LoopOpen     LoopStanding = "open"
	LoopAccepted LoopStanding = "accepted"
	LoopMerged   LoopStanding = "merged"
	// LoopForced was merged without being accepted.
	LoopForced    LoopStanding = "forced"
	LoopAbandoned LoopStanding = "abandoned"
	LoopReleased  LoopStanding = "released"
)

// InnerLoop is a PR loop as its work item sees it. It is derived, never stored.
type InnerLoop struct {
	ID       LoopID       `json:"id"`
	Standing LoopStanding `json:"standing"`
	// Repo and PR are set when they are known.
	Repo   string `json:"repo,omitempty"`
	PR     int    `json:"pr,omitempty"`
	Change Digest `json:"change,omitempty"`
	// Head is a commit that holds the change. It is empty once the target has it.
	Head ObjectID `json:"head,omitempty"`
	// Reason says why the loop is open, forced, abandoned or released.
	Reason string `json:"reason,omitempty"`
}

// Dropped reports whether the loop's change is no part of the work item.
func (l InnerLoop) Dropped() bool { return l.Standing == LoopAbandoned || l.Standing == LoopReleased }

// IsItemFile reports whether name, relative to a work item's directory, is a
// document or a piece of evidence. These can be merged with no accept, so they
// are only kinds of file that no build or test runner picks up.
func IsItemFile(name string) bool {
	inert := []string{".md", ".txt", ".log", ".csv", ".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf", ".mp4", ".webm"}
	return DocumentNamed(name) != nil || name == FileExecutionLog ||
		strings.HasPrefix(name, DirEvidence+"/") && slices.Contains(inert, strings.ToLower(path.Ext(name)))
}
