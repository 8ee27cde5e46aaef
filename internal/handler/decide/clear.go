package decide

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Clear drafts the clearance of findings and the waiver of gates and reviews, each named
// by its id. It returns nil if none of them needs a person's word.
func Clear(v *load.View, names []string, reason string) (*record.Decision, error) {
	if strings.TrimSpace(reason) == "" {
		return nil, fault.Usagef("clearing needs --reason, which goes on the record")
	}
	d := verdict.Draft(record.KindClearance, v.Snapshot)
	d.Reason = reason
	var known []string
	for _, f := range v.Findings() {
		known = append(known, string(f.ID))
		if f.Kind != record.Standing && slices.Contains(names, string(f.ID)) {
			d.Clears = append(d.Clears, f.ID)
		}
	}
	for _, row := range v.Snapshot.Current().Gates.Rows {
		if !verdict.Stops(row) {
			continue
		}
		known = append(known, string(row.ID))
		if slices.Contains(names, string(row.ID)) {
			d.Waives, d.Failures = append(d.Waives, row.ID), append(d.Failures, row.Failure())
		}
	}
	for _, role := range verdict.WaivableReviews(v.Snapshot) {
		known = append(known, role.ReviewName())
		if slices.Contains(names, role.ReviewName()) {
			d.WaivesReviews = append(d.WaivesReviews, role)
		}
	}
	var errs []error
	for _, name := range names {
		if !slices.Contains(known, name) {
			errs = append(errs, unknownName(name, known))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, fault.Usagef("%w", err)
	}
	if len(d.Clears)+len(d.Waives)+len(d.WaivesReviews) == 0 {
		return nil, nil
	}
	return d, nil
}

func unknownName(name string, known []string) error {
	if slices.Contains(known, record.Role(name).ReviewName()) {
		return fmt.Errorf("%q is a role; to waive its review, name it %s", name, record.Role(name).ReviewName())
	}
	if _, isReview := record.ReviewNamed(name); isReview {
		return fmt.Errorf("%q is no review that a runner owes this content%s", name, suggest.Hint(name, known))
	}
	return fmt.Errorf("%q is neither a finding nor a red gate of this content%s", name, suggest.Hint(name, known))
}

// ClearAll drafts the clearance of every open finding. It waives nothing.
func ClearAll(v *load.View, reason string) *record.Decision {
	d := verdict.Draft(record.KindClearance, v.Snapshot)
	for _, f := range v.Open() {
		d.Clears = append(d.Clears, f.ID)
	}
	d.Reason = reason
	if len(d.Clears) == 0 {
		return nil
	}
	return d
}
