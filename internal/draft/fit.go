package draft

import (
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// fit carries a kept answer over to a sheet, whose content may be newer.
func fit(kept sheet.Answer, shown *sheet.Sheet) sheet.Answer {
	fitted := sheet.Answer{Content: shown.Content, Reason: kept.Reason}
	for _, c := range kept.Clears {
		if shown.NeedsClearing(c.ID) {
			fitted.Clears = append(fitted.Clears, c)
		}
	}
	if kept.Content == shown.Content {
		fitted.Comments = kept.Comments
		return fitted
	}
	for _, c := range kept.Comments {
		at := slices.IndexFunc(shown.Files, func(f sheet.File) bool { return f.Path == c.Path || f.OldPath == c.Path })
		if at < 0 {
			// A comment needs a file of the change to stand on, so its words go on in the reason.
			fitted.Reason = strings.TrimSpace(fitted.Reason + "\n" + c.Where() + ": " + c.Text)
			continue
		}
		fitted.Comments = append(fitted.Comments, follow(c, shown.Files[at].File))
	}
	return fitted
}

// follow moves a comment to the nearest line that still reads the same. With none, it is about the whole file.
func follow(c record.Comment, file diff.File) record.Comment {
	was, nearest := c.Line, 0
	distance := func(n int) int { return max(n-was, was-n) }
	for _, hunk := range file.Hunks {
		for _, line := range hunk.Lines {
			n := line.New
			if c.Side == record.Before {
				n = line.Old
			}
			if was != 0 && n != 0 && diff.Text(line.Spans) == c.Code &&
				(nearest == 0 || distance(n) < distance(nearest)) {
				nearest = n
			}
		}
	}
	if was != 0 && nearest == 0 {
		if code := strings.TrimSpace(c.Code); code != "" {
			c.Text += "\n(On a line that has changed since: " + code + ")"
		}
		c.Side, c.Code = record.After, ""
	}
	c.Path, c.Line = file.Path, nearest
	return c
}
