package intake

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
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
	if err != nil {
		return nil, err
	}
	if strings.Count(src, "\n") > maxPlanLines {
		return nil, fmt.Errorf("it has more than %d lines; split the plan", maxPlanLines)
	}
	var lines []PlanLine
	for text := range strings.Lines(src) {
		lines = append(lines, readPlanLine(text))
	}
	return lines, nil
}

// readPlanLine reads the keys that every type of line shares.
func readPlanLine(text string) PlanLine {
	l := PlanLine{Text: text}
	if l.object() == "" {
		return l
	}
	var head struct {
		Type       record.PlanLineType
		ID, Schema json.RawMessage
	}
	l.err = l.Decode(&head)
	if l.err == nil && head.Type == "" {
		l.err = errors.New(`it has no "type"`)
	}
	l.Type, l.Schema = head.Type, string(head.Schema)
	_ = json.Unmarshal(head.ID, &l.ID) // Only some types have an id, and those check it.
	return l
}

// object is the line's JSON, and is empty for a blank line.
func (l PlanLine) object() string { return strings.TrimSpace(strings.TrimPrefix(l.Text, bom)) }

// Unreadable reports whether the line is not a JSON object.
func (l PlanLine) Unreadable() bool { return l.Decode(&struct{}{}) != nil }

// Decode reads the line's keys into the struct that v points to.
func (l PlanLine) Decode(v any) error {
	err := json.Unmarshal([]byte(l.object()), v)
	mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isMismatch && mismatch.Field != "":
		return fmt.Errorf("%q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	case isMismatch || l.object() == "null":
		return errors.New("it is not a JSON object")
	case err == nil:
		return nil
	case strings.Contains(l.object(), "\r"):
		return record.ErrBareCR
	}
	return fmt.Errorf("it is not one whole JSON object (%w); write each record on one line", err)
}

// Set gives a key of the line a JSON value, and keeps every other byte. The
// line must be a whole JSON object.
func (l *PlanLine) Set(key, value string) {
	type extent struct{ start, end int }
	var oldValues []extent // JSON lets a key repeat.

	brace := strings.IndexByte(l.Text, '{')
	decoder := json.NewDecoder(strings.NewReader(l.Text[brace:]))
	_, _ = decoder.Token() // It is the brace.
	end, separator := brace+1, ""
	for decoder.More() {
		name, _ := decoder.Token()
		var old json.RawMessage
		if err := decoder.Decode(&old); err != nil {
			break
		}
		end, separator = brace+int(decoder.InputOffset()), ","
		if name == key {
			oldValues = append(oldValues, extent{end - len(old), end})
		}
	}
	if len(oldValues) == 0 {
		l.Text = fmt.Sprintf("%s%s%q:%s%s", l.Text[:end], separator, key, value, l.Text[end:])
		return
	}
	for _, old := range slices.Backward(oldValues) {
		l.Text = l.Text[:old.start] + value + l.Text[old.end:]
	}
}

// FirstLine returns the index of the first line that is not blank, or -1.
func FirstLine(lines []PlanLine) int {
	return slices.IndexFunc(lines, func(l PlanLine) bool { return l.object() != "" })
}
