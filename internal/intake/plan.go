package intake

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// Plan reads a plan's lines. It returns all that it could read, and each fault by line.
func Plan(lines []PlanLine) (*record.Plan, []record.PlanFault) {
	r := planReader{seen: map[string]int{}}
	first := FirstLine(lines)
	if first < 0 || lines[first].err == nil && lines[first].Type != record.LineMeta {
		r.faultf(max(first, 0)+1, `a plan starts with a line of type "meta"`)
	}
	for i, l := range lines {
		if err := r.read(l, i+1); err != nil {
			r.faultf(i+1, "%v", err)
		}
	}
	asked := make(map[string]bool, len(r.Questions))
	for _, q := range r.Questions {
		asked[q.ID] = true
	}
	for _, t := range r.Tasks {
		if t.Requires != nil && !asked[*t.Requires] {
			r.faultf(t.Line, "requires_decision is %.60q, and no gated record has that id", *t.Requires)
		}
	}
	r.checkDependencies()
	if len(r.Tasks) == 0 && len(r.faults) == 0 {
		r.faultf(len(lines), "the plan has no task")
	}
	slices.SortStableFunc(r.faults, func(a, b record.PlanFault) int { return a.Line - b.Line })
	return &r.Plan, r.faults
}

// planReader gathers a plan and its faults, line by line.
type planReader struct {
	record.Plan
	faults []record.PlanFault
	// seen maps a type and an id to its line.
	seen map[string]int
}

func (r *planReader) faultf(line int, format string, args ...any) {
	r.faults = append(r.faults, record.PlanFault{Line: line, Text: fmt.Sprintf(format, args...)})
}

// read takes in line n, and returns its first fault. It reads as much as it can
// of a faulty line, so that one mistake does not show as several.
func (r *planReader) read(l PlanLine, n int) error {
	if l.err != nil {
		return l.err
	}
	switch l.Type {
	case "":
		return nil // The line is blank.
	case record.LineMeta:
		return cmp.Or(r.once("meta", n), r.meta(l))
	case record.LineTask:
		return cmp.Or(isName("id", l.ID), r.once("task "+l.ID, n), r.task(l, n))
	case record.LineGated:
		return cmp.Or(isName("id", l.ID), r.once("gated "+l.ID, n), r.question(l))
	case record.LineDirection:
		var d struct{ Verbatim string }
		if l.Decode(&d) == nil {
			r.Directions = append(r.Directions, d.Verbatim)
		}
		return nil
	}
	return among("type", l.Type, record.PlanLineTypes...)
}

// once refuses a second line with a key. Ids name branches, so letter case does not tell them apart.
func (r *planReader) once(key string, n int) error {
	if at := r.seen[strings.ToLower(key)]; at > 0 {
		return fmt.Errorf("%.60s is already on line %d", key, at)
	}
	r.seen[strings.ToLower(key)] = n
	return nil
}

func (r *planReader) meta(l PlanLine) error {
	err := l.Decode(&r.PlanMeta)
	r.Gate0 = cmp.Or(r.Gate0, record.Gate0Strict)
	return cmp.Or(err, isName("slug", r.Slug),
		among("gate0_mode", r.Gate0, record.Gate0Strict, record.Gate0Warn, record.Gate0Off))
}

func (r *planReader) question(l PlanLine) error {
	var q record.Question
	if err := l.Decode(&q); err != nil {
		return err
	}
	if len(r.Questions) == record.MaxPlanTasks {
		return fmt.Errorf("a plan holds at most %d gated records", record.MaxPlanTasks)
	}
	r.Questions = append(r.Questions, q)
	if strings.TrimSpace(q.Text) == "" {
		return errors.New(`it has no "question"`)
	}
	return nil
}

func (r *planReader) task(l PlanLine, n int) error {
	t := record.PlanTask{Wave: -1, Line: n}
	if err := l.Decode(&t); err != nil {
		return err
	}
	t.Seat, t.Tier = cmp.Or(t.Seat, record.SeatCoder), cmp.Or(t.Tier, record.DefaultModelTier)
	if t.Requires != nil && *t.Requires == "" {
		t.Requires = nil
	}
	switch {
	case len(r.Tasks) == record.MaxPlanTasks:
		return fmt.Errorf("a plan holds at most %d tasks", record.MaxPlanTasks)
	case t.Wave < 0 || t.Wave > 1_000_000:
		return errors.New(`it needs a "wave", a number from 0 to 1000000`)
	case strings.TrimSpace(t.Desc) == "":
		return errors.New(`it has no "desc"`)
	case strings.Contains(t.ID, "__"):
		return errors.New(`an id cannot hold "__"`)
	}
	if err := among("seat", t.Seat, record.SeatCoder); err != nil {
		return err
	}
	if err := among("tier", t.Tier, record.ModelTiers...); err != nil {
		return err
	}
	pointer, err := Desc(t.Desc)
	if err != nil {
		return err
	}
	t.Pointer = pointer
	r.Tasks = append(r.Tasks, t)
	return nil
}

func isName(key, value string) error {
	if !record.IsName(value) {
		return fmt.Errorf("%q must be a string of letters, digits, '.', '_' and '-'", key)
	}
	return nil
}

func among[S ~string](key string, value S, allowed ...S) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%s cannot be %.60q%s", key, value, suggest.Hint(value, allowed))
	}
	return nil
}
