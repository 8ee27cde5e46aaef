package present

import (
	"cmp"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// marks returns what stands in the margin of each file, by its path and from the top down.
func marks(files []diff.File, findings []record.Finding, rows []record.GateResult) map[string][]sheet.Mark {
	byPath := make(map[string]diff.File, len(files))
	for _, f := range files {
		byPath[f.Path] = f
	}
	all := map[string][]sheet.Mark{}
	// gaps has the findings that only say that lines are uncovered. The mark says that already.
	gaps := map[record.FindingID]bool{}
	for _, row := range rows {
		for _, r := range row.Uncovered {
			mark := sheet.Mark{Kind: sheet.Uncovered, First: r.First, Last: r.Last}
			for _, f := range row.Findings {
				if f.Kind == record.Standing && f.Location == (record.Location{Path: r.Path, Line: r.First}) {
					mark.Finding = f.Raise(row.ID).ID
					gaps[mark.Finding] = true
				}
			}
			all[r.Path] = append(all[r.Path], mark)
		}
		if config.Builtin(row.Builtin) != config.UntestedHunks {
			continue
		}
		for _, f := range row.Findings {
			mark := sheet.Mark{Kind: sheet.Untested, Finding: f.Raise(row.ID).ID}
			mark.First, mark.Last = addedAround(byPath[f.Path], f.Line)
			all[f.Path] = append(all[f.Path], mark)
		}
	}
	for _, f := range findings {
		// A finding about a whole file names it only as its evidence.
		file := cmp.Or(f.Path, f.Evidence)
		if _, changed := byPath[file]; changed && !gaps[f.ID] {
			all[file] = append(all[file], sheet.Mark{Kind: sheet.Finding, First: f.Line, Last: f.Line, Finding: f.ID})
		}
	}
	for _, marks := range all {
		slices.SortStableFunc(marks, func(a, b sheet.Mark) int { return cmp.Compare(a.First, b.First) })
	}
	return all
}

// addedAround returns the run of added lines that a line is in, or else that line alone.
func addedAround(f diff.File, line int) (first, last int) {
	added := map[int]bool{}
	for _, h := range f.Hunks {
		for _, l := range h.Lines {
			added[l.New] = l.Op == diff.Add
		}
	}
	first, last = line, line
	for added[line] && added[first-1] {
		first--
	}
	for added[line] && added[last+1] {
		last++
	}
	return first, last
}
