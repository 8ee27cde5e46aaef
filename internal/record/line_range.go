package record

// MaxUncovered is how many ranges of uncovered lines one row holds.
const MaxUncovered = 1000

// LineRange is some lines of one of the head's files, counted from 1.
type LineRange struct {
	Path  string `json:"path"`
	First int    `json:"first"`
	Last  int    `json:"last"`
}
