package record

import (
	"errors"
	"strings"
	"time"
)

// ReportEvent says where a report's change stands.
type ReportEvent string

// The events.
const (
	EventOpen   ReportEvent = "open"
	EventMerged ReportEvent = "merged"
	// EventClosed is a pull request that was closed without a merge.
	EventClosed ReportEvent = "closed"
)

// Reporter says what wrote a report.
type Reporter string

// The reporters.
const (
	ByAction Reporter = "action"
	ByCLI    Reporter = "cli"
)

// Report is what one writer saw of a loop. It informs, and never grants a merge.
type Report struct {
	Header
	// Loop is the id in the ledger's repository.
	Loop     LoopID      `json:"loop"`
	Event    ReportEvent `json:"event"`
	Reporter Reporter    `json:"reporter"`
	At       time.Time   `json:"at"`

	// Repo is "<owner>/<repo>", where the change is. It is empty off GitHub.
	Repo   string   `json:"repo,omitempty"`
	PR     int      `json:"pr,omitempty"`
	URL    string   `json:"url,omitempty"`
	Branch string   `json:"branch,omitempty"`
	Head   ObjectID `json:"head"`
	Target string   `json:"target"`
	Binding
	// Replayed has the earlier changes that were found to replay to this one. No open loop's verdict reads it.
	Replayed []Digest `json:"replayed,omitempty"`

	// State, Node and Reason are the position; for a merge, the one just before it.
	State  State  `json:"state"`
	Node   NodeID `json:"node"`
	Reason string `json:"reason,omitempty"`
	// Accepted is set when a person had accepted this content and nothing held it.
	Accepted bool `json:"accepted"`
	// Attested are the decisions that the writer read from GitHub.
	Attested []*Decision `json:"attested,omitempty"`

	// Merge is set for EventMerged. Unless Accepted, the merge was a force.
	Merge *Merge `json:"merge,omitempty"`
}

// MergedLocally reports whether this is a hook's note of a merge in someone's
// clone. That names the person by e-mail address, which no GitHub login is.
func (r *Report) MergedLocally() bool {
	return r.Merge != nil && r.Reporter == ByCLI && (r.PR == 0 || strings.Contains(r.Merge.By, "@"))
}

// Merge says who merged a change. For a force, Reason says why.
type Merge struct {
	Note
	Commit ObjectID `json:"commit"`
	// NeverPassed lists the nodes that a force went past.
	NeverPassed []Unpassed `json:"never_passed,omitempty"`
}

// Unpassed is a node that did not pass, and why.
type Unpassed struct {
	Node   NodeID `json:"node"`
	Reason string `json:"reason"`
}

// Validate implements Record.
func (r *Report) Validate() error {
	_, err := ParseLoopID(string(r.Loop))
	errs := []error{
		err,
		oneOf("event", r.Event, EventOpen, EventMerged, EventClosed),
		oneOf("reporter", r.Reporter, ByAction, ByCLI),
		oneOf("state", r.State, States...),
	}
	if (r.Merge != nil) != (r.Event == EventMerged) {
		errs = append(errs, errors.New("only a merge, and every merge, says who merged"))
	}
	for _, d := range r.Attested {
		if d == nil {
			return errors.New("an attested decision is null")
		}
		errs = append(errs, d.Validate())
	}
	return errors.Join(errs...)
}
