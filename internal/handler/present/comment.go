package present

import (
	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// versions are the texts of one file: without the change, as a person decided on it, and now.
// One that this clone lacks is empty.
type versions struct{ base, decided, today string }

// follow returns today's number of a comment's line, or of what replaced it, and whether it changed after
// the decision. A removed line counts as changed if it is back, or if what took its place has changed.
func (v versions) follow(c record.Comment) (line int, changed, found bool) {
	commentedOn := v.decided
	if c.Side == record.Before {
		commentedOn = v.base
	}
	then := locate(c, commentedOn)
	if !then.sameLine || v.decided == "" {
		// Only the quote is left to go by. A line such as "}" is the same one only beside the same neighbours.
		now := locate(c, v.today)
		return now.index + 1, !now.sameLine, c.Side == record.After && now.neighbours > 0
	}
	place := diff.Place{Start: then.index, End: then.index + 1}
	if c.Side == record.Before {
		place, _ = diff.NewTrail(v.base, v.decided).Follow(place)
	}
	trail := diff.NewTrail(v.decided, v.today)
	place, changed = trail.Follow(place)
	return trail.Line(place), changed, true
}

// A match is a line of a text, and how much of a comment's quote fits there.
type match struct {
	index    int
	sameLine bool
	// neighbours counts the sides, above and below, on which the lines are as quoted.
	neighbours int
}

// score trusts a side's neighbours more than the line itself, which may have twins.
func (m match) score() int {
	if m.sameLine {
		return 2*m.neighbours + 1
	}
	return 2 * m.neighbours
}

// locate finds a comment's line in a text by its quote, since a rebase moves lines.
// Among equal matches it takes the nearest. A comment that quotes nothing has only its number.
func locate(c record.Comment, text string) (best match) {
	lines := diff.Split(text)
	if c.Code+c.Above+c.Below == "" {
		return match{index: c.Line - 1, sameLine: c.Line <= len(lines)}
	}
	distance := func(m match) int { return max(m.index+1-c.Line, c.Line-m.index-1) }
	for i := range lines {
		var here record.Comment
		here.Quote(lines, i)
		m := match{index: i, sameLine: here.Code == c.Code}
		if here.Above == c.Above {
			m.neighbours++
		}
		if here.Below == c.Below {
			m.neighbours++
		}
		if m.score() > best.score() || m.score() == best.score() && distance(m) < distance(best) {
			best = m
		}
	}
	return best
}
