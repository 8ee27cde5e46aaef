package sheet

import "github.com/git-pdca/gh-pdca/internal/record"

// Answer is what a person made of a sheet. It is unsigned, and decides nothing until the terminal signs it.
type Answer struct {
	// Content is that of the sheet that was shown.
	Content record.Seal `json:"content"`
	// Token is empty if they will decide later.
	Token    record.Token     `json:"decision,omitempty"`
	Reason   string           `json:"reason,omitempty"`
	Comments []record.Comment `json:"comments,omitempty"`
	Clears   []Clearance      `json:"clears,omitempty"`
}

// Clearance settles a finding, or waives a red gate.
type Clearance struct {
	// ID names the finding or the gate, as `clear` takes it.
	ID     string `json:"id"`
	Reason string `json:"reason"`
}
