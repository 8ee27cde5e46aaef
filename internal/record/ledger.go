package record

import (
	"fmt"
	"path"
	"strconv"
	"strings"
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
	return fmt.Sprintf("%s/%s/%d/%d", DirPulls, strings.ToLower(strings.Replace(repo, "/", "__", 1)), number/1000,
		number)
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
	number, _ := strconv.ParseInt(parts[0], 10, 32) // A bad number gives 0, which the comparison below refuses.
	name := ReportKey{
		Number:   int(number),
		Reporter: Reporter(parts[1]),
		Event:    ReportEvent(parts[2]),
		Content:  parts[3],
	}
	return name, name.String() == s
}
