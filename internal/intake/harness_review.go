package intake

import (
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const needsHuman = string(record.VerdictNeedsHuman)

// reviews converts an attempt's review, advisories and plan advisories.
func (im *importer) reviews(dir string, binding record.Binding) []*record.Review {
	byRole := map[record.Role]*record.Review{}
	for _, file := range slices.Sorted(maps.Keys(im.Files)) {
		if !matches(file, dir+oldReview, dir+oldAdvisory, dir+oldPlanNote) {
			continue
		}
		name := strings.TrimPrefix(file, dir)
		verdicts, remarks := oldVerdicts(im.text(file))
		// What stood in for a review that never ran has no verdict, and is left to the summary.
		if name == oldReview && len(verdicts) == 0 {
			continue
		}
		role := oldReviewRole(name, len(verdicts))
		if byRole[role] == nil {
			byRole[role] = &record.Review{Binding: binding, Role: role, Author: record.Author{Runner: record.Command}}
		}
		review := byRole[role]
		review.Findings = append(review.Findings, remarks...)
		if role == record.Reviewer {
			review.Verdicts = verdicts
		} else {
			review.Findings = append(review.Findings, objectionsAsRemarks(verdicts)...)
		}
	}
	var reviews []*record.Review
	for _, role := range slices.Sorted(maps.Keys(byRole)) {
		im.put(dir+record.ReviewFile(role), byRole[role])
		reviews = append(reviews, byRole[role])
	}
	return reviews
}

// oldReviewRole returns the role under which a file with that many verdicts is kept.
func oldReviewRole(name string, verdicts int) record.Role {
	switch {
	case name == oldReview && verdicts == len(record.Elements):
		return record.Reviewer
	case name == oldReview:
		// It is not a whole review, and no verdict is made up for it.
		return "partial-review"
	case matches(name, oldPlanNote):
		return record.PlanReviewer
	}
	role := record.Role(record.AsName(strings.TrimSuffix(strings.TrimPrefix(name, "check-advisory-"), ".md")))
	if role == record.Reviewer || role == record.ActCandidates || role == "" {
		return "advisory"
	}
	return role
}

// objectionsAsRemarks keeps the verdicts that object, for a review that cannot hold verdicts.
func objectionsAsRemarks(verdicts []record.VerdictRow) []record.Remark {
	var remarks []record.Remark
	for _, row := range verdicts {
		if row.Verdict == record.VerdictFail || row.Verdict == record.VerdictNeedsHuman {
			text := row.Element.Label() + " " + string(row.Verdict) + ": " + row.Basis
			remarks = append(remarks, record.Remark{Kind: record.Human, Text: text})
		}
	}
	return remarks
}

// oldVerdicts reads a review's table, the first row for each element, and its NEEDS-HUMAN bullets.
func oldVerdicts(text string) (verdicts []record.VerdictRow, remarks []record.Remark) {
	const bullet = "- " + needsHuman
	isWrapped := func(line string) bool { return strings.HasPrefix(line, " ") && !strings.Contains(line, bullet) }
	seen := map[record.Element]bool{}
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if row, ok := oldVerdictRow(line); ok && !seen[row.Element] {
			seen[row.Element] = true
			verdicts = append(verdicts, row)
		}
		rest, isRemark := strings.CutPrefix(line, bullet)
		if !isRemark {
			continue
		}
		parts := []string{strings.TrimLeft(rest, " —:-")}
		for i+1 < len(lines) && isWrapped(lines[i+1]) {
			i++
			parts = append(parts, strings.TrimSpace(lines[i]))
		}
		if remark := oldRemark(strings.Join(parts, " ")); strings.TrimSpace(remark.Text) != "" {
			remarks = append(remarks, remark)
		}
	}
	return verdicts, remarks
}

// oldRemark reads the text of a NEEDS-HUMAN bullet, which may open with "[impl]" or "[human]".
func oldRemark(text string) record.Remark {
	text, markedImpl := strings.CutPrefix(text, "[impl]")
	remark := record.Remark{Kind: record.Human, Text: strings.Trim(strings.TrimPrefix(text, "[human]"), " —:-")}
	if markedImpl || hasGate(elementOf(text)) {
		remark.Kind = record.Impl
	}
	return remark
}

// oldVerdictRow reads "| <element> | <verdict> | <basis> |". A basis may hold
// pipes that are not escaped, at which a Markdown parser would cut it short.
func oldVerdictRow(line string) (record.VerdictRow, bool) {
	cells := strings.SplitN(strings.TrimSuffix(line, "|"), "|", 4)
	if len(cells) < 4 || cells[0] != "" {
		return record.VerdictRow{}, false
	}
	row := record.VerdictRow{Element: elementOf(cells[1]), Basis: strings.TrimSpace(cells[3])}
	written := strings.ToUpper(strings.TrimLeft(cells[2], "*_` "))
	for _, verdict := range []record.Verdict{record.VerdictPass, record.VerdictFail, record.VerdictNeedsHuman, record.VerdictNA} {
		if strings.HasPrefix(written, string(verdict)) {
			row.Verdict = verdict
		}
	}
	return row, row.Element != "" && row.Verdict != ""
}

func reviewSource(role record.Role) record.Source { return record.Source("review:" + role) }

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
