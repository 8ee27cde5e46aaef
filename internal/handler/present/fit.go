package present

import (
	"cmp"
	"encoding/json"
	"math"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// fit drops the hunks of the files for which a sheet has no room. Files are served in their reading
// order, and those that changed since the last decision before the whole change.
func fit(s *sheet.Sheet, opts Options) {
	lineRoom, byteRoom := cmp.Or(opts.MaxLines, math.MaxInt), cmp.Or(opts.MaxBytes, math.MaxInt)
	serve := func(files []sheet.File) {
		for i, f := range files {
			lines, bytes := 0, 0
			for _, h := range f.Hunks {
				lines += len(h.Lines)
			}
			if lines == 0 {
				continue
			}
			if opts.MaxBytes != 0 && lines <= lineRoom {
				encoded, _ := json.Marshal(f.Hunks) // Strings and numbers cannot fail.
				bytes = len(encoded)
			}
			if lines > lineRoom || bytes > byteRoom {
				files[i].Hunks, files[i].Omitted = nil, diff.TooLarge
				continue
			}
			lineRoom, byteRoom = lineRoom-lines, byteRoom-bytes
		}
	}
	if s.Earlier != nil {
		serve(s.Earlier.Since)
	}
	serve(s.Files)
}
