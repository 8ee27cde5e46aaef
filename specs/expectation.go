package specs

import "github.com/git-pdca/gh-pdca/internal/record"

// Expectation is expect.json: what a reader must say of an example loop.
type Expectation struct {
	State        record.State  `json:"state"`
	Node         record.NodeID `json:"node"`
	OpenFindings int           `json:"open_findings"`
	Change       record.Digest `json:"change"`
	Tree         record.Digest `json:"tree"`
}
