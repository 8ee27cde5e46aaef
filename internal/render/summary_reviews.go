package render

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/record"
)

func (s *summary) reviews() {
	if roles := s.Summary.AtSignoff; len(roles) > 0 {
		s.blockf("Left to the approver, as part of sign-off: %s.", codes(roles))
	} else if len(s.Reviews) == 0 {
		s.block("No review is recorded.")
	}
	for _, w := range s.Summary.WaivedReviews {
		s.block("**Waived:** " + waivedReview(w))
	}
	for _, r := range s.Reviews {
		text := fmt.Sprintf("**Review %s** by %s: %s.", Code(string(r.Role)), author(r.Author),
			count(countObjections(r), "finding"))
		if s.Attempt != nil && r.Role != record.PlanReviewer {
			text += independence(s.Attempt.Author, r.Author)
		}
		if r.Since != "" {
			text += " It was shown what changed since its last review, and its findings of then."
		}
		if len(r.Confinement) > 0 {
			text += " Confined by " + codes(r.Confinement) + "."
		}
		s.block(text)
		var items []string
		for _, v := range r.Verdicts {
			verdict := Markdown(string(v.Verdict))
			if objects(v) {
				verdict = "**" + verdict + "**"
			}
			items = append(items, with(Markdown(v.Element.Words())+": "+verdict, v.Basis))
		}
		s.list(items, "")
	}
}

func waivedReview(w record.ReviewWaiver) string {
	return with(fmt.Sprintf("review %s did not run, waived by %s", Code(string(w.Role)), whoAndWhen(w.Note)), w.Reason)
}

func objects(v record.VerdictRow) bool {
	return v.Verdict == record.VerdictFail || v.Verdict == record.VerdictNeedsHuman
}

// countObjections counts a review's findings, and its verdicts that object.
func countObjections(r *record.Review) int {
	n := len(r.Findings)
	for _, v := range r.Verdicts {
		if objects(v) {
			n++
		}
	}
	return n
}

// independence returns a warning if the reviewer is the builder, or has the builder's vendor.
func independence(builder, reviewer record.Author) string {
	switch {
	case builder.Runner.IsVendor() && builder.Runner == reviewer.Runner:
		return " Builder and reviewer share a vendor, so they may share blind spots."
	case builder.By != "" && builder.By == reviewer.By:
		return " The builder did this review."
	}
	return ""
}
