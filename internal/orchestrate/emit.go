package orchestrate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// EmitRequest asks for a plan to be written.
type EmitRequest struct {
	// Source is a work item, the name of a document in docs/plans, or a path from the repository's root.
	Source string
	// Slug, Preset and Base replace what the plan already has, and the defaults.
	Slug, Preset, Base string
	// Direction adds a direction record.
	Direction string
}

// Emitted is the plan that Emit wrote.
type Emitted struct {
	*Checked
	Slug string `json:"slug"`
	// Schema is set for another controller's format.
	Schema string `json:"schema,omitempty"`
}

// Emit writes a plan from a document. Of a plan that is there it keeps all that
// the document does not decide: other records, unknown keys, tiers and decisions.
func Emit(p *load.Project, req EmitRequest) (*Emitted, error) {
	document, slug := req.Source, strings.TrimSuffix(path.Base(req.Source), path.Ext(req.Source))
	if record.IsName(document) && !isDocument(document) {
		file, err := p.TasksFile(p.Head.Tip.Tree, record.LoopID(document))
		if err != nil {
			return nil, err
		}
		document, slug = file, req.Source
	} else {
		if !isDocument(document) {
			document = path.Join(document, record.FileTasks)
		}
		if path.Base(document) == record.FileTasks && path.Dir(document) != "." {
			slug = path.Base(path.Dir(document))
		}
	}
	slug, err := Slug(cmp.Or(req.Slug, slug))
	if err != nil {
		return nil, fault.Usagef("%w; name one with --slug", err)
	}
	f, err := openPlan(p, p.Repo.Top, slug, nil)
	if err != nil && !errors.Is(err, ErrNoPlan) {
		return nil, err
	}
	text, err := f.read(document, record.MaxDocumentSize)
	if errors.Is(err, fs.ErrNotExist) && record.IsName(req.Source) {
		beside := record.DirPlans + "/" + req.Source + ".md"
		if text, err = f.read(beside, record.MaxDocumentSize); err == nil {
			document = beside
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Usagef("there is no %s; name a work item or a plan document", document)
	}
	if err != nil {
		return nil, err
	}
	tasks, err := intake.PlanTasks(document, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", document, err)
	}
	if req.Direction != "" && !slices.Contains(f.Directions, req.Direction) {
		f.Directions = append(f.Directions, req.Direction)
		f.lines = append(f.lines, newLine(record.LineDirection, "verbatim", toJSON(req.Direction)))
	}
	meta := record.PlanMeta{
		Slug: slug, Base: cmp.Or(req.Base, f.Base, p.Default.Name), Gate0: cmp.Or(f.Gate0, record.Gate0Strict),
		Preset: cmp.Or(req.Preset, f.Preset, p.Config.Driver.Preset),
	}
	if f.lines, err = f.rewritten(meta, tasks); err != nil {
		return nil, err
	}
	f.text = joinLines(f.lines)
	if f.lines, err = intake.PlanLines(f.text); err != nil {
		return nil, fault.Heldf("cannot write %s: %w", f.path, err)
	}
	if f.Plan, f.faults = intake.Plan(f.lines); len(f.faults) > 0 {
		return nil, fault.Heldf("nothing was written, since the plan would have faults:\n%w", f.requireNoFaults())
	}
	f.warnings = intake.TaskNotes(document, text)
	emitted := &Emitted{Checked: f.checked(), Slug: slug}
	if f.foreign() {
		emitted.Schema = record.ForeignSchema
	}
	return emitted, f.save()
}

// rewritten returns the plan's lines with a new meta line and new tasks.
func (f *planFile) rewritten(meta record.PlanMeta, tasks []record.PlanTask) ([]intake.PlanLine, error) {
	var dispatch string
	for _, verbatim := range f.Directions {
		dispatch = cmp.Or(intake.Dispatch(verbatim), dispatch)
	}
	if dispatch == "" && f.schema() != "" || f.schema() != "" && !f.foreign() {
		return nil, fault.Heldf("%s is another controller's plan; choose another --slug", f.path)
	}
	head, old := newLine(record.LineMeta), map[string]intake.PlanLine{}
	var kept []intake.PlanLine
	for i, l := range f.lines {
		switch {
		case l.Type == record.LineMeta:
			head = l
		case l.Type == record.LineTask:
			old[l.ID] = l
		case l.Type != "":
			kept = append(kept, l)
		case strings.Trim(l.Text, "\uFEFF \t\r\n") != "":
			return nil, fault.Heldf("%s:%d cannot be read, and would be lost; mend or delete it", f.path, i+1)
		}
	}
	set(&head, "slug", toJSON(meta.Slug), "base_branch", toJSON(meta.Base))
	set(&head, "gate0_mode", toJSON(meta.Gate0), "preset", toJSON(meta.Preset))
	if dispatch != "" && !f.foreign() {
		set(&head, "schema", toJSON(record.ForeignSchema), "exec_mode", toJSON(dispatch))
	}
	lines := append([]intake.PlanLine{head}, kept...)
	for _, t := range tasks {
		l, known := old[t.ID]
		var was struct {
			record.PlanTask
			Status string
		}
		if !known {
			l = newLine(record.LineTask, "id", toJSON(t.ID))
		} else if err := l.Decode(&was); err != nil {
			return nil, fault.Heldf("%s: task %s: %w", f.path, t.ID, err)
		}
		t.Requires = was.Requires
		for _, q := range f.Questions {
			if slices.Contains(q.Tasks, t.ID) || q.Task == t.ID {
				t.Requires = &q.ID
			}
		}
		tier := cmp.Or(t.Tier, was.Tier, record.DefaultModelTier)
		set(&l, "wave", toJSON(t.Wave), "seat", toJSON(t.Seat), "tier", toJSON(tier))
		set(&l, "desc", toJSON(t.Desc), "requires_decision", toJSON(t.Requires))
		if t.DependsOn != nil || was.DependsOn != nil {
			set(&l, "depends_on", toJSON(t.DependsOn))
		}
		if dispatch != "" && was.Status == "" {
			set(&l, "status", toJSON("pending"))
		}
		lines = append(lines, l)
	}
	eol := "\n"
	if strings.HasSuffix(head.Text, "\r\n") {
		eol = "\r\n"
	}
	for i := range lines {
		lines[i].Text = strings.Trim(lines[i].Text, "\uFEFF\r\n") + eol
	}
	return lines, nil
}

func newLine(kind record.PlanLineType, pairs ...string) intake.PlanLine {
	l := intake.PlanLine{Type: kind, Text: `{"type":` + toJSON(kind) + "}"}
	set(&l, pairs...)
	return l
}

// set takes keys and their JSON values in turn.
func set(l *intake.PlanLine, pairs ...string) {
	for pair := range slices.Chunk(pairs, 2) {
		l.Set(pair[0], pair[1])
	}
}

func toJSON[T ~string | *string | []string | int](value T) string {
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // These types always encode.
	return strings.TrimSpace(out.String())
}

func joinLines(lines []intake.PlanLine) []byte {
	var text bytes.Buffer
	for _, l := range lines {
		text.WriteString(l.Text)
	}
	return text.Bytes()
}

// save replaces the plan in the checkout whole, or not at all.
func (f *planFile) save() error {
	root, err := os.OpenRoot(f.checkout)
	if err != nil {
		return fmt.Errorf("open the checkout: %w", err)
	}
	defer root.Close()
	mode, temp := fs.FileMode(0o666), f.path+".new"
	if info, err := root.Stat(f.path); err == nil {
		mode = info.Mode()
	}
	if err := root.MkdirAll(record.DirPlans, 0o777); err != nil {
		return fmt.Errorf("make the directory for plans: %w", err)
	}
	if err := root.WriteFile(temp, f.text, mode); err != nil {
		return fmt.Errorf("write the plan: %w", err)
	}
	if err := root.Rename(temp, f.path); err != nil {
		return fmt.Errorf("replace the plan: %w", err)
	}
	return nil
}
