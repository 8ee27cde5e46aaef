package orchestrate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// The fields of a brief that only a plan writes.
const (
	fieldDecision record.Field = "Decision"
	// fieldStamp digests all that the plan says of the task. A brief is written
	// again only when that or its terms change, so a person's edit of it is kept until then.
	fieldStamp = record.FieldPlanEntry
)

// decision returns the answers that a task waits for, in words, or why it must go on waiting.
func (r *planRun) decision(t *record.PlanTask) (string, error) {
	var answers []string
	for _, q := range r.Questions {
		if !q.Holds(t) {
			continue
		}
		answer, err := r.answer(q)
		if err != nil {
			return "", err
		}
		answers = append(answers, answer)
	}
	return strings.Join(answers, "; "), nil
}

func (r *planRun) answer(q record.Question) (string, error) {
	answer := r.journal.last(record.JournalDecision, q.ID).Option
	if answer == "" || len(q.Options) > 0 && !slices.Contains(q.Options, answer) {
		// The options stay out of the command, which people paste into a shell.
		asked := q.Text
		if len(q.Options) > 0 {
			asked += " (" + strings.Join(q.Options, ", ") + ")"
		}
		err := fmt.Errorf("%s Answer with %s plan decide %s %s ANSWER", render.Line(asked), r.program, r.slug, q.ID)
		return "", &fault.Error{Kind: fault.Waiting, Err: err}
	}
	return render.Line(q.Text + " " + answer), nil
}

func (r *planRun) stamp(j *job, decision string) string {
	t := j.task
	var waveBefore record.Digest
	if t.DependsOn == nil {
		waveBefore = r.before[t.Wave]
	}
	fields := record.NewFields("task").Add(t.Desc, decision, string(waveBefore))
	return r.path + ", " + t.ID + ", " + record.AddList(fields, j.needs).Digest().Short()
}

// stale reports whether a task lacks the brief that the plan gives it today. Its error says why it may not get one.
func (r *planRun) stale(j *job) (bool, error) {
	decision, err := r.decision(j.task)
	if err != nil {
		return false, err
	}
	if j.view != nil {
		entryChanged := j.view.Snapshot.Brief.Get(fieldStamp) != r.stamp(j, decision)
		return entryChanged || r.termsChanged(j.task, j.view), nil
	}
	switch last := r.journal.last(record.JournalTask, j.task.ID); {
	case r.resume && last.Status == record.TaskLanded:
		return false, fault.Heldf("the journal says that it landed, and %s no longer has it; "+
			"restore it there, or run without --resume to build it again", r.Base)
	case r.resume && last.Status == record.TaskDone:
		return false, fault.Heldf("the journal says that it is done, and this clone lacks its branch; "+
			"fetch that or run git branch %s %s, or run without --resume to build it again",
			j.id.Branch(), last.Head.Short())
	case !j.asked:
		return false, fault.Heldf("it has not begun")
	}
	return true, nil
}

// records returns the files that begin a task's loop or replace its brief, or nil.
func (r *planRun) records(b *batch, j *job) (record.Files, error) {
	stale, err := r.stale(j)
	if err != nil {
		return nil, err
	}
	if !stale {
		return nil, nil
	}
	t := j.task
	decision, _ := r.decision(t) // stale has checked it.
	var needs []string
	for _, id := range b.graph.Needs(j.id) {
		needs = append(needs, string(id))
	}
	success := "What the task asks for is done"
	if t.Acceptance != "" {
		success += ", and its Acceptance command passes"
	}
	req := newloop.Request{ID: j.id, BriefName: r.name() + ":" + strconv.Itoa(t.Line), Values: []intake.Value{
		{Field: record.FieldDefect, Text: "Task " + t.ID + " of the plan: " + render.Line(r.publicDesc(t))},
		{Field: record.FieldSuccess, Text: success + "."},
		{Field: record.FieldScope, Text: "Only this task. The plan's other tasks have loops of their own."},
		{Field: fieldDecision, Text: decision},
		{Field: record.FieldArtifact, Text: t.Document},
		{Field: record.FieldTasks, Text: string(t.Number)},
		{Field: record.FieldAcceptance, Text: asCode(t.Acceptance)},
		{Field: record.FieldCommitOnly, Text: codeList(t.CommitOnly)},
		{Field: record.FieldDependsOn, Text: codeList(needs)},
		{Field: fieldStamp, Text: r.stamp(j, decision)},
	}}
	req.Values = append(req.Values, r.terms(t)...)
	// A task's name may be a whole paragraph, and a brief's title ends up as a commit's subject.
	const maxTitle = 200
	title := render.Clip(render.Line(cmp.Or(t.Name, j.id.Short())), maxTitle)
	req.Brief = []byte("# " + title + "\n" + r.quotedContract(t))
	files, brief, err := req.Bundle(b.project().Base.Name)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(brief.CommitOnly, t.CommitOnly) || !strings.HasSuffix(brief.Acceptance, t.Acceptance) ||
		len(verdict.Prerequisites(brief)) != len(needs) {
		return nil, fault.Heldf(
			"%s: its Acceptance or Commit only does not fit in a brief; move the command into a script", req.BriefName)
	}
	if j.view != nil {
		delete(files, record.FileGraphState)
	}
	return files, nil
}

// asCode quotes a command so that a brief reads it back.
func asCode(text string) string {
	switch {
	case strings.ContainsAny(text, "`\n"):
		return "````\n" + text + "\n````"
	case text == "":
		return ""
	}
	return "`" + text + "`"
}

func codeList(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "`" + strings.Join(items, "`, `") + "`"
}
