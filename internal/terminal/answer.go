package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// Wording is how a decision is put to a person.
type Wording struct {
	// Ask offers it, and Done reports it.
	Ask, Done string
}

// Describe words a decision. The empty token stands for clearances with no decision.
func Describe(token record.Token) Wording {
	switch token {
	case record.TokenAccept:
		return Wording{"Accept exactly this content", "Accepted"}
	case record.TokenIterateDo:
		return Wording{"Send it back for another attempt", "Sent back for another attempt"}
	case record.TokenIteratePlan:
		return Wording{"Send it back for a new brief", "Sent back for a new brief"}
	case record.TokenDiscontinue:
		return Wording{"End the loop for good", "Discontinued"}
	}
	return Wording{"Sign your clearances, and decide later", "Cleared"}
}

// Typed lists what a person has typed into an answer, such as "2 comments, 1 clearance".
func Typed(a sheet.Answer) string {
	var all []string
	if len(a.Comments) > 0 {
		all = append(all, phrase.Count(len(a.Comments), "comment"))
	}
	if len(a.Clears) > 0 {
		all = append(all, phrase.Count(len(a.Clears), "clearance"))
	}
	if a.Reason != "" {
		all = append(all, "a reason")
	}
	return strings.Join(all, ", ")
}

// clearance returns the person's reason for clearing a finding or waiving a gate, or "".
func (p *page) clearance(id string) string {
	for _, c := range p.Answer.Clears {
		if c.ID == id {
			return c.Reason
		}
	}
	return ""
}

// setClearance clears a finding or waives a gate. An empty reason takes that back.
func (p *page) setClearance(id, reason string) error {
	p.Answer.Clears = slices.DeleteFunc(p.Answer.Clears, func(c sheet.Clearance) bool { return c.ID == id })
	if reason != "" {
		p.Answer.Clears = append(p.Answer.Clears, sheet.Clearance{ID: id, Reason: reason})
	}
	return p.Keep(p.Answer)
}

// setComment replaces the comment at an index, or adds one past the end. An empty text removes it.
func (p *page) setComment(index int, c record.Comment) error {
	var with []record.Comment
	if c.Text != "" {
		with = append(with, c)
	}
	p.Answer.Comments = slices.Replace(p.Answer.Comments, index, min(index+1, len(p.Answer.Comments)), with...)
	return p.Keep(p.Answer)
}

func (p *page) setReason(reason string) error {
	p.Answer.Reason = reason
	return p.Keep(p.Answer)
}

// commentAt returns the comment at a place of a file and its index, or else a new one and the index to add it at.
func (p *page) commentAt(path string, at place) (int, record.Comment) {
	for i, c := range p.Answer.Comments {
		if c.Path == path && (place{c.Side, c.Line}) == at {
			return i, c
		}
	}
	c := record.Comment{Location: record.Location{Path: path, Line: at.line}, Side: at.side}
	if f := p.file(path); f != nil && at.line != 0 {
		for _, each := range p.pieces(*f) {
			if p.placeOf(each.Line) == at {
				c.Code = diff.Text(each.Spans)
			}
		}
	}
	return len(p.Answer.Comments), c
}

// whyNoComment says why a file cannot take another comment, or returns "".
func (p *page) whyNoComment(path string) string {
	if !slices.ContainsFunc(p.Sheet.Files, func(f sheet.File) bool { return f.Path == path }) {
		return name(path) + " is not part of the change. Say it in your reason."
	}
	if len(p.Answer.Comments) >= record.MaxComments {
		return fmt.Sprintf("A decision holds %d comments at most. Say the rest in your reason.", record.MaxComments)
	}
	return ""
}

// firstOpen returns the first red gate or open finding that the person has not settled, or "".
func (p *page) firstOpen() string {
	var ids []string
	for _, g := range p.Sheet.Gates {
		ids = append(ids, string(g.ID))
	}
	for _, f := range p.Sheet.Findings {
		ids = append(ids, string(f.ID))
	}
	for _, id := range ids {
		if p.Sheet.NeedsClearing(id) && p.clearance(id) == "" {
			return id
		}
	}
	return ""
}

// whyNot says why a decision is not worth signing, or returns "". Whether
// the person's clearances are enough for an accept is for the verdict to say.
func (p *page) whyNot(token record.Token) string {
	accepts, explained := token == record.TokenAccept, p.Answer.Reason != ""
	switch {
	case token == "" && len(p.Answer.Clears) == 0:
		return "You have cleared nothing, so there is nothing to sign."
	case accepts && p.Sheet.Obstacle != "" && p.firstOpen() != "":
		return "Clear " + name(p.firstOpen()) + " first, or send the change back."
	case accepts && p.Sheet.Obstacle != "" && len(p.Answer.Clears) == 0:
		return "It cannot be accepted: " + name(p.Sheet.Obstacle)
	case token.Iterates() && !explained && len(p.Answer.Comments) == 0:
		return "Give a reason or a comment, which tells the next person why."
	case token == record.TokenDiscontinue && !explained:
		return "Give a reason, which tells the next person why."
	}
	return ""
}

// toSign returns the lines that say what a decision would put on record.
func (p *page) toSign(token record.Token) [][]part {
	lines := [][]part{{{Describe(token).Ask + "?", toneBold}, {"  " + p.Sheet.Loop.Short(), toneDim}}}
	say := func(t tone, text string) {
		lines = append(lines, []part{{"  " + strings.Join(paragraphs(text), " "), t}})
	}
	if token == record.TokenAccept && len(p.Sheet.Files) > 0 {
		say(tonePlain, size(p.Sheet.Files)+", for "+p.Sheet.Target)
	}
	if n := len(p.Answer.Comments); n > 0 && token == record.TokenAccept {
		say(toneWarn, "With "+phrase.Count(n, "comment")+", which no builder will act on")
	} else if n > 0 && token != "" {
		say(tonePlain, "With "+phrase.Count(n, "comment"))
	}
	if p.Answer.Reason != "" && token != "" {
		say(tonePlain, "Reason: "+p.Answer.Reason)
	}
	for _, c := range p.Answer.Clears {
		say(tonePlain, "Clears "+c.ID+": "+c.Reason)
	}
	return lines
}
