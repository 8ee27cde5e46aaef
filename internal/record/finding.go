package record

import "errors"

// FindingKind says who can settle a finding.
type FindingKind string

// The kinds of finding.
const (
	// Impl is a fault that a rebuild can fix.
	Impl FindingKind = "impl"
	// Human needs a person's judgment.
	Human FindingKind = "human"
	// Standing is the question that accepting itself answers. It never blocks.
	Standing FindingKind = "standing"
)

// FindingID names a finding. It stays the same for as long as the finding does.
type FindingID string

// Source says what raised a finding: "gate:<id>", "review:<role>" or "policy:<name>".
type Source string

// Finding is something that a person must see before accepting.
type Finding struct {
	ID     FindingID   `json:"id"`
	Kind   FindingKind `json:"kind"`
	Source Source      `json:"source"`
	Text   string      `json:"text"`
	// Evidence points at the proof, as "path", "path:line" or a record's name.
	Evidence string `json:"evidence"`
	Location
	// AboutPlan marks a finding on the brief, whose clearance outlasts a rebuild.
	AboutPlan bool `json:"about_plan,omitempty"`
	Open      bool `json:"open"`
	// Cleared says who settled the finding and why.
	Cleared *Note `json:"cleared,omitempty"`
}

// NewFinding returns an open finding. The key tells it from the source's other
// findings and must not hold anything that varies between runs.
func NewFinding(source Source, key string, kind FindingKind, text, evidence string) Finding {
	id := "f-" + NewFields("finding").Add(string(source), key).Digest()[:8]
	return Finding{ID: FindingID(id), Kind: kind, Source: source, Text: text, Evidence: evidence, Open: true}
}

// Blocks reports whether the finding forbids an accept.
func (f Finding) Blocks() bool { return f.Open && f.Kind != Standing }

func validateFindings(findings []Finding) error {
	for _, f := range findings {
		if !IsName(string(f.ID)) {
			return errors.New("a finding has no valid id")
		}
		if err := oneOf("a finding's kind", f.Kind, Impl, Human, Standing); err != nil {
			return err
		}
	}
	return nil
}

// DeferredFindings keeps the human findings of automatically rebuilt attempts
// until a person clears them.
type DeferredFindings struct {
	Header
	Findings []Finding `json:"findings,omitempty"`
}

// Validate implements Record.
func (d *DeferredFindings) Validate() error { return validateFindings(d.Findings) }
