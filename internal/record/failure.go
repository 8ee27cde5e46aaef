package record

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

// Failure tells one red result of a gate from another. A waiver names the one that its signer saw.
type Failure struct {
	Gate GateID `json:"gate"`
	// Content is the digest of what the gate ran on: its inputs, or else the tree.
	Content Digest `json:"content"`
	// Evidence digests the result with its line of evidence, and Output the end of the output too.
	Evidence Digest `json:"evidence"`
	Output   Digest `json:"output"`
}

func (f Failure) fields() []string {
	return []string{string(f.Gate), string(f.Content), string(f.Evidence), string(f.Output)}
}

// Failure describes a red row.
func (r GateResult) Failure() Failure {
	said := NewFields("failure").Add(string(r.Result), steady(r.Evidence))
	return Failure{
		Gate: r.ID, Content: cmp.Or(r.Inputs, r.Tree),
		Evidence: said.Digest(), Output: said.Add(steady(r.Tail)).Digest(),
	}
}

// varying matches what differs between two runs that fail alike. It is compiled on first use, to keep start-up short.
var varying = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`(\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d?:\d\d:\d\d(\.\d+)?`,    // A time of day.
		`\b(\d+[hm])*\d+(\.\d+)? ?(ns|µs|ms|s|secs?|seconds?)\b`, // A duration.
		`\b0x[0-9a-f]{6,}`, // An address in memory.
		`\B/([^\s/]+/)+`,   // The directories of an absolute path.
	}, "|"))
})

// steady returns a gate's output without what varies from run to run, or with the width of a column.
func steady(output string) string {
	return strings.Join(strings.Fields(varying().ReplaceAllString(output, "")), " ")
}
