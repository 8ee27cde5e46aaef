package record

import (
	"errors"
	"slices"
)

// FileSizing holds the sizer's judgment of the brief.
const FileSizing = "sizing.json"

// Band says whether a brief fits one loop.
type Band string

// The bands.
const (
	BandOK        Band = "ok"
	BandWatch     Band = "watch"
	BandOversized Band = "oversized"
)

var bands = []Band{BandOK, BandWatch, BandOversized}

// Above reports whether b is the bigger band.
func (b Band) Above(other Band) bool { return slices.Index(bands, b) > slices.Index(bands, other) }

// Sizing is the sizer's judgment of one brief.
type Sizing struct {
	Header
	// Brief is the blob of the brief.md that was judged.
	Brief ObjectID `json:"brief"`
	Author
	Band    Band     `json:"band"`
	Reasons []string `json:"reasons,omitempty"`
}

// Validate implements Record.
func (s *Sizing) Validate() error { return errors.Join(s.validate(), oneOf("band", s.Band, bands...)) }
