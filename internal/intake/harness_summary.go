package intake

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// summary takes findings and the decision from the stored text, since today's
// files no longer give what the person saw.
func (im *importer) summary(
	file string, checks map[string]record.GateResult, reviews []*record.Review,
) *record.Summary {
	lines := strings.Split(im.text(file), "\n")
	rows, rowHeadings := oldSection(lines, "6. "+needsHuman)
	signoff, signoffHeadings := oldSection(lines, "9. Check sign-off")
	if rowHeadings == 0 {
		rows = lines
	}
	if rowHeadings > 1 || signoffHeadings > 1 {
		im.out.Notes = append(
			im.out.Notes,
			file+" repeats the heading of section 6 or 9; the last was read, where pdca-harness may have read the first",
		)
	}
	note, token := oldSignoff(signoff)
	s := &record.Summary{}
	if token != "" {
		s.Outcome = &record.Outcome{Token: token, Note: note}
	}
	raisedBy := map[string]*record.Review{}
	for _, review := range reviews {
		for _, remark := range review.Findings {
			raisedBy[lead(remark.Text)] = review
		}
	}
	for _, row := range rows {
		row = strings.TrimSpace(row)
		open := strings.HasPrefix(row, "- [ ]")
		if !open && !strings.HasPrefix(row, "- [x]") && !strings.HasPrefix(row, "- [X]") {
			continue
		}
		text, reason, _ := strings.Cut(row[len("- [ ]"):], "**Cleared at sign-off:**")
		text = strings.TrimSpace(text)
		source, kind, gate := classify(text, checks, raisedBy[lead(text)])
		f := record.NewFinding(source, strconv.Itoa(len(s.Findings))+text, kind, text, record.FileSummaryText)
		f.AboutPlan = source == reviewSource(record.PlanReviewer)
		f.Open = open
		if !open {
			f.Cleared = &record.Note{By: note.By, At: note.At, Reason: strings.TrimSpace(reason)}
			if gate.Result == record.Fail {
				s.Waivers = append(s.Waivers, record.Waiver{Gate: gate.ID, Note: *f.Cleared})
			}
		}
		s.Findings = append(s.Findings, f)
	}
	return s
}

// oldSection returns the lines of a summary's section, and how many times its
// heading occurs. Reviews were pasted in above it unescaped and may quote that
// heading, so the last one counts. They may also leave a fence open, which is
// why a summary is read line by line and not as Markdown.
func oldSection(lines []string, heading string) (section []string, times int) {
	inside := false
	for _, line := range lines {
		title, isHeading := strings.CutPrefix(line, "## ")
		if !isHeading {
			if inside {
				section = append(section, line)
			}
			continue
		}
		rest, found := strings.CutPrefix(title, heading)
		inside = found && (rest == "" || rest[0] == ' ' || rest[0] == '\t')
		if inside {
			section = nil
			times++
		}
	}
	return section, times
}

// lead is enough of a remark to know its row, which lost any wrapped lines.
func lead(text string) string { return text[:min(len(text), 40)] }

// oldSignoff reads section 9 of a summary. The token is empty if nobody had decided.
func oldSignoff(section []string) (note record.Note, token record.Token) {
	field := func(label string) string {
		for _, line := range section {
			if value, ok := strings.CutPrefix(line, "- "+label+":"); ok {
				return strings.TrimSpace(value)
			}
		}
		return ""
	}
	note.By, note.Reason = field("By / date"), field("Iteration delta (if iterating)")
	if i := strings.LastIndex(note.By, "/"); i >= 0 {
		if day, err := time.Parse(time.DateOnly, strings.TrimSpace(note.By[i+1:])); err == nil {
			note.By, note.At = strings.TrimSpace(note.By[:i]), day
		}
	}
	return note, map[string]record.Token{
		"merged-wider": record.TokenAccept, "accepted": record.TokenAccept, "iterated-to-Do": record.TokenIterateDo,
		"iterated-to-Plan": record.TokenIteratePlan, "discontinued": record.TokenDiscontinue,
	}[field("Outcome")]
}

// classify works out what a summary's row does not say: who raised it, and its kind.
func classify(
	text string, checks map[string]record.GateResult, review *record.Review,
) (record.Source, record.FindingKind, record.GateResult) {
	for _, said := range []string{" FAILED (gating)", " unverifiable", " flaked at Check"} {
		check, _, found := strings.Cut(text, said)
		if gate, ran := checks[check]; found && ran {
			if gate.Result == record.Fail && hasGate(gate.Tier) {
				return record.Source("gate:" + gate.ID), record.Impl, gate
			}
			return record.Source("gate:" + gate.ID), record.Human, gate
		}
	}
	source, kind := reviewSource(record.Reviewer), record.Human
	switch element := elementOf(text); {
	case review != nil:
		i := slices.IndexFunc(review.Findings, func(r record.Remark) bool { return lead(r.Text) == lead(text) })
		source, kind = reviewSource(review.Role), review.Findings[i].Kind
	case element == record.Validation:
		kind = record.Standing
	case hasGate(element):
		kind = record.Impl
	case strings.HasPrefix(text, "size backstop"):
		source = "policy:size-signal"
	case strings.HasPrefix(text, "Confirm the close disposition"):
		source, kind = "policy:no-change", record.Standing
	case element == "" && strings.Contains(strings.ToLower(lead(text)), "external dependency"):
		source = "policy:dependency"
	}
	return source, kind, record.GateResult{}
}

// candidates keeps the bullets that people wrote in section 10 of a summary.
func (im *importer) candidates(dir string, binding record.Binding) {
	lines, _ := oldSection(strings.Split(im.text(dir+record.FileSummaryText), "\n"), "10. Act candidates")
	review := &record.Review{
		Binding: binding,
		Role:    record.ActCandidates,
		Author:  record.Author{Runner: record.Command},
	}
	for _, bullet := range strings.Split("\n"+strings.Join(lines, "\n"), "\n- ")[1:] {
		text := strings.Join(strings.Fields(bullet), " ")
		if text != "" && !strings.HasPrefix(text, "(") && !strings.HasPrefix(text, "Plan advisory:") {
			review.Findings = append(review.Findings, record.Remark{Kind: record.Human, Text: text})
		}
	}
	if len(review.Findings) > 0 {
		im.put(dir+record.ReviewFile(review.Role), review)
	}
}
