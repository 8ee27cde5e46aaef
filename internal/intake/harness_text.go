package intake

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const needsHuman = string(record.VerdictNeedsHuman)

// HarnessBrief renames the bundles that an old brief waits for or avoids, such
// as PROJ-9, to their loops. A number reads as its loop already, and is kept.
func HarnessBrief(text []byte) []byte {
	b, err := Brief(text, "")
	if err != nil || len(text) == 0 {
		return text // Starting it says what is wrong.
	}
	var out []byte
	for _, part := range b.Parts {
		label, value, _ := strings.Cut(part.Text, ":")
		if slices.Contains([]record.Field{record.FieldDependsOn, record.FieldStacksOn, record.FieldConflictsWith}, part.Field) {
			ids, _ := appendIDs(nil, part.Value) // Brief has read them.
			for _, id := range ids {
				if name := id.Short(); record.IsName(name) && !strings.HasPrefix(name, harnessItem) {
					word := regexp.MustCompile(`(^|[^\w-])` + regexp.QuoteMeta(name) + `($|[^\w-])`)
					value = word.ReplaceAllString(value, "${1}"+HarnessID(name).Short()+"${2}")
					part.Text = label + ":" + value
				}
			}
		}
		out = append(out, part.Text...)
	}
	return out
}

// brief reads an attempt's brief, with the bundles that it names as the loops that they become.
func (im *importer) brief(dir string, blob record.ObjectID) (*record.Brief, error) {
	text := im.Files[dir+record.FileBriefText]
	b, err := Brief(text, blob)
	if err != nil {
		return nil, err
	}
	if renamed, err := Brief(HarnessBrief(text), blob); err == nil {
		b.DependsOn, b.StacksOn, b.ConflictsWith = renamed.DependsOn, renamed.StacksOn, renamed.ConflictsWith
	}
	if im.wasSplit(dir) {
		b.NoChange = record.NoChangeSplit
	}
	return b, nil
}

func (im *importer) wasSplit(dir string) bool {
	return strings.TrimSpace(im.text(dir+oldClose)) == record.NoChangeSplit
}

