package present

import (
	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// versions are the texts of one file: without the change, as a person decided on it, and now.
type versions struct{ base, decided, today string }

// follow returns today's number of a comment's line, or of what replaced it, and whether it changed after
// the decision. A removed line counts as changed if it is back, or if what took its place has changed.
func (v versions) follow(c record.Comment) (line int, changed, found bool) {
	var place diff.Place
	if c.Side == record.Before {
		place, found = locate(c, v.base)
		place, _ = diff.NewTrail(v.base, v.decided).Follow(place)
	} else {
		place, found = locate(c, v.decided)
	}
	if !found {
		return 0, false, false
	}
	trail := diff.NewTrail(v.decided, v.today)
	place, changed = trail.Follow(place)
	return trail.Line(place), changed, true
}

// locate finds a comment's line in a text by its quote, since a rebase moves lines. Among equal
// lines it takes the one with the most of the same neighbours, and then the nearest.
func locate(c record.Comment, text string) (_ diff.Place, found bool) {
	lines := diff.Split(text)
	if c.Code+c.Above+c.Below == "" {
		return diff.Place{Start: c.Line - 1, End: c.Line}, c.Line <= len(lines)
	}
	distance := func(i int) int { return max(i+1-c.Line, c.Line-i-1) }
	best, bestScore := 0, -1
	for i, line := range lines {
		if record.QuotedLine(line) != c.Code {
			continue
		}
		var here record.Comment
		here.Quote(lines, i)
		score := 0
		if here.Above == c.Above {
			score++
		}
		if here.Below == c.Below {
			score++
		}
		if score > bestScore || score == bestScore && distance(i) < distance(best) {
			best, bestScore = i, score
		}
	}
	return diff.Place{Start: best, End: best + 1}, bestScore >= 0
}
