package intake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
)

// maxPlanLines bounds memory and the list of faults, which short lines make large.
const maxPlanLines = 100_000

// PlanLine is one line of a plan file. Joining every Text gives the file's bytes.
type PlanLine struct {
	Text string
	// Type is empty for a line that is blank or cannot be read.
	Type record.PlanLineType
	ID   string
	// Schema is the JSON of the line's schema key, if it has one.
	Schema string

	err error
}

// PlanLines splits a plan of any controller into its lines.
func PlanLines(data []byte) ([]PlanLine, error) {
	if len(data) > record.MaxPlanSize {
		return nil, fmt.Errorf("it is larger than %d MiB; split the plan", record.MaxPlanSize>>20)
	}
	src, err := decode(data, record.MaxPlanSize)
	if strings.Count(src, "\n") > maxPlanLines {
		return nil, fmt.Errorf("it has more than %d lines; split the plan", maxPlanLines)
	}
	var lines []PlanLine
	for text := range strings.Lines(src) {
		l := PlanLine{Text: text}
		var head struct {
			Type       record.PlanLineType
			ID, Schema json.RawMessage
		}
		if l.object() != "" {
			if l.err = l.Decode(&head); l.err == nil && head.Type == "" {
				l.err = errors.New(`it has no "type"`)
			}
			l.Type, l.Schema = head.Type, string(head.Schema)
			_ = json.Unmarshal(head.ID, &l.ID) // Only some types have an id, and those check it.
		}
		lines = append(lines, l)
	}
	return lines, err
}

func (l PlanLine) object() string { return strings.TrimSpace(strings.TrimPrefix(l.Text, bom)) }

// Unreadable reports whether the line is not a JSON object.
func (l PlanLine) Unreadable() bool { return l.Decode(&struct{}{}) != nil }

// Decode reads the line's keys into the struct that v points to.
func (l PlanLine) Decode(v any) error {
	err := json.Unmarshal([]byte(l.object()), v)
	switch wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); {
	case ok && wrong.Field != "":
		return fmt.Errorf("%q cannot be a JSON %s", wrong.Field, wrong.Value)
	case ok || err == nil && l.object() == "null":
		return errors.New("it is not a JSON object")
	case err != nil && strings.Contains(l.object(), "\r"):
		return record.ErrBareCR
	case err != nil:
		return fmt.Errorf("it is not one whole JSON object (%w); write each record on one line", err)
	}
	return nil
}

// Set gives a key of the line a JSON value, and keeps every other byte.
func (l *PlanLine) Set(key, value string) {
	start := strings.IndexByte(l.Text, '{')
	dec := json.NewDecoder(strings.NewReader(l.Text[start:]))
	_, _ = dec.Token() // The caller has seen that it is a whole object.
	var spans [][2]int
	end := start + 1
	for dec.More() {
		name, _ := dec.Token()
		var old json.RawMessage
		if dec.Decode(&old) != nil {
			break
		}
		if end = start + int(dec.InputOffset()); name == key {
			spans = append(spans, [2]int{end - len(old), end})
		}
	}
	if spans == nil {
		comma := ","[:min(end-start-1, 1)]
		l.Text = fmt.Sprintf("%s%s%q:%s%s", l.Text[:end], comma, key, value, l.Text[end:])
	}
	for _, span := range slices.Backward(spans) {
		l.Text = l.Text[:span[0]] + value + l.Text[span[1]:]
	}
}

// FirstLine returns the index of the first line that is not blank, or -1.
func FirstLine(lines []PlanLine) int {
	return slices.IndexFunc(lines, func(l PlanLine) bool { return l.object() != "" })
}