// candidates keeps the bullets that people wrote in section 10 of a summary.
func (im *importer) candidates(dir string, binding record.Binding) {
	lines, _ := oldSection(strings.Split(im.text(dir+record.FileSummaryText), "\n"), "10. Act candidates")
	review := &record.Review{Binding: binding, Role: record.ActCandidates, Author: record.Author{Runner: record.Command}}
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

// oldSection returns the lines of a summary's section. Reviews were pasted in
// above it unescaped and may quote its heading, so the last one counts.
func oldSection(lines []string, heading string) (section []string, times int) {
	inside := false
	for _, line := range lines {
		if title, ok := strings.CutPrefix(line, "## "); ok {
			rest, found := strings.CutPrefix(title, heading)
			if inside = found && (rest == "" || rest[0] == ' ' || rest[0] == '\t'); inside {
				section, times = nil, times+1
			}
		} else if inside {
			section = append(section, line)
		}
	}
	return section, times
}

// summary takes findings and the decision from the stored text, since today's
// files no longer give what the person saw.
func (im *importer) summary(file string, checks map[string]record.GateResult, reviews []*record.Review) *record.Summary {
	lines := strings.Split(im.text(file), "\n")
	rows, rowHeadings := oldSection(lines, "6. "+needsHuman)
	signoff, signoffHeadings := oldSection(lines, "9. Check sign-off")
	if rowHeadings == 0 {
		rows = lines
	}
	if rowHeadings > 1 || signoffHeadings > 1 {
		im.out.Notes = append(im.out.Notes, file+" repeats the heading of section 6 or 9; the last was read, where pdca-harness may have read the first")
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
		if f.Open = open; !open {
			f.Cleared = &record.Note{By: note.By, At: note.At, Reason: strings.TrimSpace(reason)}
			if gate.Result == record.Fail {
				s.Waivers = append(s.Waivers, record.Waiver{Gate: gate.ID, Note: *f.Cleared})
			}
		}
		s.Findings = append(s.Findings, f)
	}
	return s
}

// lead is enough of a remark to know its row, which lost any wrapped lines.
func lead(text string) string { return text[:min(len(text), 40)] }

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

func reviewSource(role record.Role) record.Source { return record.Source("review:" + role) }

// classify works out what a summary's row does not say: who raised it, and its kind.
func classify(text string, checks map[string]record.GateResult, review *record.Review) (record.Source, record.FindingKind, record.GateResult) {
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

// hasGate reports whether the old tool held that a rebuild can mend an element.
func hasGate(e record.Element) bool {
	return slices.Contains([]record.Element{"C2", "C4", "T1", "T2", "T3", "T4"}, e)
}

// elementOf reads the element that a label such as "C4 Verification" begins with.
func elementOf(label string) record.Element {
	label = strings.TrimLeft(label, "*_` ")
	if end := strings.IndexFunc(label, notAlnum); end >= 0 {
		label = label[:end]
	}
	if label == "Validation" {
		return record.Validation
	}
	if slices.Contains(record.Elements, record.Element(label)) {
		return record.Element(label)
	}
	return ""
}

// reviews converts an attempt's review, advisories and plan advisories.
func (im *importer) reviews(dir string, binding record.Binding) []*record.Review {
	byRole := map[record.Role]*record.Review{}
	for _, file := range slices.Sorted(maps.Keys(im.Files)) {
		if !matches(file, dir+oldReview, dir+oldAdvisory, dir+oldPlanNote) {
			continue
		}
		verdicts, remarks := oldVerdicts(im.text(file))
		role := record.Role(record.AsName(strings.TrimSuffix(strings.TrimPrefix(file, dir+"check-advisory-"), ".md")))
		switch {
		case file == dir+oldReview && len(verdicts) == len(record.Elements):
			role = record.Reviewer
		case file == dir+oldReview:
			// It is not a whole review, and no verdict is made up for it.
			role = "partial-review"
		case matches(file, dir+oldPlanNote):
			role = record.PlanReviewer
		case role == record.Reviewer || role == record.ActCandidates || role == "":
			role = "advisory"
		}
		review := cmp.Or(byRole[role], &record.Review{Binding: binding, Role: role, Author: record.Author{Runner: record.Command}})
		if role == record.Reviewer {
			review.Verdicts, verdicts = verdicts, nil
		}
		for _, row := range verdicts {
			if row.Verdict == record.VerdictFail || row.Verdict == record.VerdictNeedsHuman {
				remarks = append(remarks, record.Remark{Kind: record.Human, Text: row.Element.Label() + " " + string(row.Verdict) + ": " + row.Basis})
			}
		}
		// What stood in for a review that never ran has no verdict, and is left to the summary.
		if review.Findings = append(review.Findings, remarks...); file != dir+oldReview || len(review.Verdicts)+len(verdicts) > 0 {
			byRole[role] = review
		}
	}
	var reviews []*record.Review
	for _, role := range slices.Sorted(maps.Keys(byRole)) {
		im.put(dir+record.ReviewFile(role), byRole[role])
		reviews = append(reviews, byRole[role])
	}
	return reviews
}

// oldVerdicts reads a review's table, the first row for each element, and its NEEDS-HUMAN bullets.
func oldVerdicts(text string) (verdicts []record.VerdictRow, remarks []record.Remark) {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if rest, ok := strings.CutPrefix(line, "- "+needsHuman); ok {
			parts := []string{strings.TrimLeft(rest, " —:-")}
			for ; i+1 < len(lines) && strings.HasPrefix(lines[i+1], " ") && !strings.Contains(lines[i+1], "- "+needsHuman); i++ {
				parts = append(parts, strings.TrimSpace(lines[i+1]))
			}
			rest, impl := strings.CutPrefix(strings.Join(parts, " "), "[impl]")
			remark := record.Remark{Kind: record.Human, Text: strings.Trim(strings.TrimPrefix(rest, "[human]"), " —:-")}
			if impl || hasGate(elementOf(rest)) {
				remark.Kind = record.Impl
			}
			if strings.TrimSpace(remark.Text) != "" {
				remarks = append(remarks, remark)
			}
			continue
		}
		cells := strings.SplitN(strings.TrimSuffix(line, "|"), "|", 4)
		if len(cells) < 4 || cells[0] != "" {
			continue
		}
		row := record.VerdictRow{Element: elementOf(cells[1]), Basis: strings.TrimSpace(cells[3])}
		for _, verdict := range []record.Verdict{record.VerdictPass, record.VerdictFail, record.VerdictNeedsHuman, record.VerdictNA} {
			if strings.HasPrefix(strings.ToUpper(strings.TrimLeft(cells[2], "*_` ")), string(verdict)) {
				row.Verdict = verdict
			}
		}
		if row.Element != "" && row.Verdict != "" && !slices.ContainsFunc(verdicts, func(v record.VerdictRow) bool { return v.Element == row.Element }) {
			verdicts = append(verdicts, row)
		}
	}
	return verdicts, remarks
}
