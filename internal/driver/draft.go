package driver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// draftBrief has the planner fill in a blank brief. What the author wrote
// stays, and a field of its own holds the loop until a person confirms the rest.
func (l *Loop) draftBrief(ctx context.Context, v *View) (*View, error) {
	var blank []byte
	if v.Snapshot.Brief != nil {
		blank = render.Brief(v.Snapshot.Brief)
	}
	var draft record.Files
	_, after, err := Ask(ctx, v, Question[roles.Plan]{
		Role:   record.Planner,
		Inputs: roles.Inputs{roles.Ticket: {Text: fmt.Sprintf("The loop is named %q. Whatever else is known of the request is in its unfinished brief.", l.ID.Short())}},
		Check: func(plan roles.Plan) (err error) {
			draft, _, err = StartRequest{ID: l.ID, Brief: blank, BriefName: "the draft", Values: l.draftValues(plan)}.Bundle(l.Target.Name)
			delete(draft, record.FileGraphState)
			return err
		},
		Keep: func(roles.Plan, record.Author) (record.Files, error) { return draft, nil },
	})
	return after, err
}

func (l *Loop) draftValues(plan roles.Plan) []intake.Value {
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
	if l.Rehearsing() {
		return values // Nobody can confirm a brief in a copy that is about to be deleted.
	}
	return append(values, intake.Value{Field: verdict.FieldUnconfirmed, Text: "The planner wrote this brief. Delete this line once it says what you want."})
}

// confirmDraft deletes the field that holds a planner's draft, and keeps the person's edits.
func (l *Loop) confirmDraft(ctx context.Context, v *View) error {
	v, err := l.TakeInBrief(ctx, v)
	if err != nil || v.Snapshot.Brief.Get(verdict.FieldUnconfirmed) == "" {
		return err
	}
	confirmed := *v.Snapshot.Brief
	confirmed.Parts = slices.DeleteFunc(slices.Clone(confirmed.Parts), func(p record.BriefPart) bool {
		return strings.EqualFold(p.Label, string(verdict.FieldUnconfirmed))
	})
	files, _, err := BriefFiles(record.FileBriefText, render.Brief(&confirmed))
	if err == nil {
		_, err = l.Record(ctx, v, "confirm the brief", files)
	}
	return err
}
