package output

import (
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Commit is a first-parent commit of the target, and what answers for it.
type Commit struct {
	Commit   record.ObjectID  `json:"commit"`
	Standing verdict.Standing `json:"standing"`
	// Loop is empty for a commit that belongs to none. By lists who accepted it.
	Loop record.LoopID `json:"loop"`
	By   []string      `json:"by"`
	// WaivedReviews lists the reviews that it was accepted without.
	WaivedReviews []record.ReviewWaiver `json:"waived_reviews,omitempty"`
	// Reason says why it is exempt, forced or uncovered.
	Reason string `json:"reason,omitempty"`
	// Reverts is the loop that it undoes.
	Reverts record.LoopID `json:"reverts,omitempty"`
	// Subject is the first line of an uncovered commit's message.
	Subject string `json:"subject,omitempty"`
}
