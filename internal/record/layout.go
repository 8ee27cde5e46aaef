package record

import (
	"fmt"
	"path"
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

// decisionTagLength is how much of a decision's hash is in its file's name.
const decisionTagLength = 8

// DecisionFile is the name that format 1 gave the nth decision of a loop, counted from 1.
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
	return slices.Contains(loopFiles, name) || slices.Contains(briefFiles, name) || IsAttemptFile(name) ||
		decisionNumber(name) > 0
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
	if err != nil {
		return 0, rest, false
	}
	return n, rest, n > 0 && dir == IterationDir(n)
}

// reviewRole reverses ReviewFile. It is "" for any other name.
func reviewRole(name string) Role {
	role := jsonIn(DirReviews, name)
	if !IsName(role) {
		return ""
	}
	return Role(role)
}

// withTag puts the start of a decision's hash into its name, so that two which are made at once never share a file.
func withTag(name string, hash Digest) string {
	return strings.TrimSuffix(name, ".json") + "-" + string(hash[:decisionTagLength]) + ".json"
}

// withoutTag reverses withTag, and returns any other name as it is.
func withoutTag(name string) string {
	stem, isJSON := strings.CutSuffix(name, ".json")
	dash := len(stem) - decisionTagLength - 1
	if !isJSON || dash < 0 || stem[dash] != '-' || strings.Trim(stem[dash+1:], "0123456789abcdef") != "" {
		return name
	}
	return stem[:dash] + ".json"
}

// decisionNumber returns the number in the name of a decision's file, or 0.
func decisionNumber(name string) int {
	name = withoutTag(name)
	number, kind, _ := strings.Cut(jsonIn(DirDecisions, name), "-")
	if !slices.Contains(decisionKinds, DecisionKind(kind)) {
		return 0
	}
	n, err := strconv.Atoi(number)
	if err != nil {
		return 0
	}
	// Only the exact spelling counts, so "1-skip.json" is no record.
	if name != DecisionFile(n, DecisionKind(kind)) {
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

// IsAnyRecord reports whether file is where some loop, started or not, keeps a record.
func IsAnyRecord(root, file string) bool {
	for dir := path.Dir(file); strings.HasPrefix(dir, root+"/"); dir = path.Dir(dir) {
		if IsRecordFile(file[len(dir)+1:]) {
			if _, ok := LoopAt(root, dir+"/"+FileGraphState); ok {
				return true
			}
		}
	}
	return false
}