// Plan reads a plan's lines. It returns all that it could read, and each fault by line.
func Plan(lines []PlanLine) (*record.Plan, []record.PlanFault) {
	r := planReader{seen: map[string]int{}}
	first := FirstLine(lines)
	if first < 0 || lines[first].err == nil && lines[first].Type != record.LineMeta {
		r.faultf(max(first, 0)+1, `a plan starts with a line of type "meta"`)
	}
	for i, l := range lines {
		err := l.err
		if err == nil && l.Type != "" {
			err = r.read(l, i+1)
		}
		if err != nil {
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
	if len(r.Tasks) == 0 && len(r.faults) == 0 {
		r.faultf(len(lines), "the plan has no task")
	}
	slices.SortStableFunc(r.faults, func(a, b record.PlanFault) int { return a.Line - b.Line })
	return &r.Plan, r.faults
}

type planReader struct {
	record.Plan
	faults []record.PlanFault
	// seen maps a type and an id to its line.
	seen map[string]int
}

func (r *planReader) faultf(line int, format string, args ...any) {
	r.faults = append(r.faults, record.PlanFault{Line: line, Text: fmt.Sprintf(format, args...)})
}

func (r *planReader) read(l PlanLine, n int) error {
	switch l.Type {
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
	return cmp.Or(err, isName("slug", r.Slug), among("gate0_mode", r.Gate0, record.Gate0Strict, record.Gate0Warn, record.Gate0Off))
}

func (r *planReader) question(l PlanLine) error {
	var q record.Question
	if err := l.Decode(&q); err != nil {
		return err
	}
	if len(r.Questions) == record.MaxPlanTasks {
		return fmt.Errorf("a plan holds at most %d gated records", record.MaxPlanTasks)
	}
	if r.Questions = append(r.Questions, q); strings.TrimSpace(q.Text) == "" {
		return errors.New(`it has no "question"`)
	}
	return nil
}

func (r *planReader) task(l PlanLine, n int) (err error) {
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
	t.Pointer, err = Desc(t.Desc)
	if err = cmp.Or(among("seat", t.Seat, record.SeatCoder), among("tier", t.Tier, record.ModelTiers...), err); err == nil {
		r.Tasks = append(r.Tasks, t)
	}
	return err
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

// Desc reads a task's desc. Text that does not have the usual shape is its summary.
func Desc(desc string) (p record.Pointer, err error) {
	rest := strings.TrimSpace(desc)
	if head, after, ok := strings.Cut(rest, " for the full contract."); ok && strings.HasPrefix(head, "Read ") {
		document, task, _ := strings.Cut(head[len("Read "):], " Task ")
		if p.Document = strings.TrimPrefix(strings.Trim(document, "`"), "./"); !fs.ValidPath(p.Document) || strings.Contains("/"+strings.ToLower(p.Document), "/.git/") {
			return p, fmt.Errorf("desc points at %.60q, which is not a file of the repository", document)
		}
		p.Number, task = cutNumber(task)
		p.Name, rest = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(task), "("), ")"), after
	}
	accept, only := clauseAt(rest, "acceptance:"), clauseAt(rest, "commit only:")
	// Each clause runs to the other, or to the end.
	clause := func(at, other int) string {
		if other <= at {
			other = len(rest)
		}
		_, text, _ := strings.Cut(rest[at:other], ":")
		return strings.TrimSpace(text)
	}
	p.Summary = strings.TrimSpace(rest[:min(accept, only)])
	if text := clause(accept, only); text != "" {
		// The sentence's full stop is not part of the command, but "./..." is.
		if !strings.HasSuffix(text, "/...") {
			text = strings.TrimSuffix(text, ".")
		}
		if p.Acceptance = text; strings.HasPrefix(text, "`") || text != "" && !strings.ContainsAny(text, "`\n") {
			if p.Acceptance, err = command(text); err != nil {
				return p, fmt.Errorf("Acceptance: %w", err) //nolint:staticcheck // It is the clause's name.
			}
		}
	}
	if text := clause(only, accept); text != "" {
		if p.CommitOnly, err = taskFiles(nil, text); err != nil {
			return p, fmt.Errorf("Commit only: %w", err) //nolint:staticcheck // It is the clause's name.
		}
	}
	return p, nil
}

// clauseAt returns where a label first opens a word in any letter case, or len(s).
func clauseAt(s, label string) int {
	for i := 0; i+len(label) <= len(s); i++ {
		if (i == 0 || s[i-1] <= ' ') && strings.EqualFold(s[i:i+len(label)], label) {
			return i
		}
	}
	return len(s)
}

// Dispatch returns "subagent" or "orchestrator" if a direction asks for that
// kind of dispatch, and otherwise "". A clause that says no does not ask.
func Dispatch(verbatim string) string {
	text := strings.NewReplacer("sub-agent", "subagent", "sub agent", "subagent", "n't", " not", "n’t", " not", " but ", ",").Replace(strings.ToLower(verbatim))
	for clause := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(".,;!?\n", r) }) {
		for word := range strings.FieldsFuncSeq(clause, notAlnum) {
			if slices.Contains([]string{"no", "not", "dont", "never", "without", "avoid", "instead", "than"}, word) {
				break
			}
			if word = strings.TrimSuffix(word, "s"); word == "subagent" || word == "orchestrator" {
				return word
			}
		}
	}
	return ""
}
