package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// writerInputs tells the writer, bound or manual, what the item's node asks for.
func (v *View) writerInputs() roles.Inputs {
	assignment := fmt.Sprintf("%s\n\nWhy: %s.", v.Step.Assignment, v.Reason)
	if kind := record.DocumentNamed(verdict.GraphOf(v.Snapshot.Graph).Node(v.Node).Produces); kind != nil {
		assignment += "\n\nThe template:\n\n" + string(render.DocumentTemplate(kind, v.Loop.ID))
	}
	inputs := roles.Inputs{roles.Assignment: {Text: assignment}}
	if v.Snapshot.Brief != nil {
		inputs[roles.Ticket] = roles.Input{Text: string(render.Brief(v.Snapshot.Brief))}
	}
	var feedback []string
	for _, d := range slices.Concat(v.Snapshot.Bundle.Decisions, v.Snapshot.Attested) {
		if d.Token.Iterates() && (d.URL != "" || v.Snapshot.Verify(d) == nil) {
			feedback = append(feedback, d.By+" asked for changes: "+d.Reason)
		}
	}
	if len(feedback) > 0 {
		inputs[roles.Feedback] = roles.Input{Text: strings.Join(feedback, "\n\n")}
	}
	return inputs
}

// assignItem is assign for a work item.
func (l *Loop) assignItem(v *View) error {
	if v.Step.Actor != verdict.Agent || len(v.Step.Roles) == 0 {
		return nil
	}
	name := v.Step.Roles[0]
	role, err := l.Role(name)
	if err != nil {
		return err
	}
	inputs, err := v.inputs(name)
	if err != nil {
		return err
	}
	if name == record.Writer {
		maps.Copy(inputs, v.writerInputs())
	}
	var loops []record.LoopID
	for _, inner := range v.Snapshot.Item.Loops {
		if !inner.Dropped() {
			loops = append(loops, inner.ID)
		}
	}
	inputs[roles.Diff] = roles.Input{Text: fmt.Sprintf("The change is these PR loops together: %v. %s show LOOP lists the files of each.", loops, l.program)}
	prompt, err := role.Prompt(record.Manual, inputs)
	v.Assignment = &Assignment{Role: name, Prompt: prompt, Schema: role.Schema(), Claim: v.Snapshot.Command(fmt.Sprintf("complete --node %s --from FILE", v.Node))}
	return err
}

// write has the writer produce what the item's node asks for.
func (v *View) write(ctx context.Context) (*View, error) {
	_, after, err := Ask(ctx, v, Question[roles.Document]{
		Role: record.Writer, Inputs: v.writerInputs(),
		Check: func(a roles.Document) error { return checkWriting([]byte(a.Document)) },
		Keep: func(a roles.Document, by record.Author) (record.Files, error) {
			return v.writing(v.Node, []byte(strings.TrimSpace(a.Document)+"\n"), by)
		},
	})
	return after, err
}

func checkWriting(text []byte) error {
	if filled, err := intake.HasContent(text); err != nil || filled {
		return err
	}
	return errors.New("it holds only a template or placeholders")
}

// writing returns the files that keep a node's text: its document, or the self-review.
func (v *View) writing(node record.NodeID, text []byte, by record.Author) (record.Files, error) {
	s, files := v.Snapshot, record.Files{}
	if usual := verdict.GraphOf(s.Graph).Node(node).Produces; usual != "" {
		return record.Files{s.Item.FileOf(usual): text}, nil
	}
	return files, files.Put(record.FileAttempt, &record.Attempt{Binding: s.Binding, Author: by, Notes: strings.TrimSpace(string(text))})
}

// takeWriting records a claim's answer at a node that asks for text.
func (l *Loop) takeWriting(ctx context.Context, v *View, claim Claim) error {
	selfReview := claim.Node == verdict.NodeSelfReview && !verdict.GraphOf(v.Snapshot.Graph).Before(v.Node, claim.Node)
	if verdict.GraphOf(v.Snapshot.Graph).Node(claim.Node).Produces == "" && !selfReview {
		return fault.Heldf("%s takes no answer now: the item is at %s, where %s", claim.Node, v.Node, v.Reason)
	}
	// An agent may answer as the writer or a builder does.
	var answer struct{ Document, Notes string }
	text := claim.Answer
	if json.Unmarshal(text, &answer) == nil {
		text = []byte(answer.Document + answer.Notes)
	}
	if err := checkWriting(text); err != nil {
		return fault.Heldf("%s does not complete %s: %w", claim.AnswerName, claim.Node, err)
	}
	by, err := l.Repo.Identity(ctx)
	if err != nil {
		return err
	}
	// An edit that was never committed goes on the record before it is replaced.
	if v, err = l.takeInDocuments(ctx, v); err != nil {
		return err
	}
	files, err := v.writing(claim.Node, text, record.Author{Runner: record.Manual, By: by})
	if err == nil {
		_, err = l.Record(ctx, v, "complete "+string(claim.Node), files)
	}
	return err
}
