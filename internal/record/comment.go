package record

// Side says which version of a file a line number counts in.
type Side string

// The two sides of a change.
const (
	// After is the file as the change leaves it. It is the zero value.
	After Side = ""
	// Before is the file without the change, where a removed line is.
	Before Side = "before"
)

// Comment is what a person said about one line of a change, or about a whole file if it has no line.
type Comment struct {
	Location
	Side Side   `json:"side,omitempty"`
	Text string `json:"text"`
	// Code is the line as the person saw it.
	Code string `json:"code,omitempty"`
}
