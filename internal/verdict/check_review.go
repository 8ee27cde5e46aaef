package verdict

import (
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Covers reports whether a use of the reviews check asks for a role's review.
func (u Use) Covers(role record.Role) bool {
	return u.Check == "reviews" && role != u.Except && (u.Role == "" || u.Role == role)
}

func checkReviews(f *facts, use Use) answer {
	missing := f.missingReviews(use.Covers)
	if len(missing) == 0 {
		return pass
	}
	reason := "no review of this content by " + phrase.List(missing)
	if slices.ContainsFunc(missing, func(role record.Role) bool { return f.Runner(role).Unattended() }) {
		return answer{Status: Owed, Reason: reason, Action: Review, Assignment: "Run the reviews."}
	}
	return answer{
		Status: Waiting,
		Reason: reason,
		Actor:  Agent,
		Roles:  missing[:1],
		Assignment: fmt.Sprintf(
			"Review the change as %s, and write the answer to a JSON file. For instructions and the schema: %s",
			missing[0], f.Command("next --jq '.loops[0].next.work | .prompt, .schema'")),
		Command: f.Command("complete --from FILE"),
	}
}

// missingReviews lists the selected roles that owe a review of today's content.
func (f *facts) missingReviews(selected func(record.Role) bool) []record.Role {
	return slices.DeleteFunc(f.Config.Reviewers(f.Brief, f.Change), func(role record.Role) bool {
		runner, review := f.Runner(role), f.current.Review(role)
		// A review written by hand does not stand in for a runner's.
		return !selected(role) || runner == record.Signoff || runner.Unattended() && f.reviewWaiver(role) != nil ||
			review != nil && (review.Runner != record.Manual || !runner.Unattended())
	})
}
