package record

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"
)

// The ledger. specs/ledger-format-v1.md is the contract.
const (
	// LedgerBranch holds the ledger.
	LedgerBranch = "pdca/ledger"
	// FileReport lies beside the bundle in a report's directory.
	FileReport = "report.json"
	// DirReports, DirMerged, DirPulls and DirJournals are the ledger's top directories.
	DirReports  = "reports"
	DirMerged   = "merged"
	DirPulls    = "pulls"
	DirJournals = "runstate"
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
	errs := []error{err, oneOf("event", r.Event, EventOpen, EventMerged, EventClosed), oneOf("reporter", r.Reporter, ByAction, ByCLI), oneOf("state", r.State, States...)}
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

// shard spreads work items over directories, so that none lists them all.
func shard(id LoopID) string { return string(NewFields("item").Add(string(id.Item())).Digest()[:2]) }

// ItemReportsDir holds a directory for each of a work item's loops.
func ItemReportsDir(item LoopID) string { return path.Join(DirReports, shard(item), string(item)) }

// MergedDir holds a copy of the report of a merge, so that all merges are listed quickly.
func MergedDir(id LoopID, name ReportKey) string {
	return path.Join(DirMerged, shard(id), id.Flat()+"@"+name.String())
}

// ReportsDir holds a directory for each of a loop's reports.
func ReportsDir(id LoopID) string { return ItemReportsDir(id.Item()) + "/" + id.Flat() }

// PullDir holds an empty file named for each loop that a pull request has had.
func PullDir(repo string, number int) string {
	return fmt.Sprintf("%s/%s/%d/%d", DirPulls, strings.ToLower(strings.Replace(repo, "/", "__", 1)), number/1000, number)
}

// JournalFile names a plan's journal.
func JournalFile(slug string) string { return DirJournals + "/" + slug + ".jsonl" }

// Flat is the id as one file name.
func (id LoopID) Flat() string { return strings.ReplaceAll(string(id), "/", "+") }

// ParseFlat reverses Flat.
func ParseFlat(name string) (LoopID, error) { return ParseLoopID(strings.ReplaceAll(name, "+", "/")) }

// ReportKey is the name of a report's directory.
type ReportKey struct {
	// Number is one more than the highest that the reporter saw for the loop.
	Number   int
	Reporter Reporter
	Event    ReportEvent
	// Content keeps apart the reports that were numbered alike.
	Content string
}

func (n ReportKey) String() string {
	return fmt.Sprintf("%06d-%s-%s-%s", n.Number, n.Reporter, n.Event, n.Content)
}

// ParseReportKey reverses ReportKey.String.
func ParseReportKey(s string) (ReportKey, bool) {
	parts := strings.Split(s, "-")
	if len(parts) != 4 {
		return ReportKey{}, false
	}
	number, _ := strconv.ParseInt(parts[0], 10, 32) // What is no number does not read back as s.
	name := ReportKey{Number: int(number), Reporter: Reporter(parts[1]), Event: ReportEvent(parts[2]), Content: parts[3]}
	return name, name.String() == s
}
