package delegate

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Plan has the planner fill in a blank brief. What the author wrote stays, and
// a field of its own holds the loop until a person confirms the rest.
func Plan(ctx context.Context, t *drive.Txn) error {
	l := t.Loop
	req := newloop.Request{ID: l.ID, BriefName: "the draft"}
	if blank := t.View.Snapshot.Brief; blank != nil {
		req.Brief = render.Brief(blank)
	}
	ticket := fmt.Sprintf("The loop is named %q. Whatever else is known of the request is in its unfinished brief.",
		l.ID.Short())
	var draft record.Files
	_, err := Ask(ctx, t, Question[roles.Plan]{
		Role:   record.Planner,
		Inputs: roles.Inputs{roles.Ticket: {Text: ticket}},
		Check: func(plan roles.Plan) (err error) {
			req.Values = draftValues(plan, l.Project.Rehearsing())
			draft, _, err = req.Bundle(l.Target.Name)
			delete(draft, record.FileGraphState)
			return err
		},
		Keep: func(roles.Plan, record.Author) (record.Files, error) { return draft, nil },
	})
	return err
}

func draftValues(plan roles.Plan, rehearsing bool) []intake.Value {
	var questions []string
	for _, q := range plan.Questions {
		questions = append(questions, "- "+render.Line(q))
	}
	values := []intake.Value{
		{Field: record.FieldDefect, Text: plan.Defect},
		{Field: record.FieldSuccess, Text: plan.SuccessCriterion},
		{Field: record.FieldScope, Text: plan.Scope},
		{Field: record.FieldTestFile, Text: plan.TestFile},
		{Field: "Open questions", Text: strings.Join(questions, "\n")},
	}
	if rehearsing {
		return values // Nobody can confirm a brief in a copy that is about to be deleted.
	}
	return append(values, intake.Value{
		Field: verdict.FieldUnconfirmed,
		Text:  "The planner wrote this brief. Delete this line once it says what you want.",
	})
}
