package record

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The record files of a bundle, relative to its directory.
const (
	FileGraphState   = "graph-state.json"
	FileBrief        = "brief.json"
	FileBriefText    = "brief.md"
	FileAttempt      = "attempt.json"
	FileGates        = "check-gates.json"
	FileSummary      = "summary.json"
	FileSummaryText  = "SUMMARY.md"
	FileDeferred     = "deferred-findings.json"
	FileTelemetry    = "loop-telemetry.json"
	FilePublish      = "publish.json"
	FileLineage      = "lineage.json"
	FileCarryForward = "carry-forward.json"

	DirReviews   = "reviews"
	DirDecisions = "decisions"

	iterationPrefix = "iteration-v"
)

// The policy, read from the default branch.
const (
	FileConfig    = "pdca.toml"
	DirPolicy     = ".pdca"
	FileSigners   = ".pdca/signers"
	DirExtensions = "pdca_ext"
)

var (
	// attemptFiles are the records that an iteration archives, beside reviews.
	attemptFiles = []string{FileAttempt, FileGates, FileSummary, FileSummaryText}
	loopFiles    = []string{FileGraphState, FileDeferred, FileTelemetry, FilePublish, FileLineage, FileSizing}
	briefFiles   = []string{FileBrief, FileBriefText}
)

// ReviewFile names a role's review.
func ReviewFile(role Role) string { return DirReviews + "/" + string(role) + ".json" }

// DecisionFile names the nth decision of a loop, counted from 1.
func DecisionFile(n int, kind DecisionKind) string {
	return fmt.Sprintf("%s/%04d-%s.json", DirDecisions, n, kind)
}

// IterationDir names the archive of the nth rejected attempt, counted from 1.
func IterationDir(n int) string { return iterationPrefix + strconv.Itoa(n) }

// IsRecordFile reports whether name, relative to a loop's directory, is an
// exact name from the format. Digests leave out these files and no others.
func IsRecordFile(name string) bool {
	if _, rest, ok := CutIteration(name); ok {
		return rest == FileCarryForward || IsAttemptFile(rest) || slices.Contains(briefFiles, rest)
	}
	return slices.Contains(loopFiles, name) || slices.Contains(briefFiles, name) || IsAttemptFile(name) || decisionNumber(name) > 0
}

// IsAttemptFile reports whether name is a record about one attempt. These can
// be made again, and an iteration moves them into its archive.
func IsAttemptFile(name string) bool {
	return slices.Contains(attemptFiles, name) || reviewRole(name) != ""
}

// IsRecordDir reports whether dir, relative to a loop's directory, can hold record files.
func IsRecordDir(dir string) bool {
	if _, rest, ok := CutIteration(dir); ok {
		return rest == "" || rest == DirReviews
	}
	return dir == "" || dir == DirDecisions || dir == DirReviews
}

// CutIteration splits "iteration-v<N>/<rest>".
func CutIteration(name string) (n int, rest string, ok bool) {
	if !strings.HasPrefix(name, iterationPrefix) {
		return 0, "", false
	}
	dir, rest, _ := strings.Cut(name, "/")
	n, err := strconv.Atoi(strings.TrimPrefix(dir, iterationPrefix))
	return n, rest, err == nil && n > 0 && dir == IterationDir(n)
}

func reviewRole(name string) Role {
	role := jsonIn(DirReviews, name)
	if !IsName(role) {
		return ""
	}
	return Role(role)
}

// decisionNumber returns the place of a decision file in its chain, or 0.
func decisionNumber(name string) int {
	number, kind, _ := strings.Cut(jsonIn(DirDecisions, name), "-")
	if !slices.Contains(decisionKinds, DecisionKind(kind)) {
		return 0
	}
	n, err := strconv.Atoi(number)
	if err != nil || name != DecisionFile(n, DecisionKind(kind)) {
		return 0
	}
	return n
}

// jsonIn returns the middle of "<dir>/<middle>.json", or "".
func jsonIn(dir, name string) string {
	in, file, _ := strings.Cut(name, "/")
	if middle, ok := strings.CutSuffix(file, ".json"); ok && in == dir {
		return middle
	}
	return ""
}

// Scope tells the record files of one loop and its work item from the rest of a tree.
type Scope struct{ bundle, item string }

// ScopeOf returns the scope of a loop. The zero Scope holds no records.
func ScopeOf(root string, id LoopID) Scope {
	return Scope{bundle: id.Dir(root), item: id.Item().Dir(root)}
}

// IsRecord reports whether the entry at file is one of the scope's records.
// Only a regular, non-executable file can be.
func (s Scope) IsRecord(file string, mode Mode) bool {
	if mode != ModeFile || s.bundle == "" {
		return false
	}
	if name, ok := strings.CutPrefix(file, s.bundle+"/"); ok {
		return IsRecordFile(name)
	}
	name, ok := strings.CutPrefix(file, s.item+"/")
	return ok && IsRecordFile(name)
}

// Encloses reports whether records can lie anywhere below dir.
func (s Scope) Encloses(dir string) bool {
	if s.bundle == "" {
		return false
	}
	if within(s.bundle, dir) {
		return true
	}
	if name, ok := strings.CutPrefix(dir, s.bundle+"/"); ok {
		return IsRecordDir(name)
	}
	name, ok := strings.CutPrefix(dir, s.item+"/")
	return ok && IsRecordDir(name)
}

// OnlyWayDown returns the one name that leads to records from a directory above
// the work item's, given with its trailing slash. It is "" anywhere else.
func (s Scope) OnlyWayDown(prefix string) string {
	rest, above := strings.CutPrefix(s.item, prefix)
	if name, _, _ := strings.Cut(rest, "/"); above {
		return name
	}
	return ""
}

// within reports whether file is dir or lies below it.
func within(file, dir string) bool {
	return strings.HasPrefix(file, dir) && (len(file) == len(dir) || file[len(dir)] == '/')
}
