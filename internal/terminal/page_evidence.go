package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// evidence adds what is proven and what is not, the gates and the findings.
func (p *page) evidence() {
	s := p.Sheet
	if s.Obstacle != "" || len(s.Notes)+len(s.Proven)+len(s.Unproven)+len(s.Gates)+len(s.Findings) > 0 {
		p.blank()
	}
	settled := len(p.Answer.Clears) > 0 && p.firstOpen() == ""
	if s.Obstacle != "" && !settled {
		p.block(p.nextText(), label("In the way", toneBad), s.Obstacle, toneBad)
	}
	p.labelled(label("Note", toneWarn), s.Notes)
	p.labelled(label("Proven", toneGood), s.Proven)
	p.labelled(label("Not proven", toneWarn), s.Unproven)
	p.passedGates()
	for _, g := range s.Gates {
		if g.Result != record.Pass {
			p.gate(g)
		}
	}
	for _, f := range s.Findings {
		at := spot{kind: kindFinding, id: string(f.ID)}
		if !p.isBesideCode(f.ID) {
			p.finding(at, 2, f)
			continue
		}
		sign, _ := p.standing(f)
		summary := []part{spaces(2), sign, {name(f.Where()) + "  ", toneDim}, {text: paragraphs(f.Text)[0]}}
		p.rows = append(p.rows, row{spot: at, parts: clip(summary, p.width)})
	}
}

// passedGates adds the gates that passed: on one line if they fit, and else one below the other.
func (p *page) passedGates() {
	var each [][]part
	for _, g := range p.Sheet.Gates {
		if g.Result == record.Pass {
			each = append(each, []part{{"✓ ", toneGood}, {text: name(string(g.ID))}, ran(g), spaces(2)})
		}
	}
	lead, together := label("Gates", toneBold), slices.Concat(each...)
	if len(each) > 1 && p.width != unbounded && widthOf(lead)+widthOf(together...) <= p.width {
		each = [][]part{together}
	}
	for _, parts := range each {
		p.line(p.nextText(), lead, parts[:len(parts)-1]...)
		lead = label("", tonePlain)
	}
}

func label(text string, t tone) part { return part{fmt.Sprintf("%-12s", text), t} }

// labelled adds sentences, with a label before the first. Of several, each has a bullet.
func (p *page) labelled(lead part, sentences []string) {
	for _, text := range sentences {
		bulleted := lead
		if len(sentences) > 1 {
			bulleted.text = lead.text + "· "
		}
		p.block(p.nextText(), bulleted, text, tonePlain)
		lead.text = spaces(len(lead.text)).text
	}
}

// ran returns a gate's command, to follow its name.
func ran(g sheet.Gate) part {
	if g.Command == "" {
		return part{}
	}
	return part{" $ " + strings.Join(paragraphs(g.Command), " ⏎ "), toneDim}
}

// gate adds a gate that did not pass.
func (p *page) gate(g sheet.Gate) {
	at, reason := spot{kind: kindGate, id: string(g.ID)}, p.clearance(string(g.ID))
	sign, result := part{"  ? ", toneWarn}, ": "+string(g.Result)
	if g.Result.Red() {
		sign = part{"  ✗ ", toneBad}
	}
	if g.Advisory {
		result += " (advisory)"
	}
	title := "Gate " + name(string(g.ID))
	if role, ok := record.ReviewNamed(string(g.ID)); ok {
		title, result = "Review by "+name(string(role)), ": not done"
	}
	first := len(p.rows)
	p.line(at, sign, part{title, toneBold}, part{text: result + " "}, ran(g))
	// The waiver comes first, since the output can fill the screen.
	switch {
	case g.Waived != nil:
		p.block(at, spaces(4), "Waived by "+g.Waived.By+": "+g.Waived.Reason, toneWarn)
	case reason != "":
		p.block(at, spaces(4), "You waive it: "+reason, toneOwn)
	case p.Sheet.NeedsClearing(string(g.ID)):
		p.rows[first].stops = stopRemark
	}
	if g.Evidence != "" && !strings.Contains(g.Output, g.Evidence) {
		p.block(at, spaces(6), g.Evidence, toneDim)
	}
	if g.Output != "" {
		p.block(at, spaces(6), render.Terminal(g.Output), toneDim)
	}
}

// isBesideCode reports whether a finding is drawn in one of the files in view.
func (p *page) isBesideCode(id record.FindingID) bool {
	return slices.ContainsFunc(p.files(), func(f sheet.File) bool {
		return !p.isFolded(f) && slices.ContainsFunc(f.Marks, func(m sheet.Mark) bool { return m.Finding == id })
	})
}

// standing returns a finding's sign, and the words that say who has cleared it.
func (p *page) standing(f record.Finding) (sign, cleared part) {
	switch reason := p.clearance(string(f.ID)); {
	case reason != "":
		return part{"✓ ", toneOwn}, part{"You clear it: " + reason, toneOwn}
	case f.Cleared != nil:
		return part{"✓ ", toneDim}, part{fmt.Sprintf("Cleared by %s: %s", f.Cleared.By, f.Cleared.Reason), toneDim}
	case f.Blocks():
		return part{"! ", toneWarn}, part{}
	}
	return part{"· ", toneDim}, part{}
}

func (p *page) finding(at spot, indent int, f record.Finding) {
	sign, cleared := p.standing(f)
	sign.text = spaces(indent).text + sign.text
	if !f.Blocks() && cleared.text == "" {
		p.block(at, sign, f.Text, tonePlain)
		return
	}
	about := "  " + string(f.ID) + " from " + string(f.Source)
	if f.Path != "" && (at.path == "" || f.Line != at.new) {
		about += ", at " + f.Where()
	}
	p.stopAt(stopRemark, func() { p.line(at, sign, part{"Finding", sign.tone}, part{name(about), toneDim}) })
	p.block(at, spaces(indent+2), f.Text, tonePlain)
	if cleared.text != "" {
		p.block(at, spaces(indent+2), cleared.text, cleared.tone)
	}
}
