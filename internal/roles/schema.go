package roles

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// MaxAnswer bounds a role's answer.
const MaxAnswer = 1 << 20

type schema struct {
	text     []byte
	resolved *jsonschema.Resolved
}

// addSchema adds a schema that answers must fit. A repository's must keep what the shipped one requires.
func (r *Role) addSchema(data []byte) error {
	var s jsonschema.Schema
	if err := json.Unmarshal(data, &s); err != nil {
		return fmt.Errorf("it is not a JSON Schema: %w", err)
	}
	if s.Type != "object" {
		return errors.New(`its "type" must be "object"`)
	}
	if len(r.schemas) > 0 {
		for _, key := range r.schemas[0].resolved.Schema().Required {
			if s.Properties[key] == nil {
				return fmt.Errorf("it must keep the property %q, which git pdca reads", key)
			}
		}
	}
	resolved, err := s.Resolve(nil)
	if err != nil {
		return err
	}
	r.schemas = append(r.schemas, schema{text: data, resolved: resolved})
	return nil
}

// Schema is the JSON Schema of the role's answer.
func (r *Role) Schema() json.RawMessage { return r.schemas[len(r.schemas)-1].text }

// StrictSchema is Schema in the form that every vendor takes: no dialect is
// named, and each object requires all its properties and allows no others.
// It has no patterns, which some providers refuse and others match against the
// whole string. Decode checks them.
func (r *Role) StrictSchema() ([]byte, error) {
	s := r.schemas[len(r.schemas)-1].resolved.Schema().CloneSchemas()
	s.Schema = ""
	tighten(s)
	return json.Marshal(s)
}

// tighten makes s and each schema inside it strict.
func tighten(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	s.Extra, s.Pattern = nil, ""
	children := append([]*jsonschema.Schema{s.Items}, s.AnyOf...)
	children = slices.AppendSeq(children, maps.Values(s.Properties))
	children = slices.AppendSeq(children, maps.Values(s.Defs))
	for _, child := range children {
		tighten(child)
	}
	if s.Properties != nil {
		s.Required = slices.Sorted(maps.Keys(s.Properties))
		s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}} // This is written as false.
	}
}

// Decode checks an answer against the role's schema and reads it into answer,
// whose Validate method, if it has one, gets the last word. The error is
// written for whoever gave the answer.
func Decode[A any](r *Role, data []byte) (answer A, err error) {
	if len(data) > MaxAnswer {
		return answer, fmt.Errorf("it is larger than %d MiB", MaxAnswer>>20)
	}
	data = bytes.TrimPrefix(data, byteOrderMark)
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return answer, fmt.Errorf("it is not one JSON object: %w", err)
	}
	for _, s := range r.schemas {
		if err := s.resolved.Validate(value); err != nil {
			return answer, innermost(err)
		}
	}
	if err := json.Unmarshal(data, &answer); err != nil {
		return answer, err
	}
	if v, ok := any(answer).(interface{ Validate(record.Role) error }); ok {
		err = v.Validate(r.Name)
	}
	return answer, err
}

// innermost shortens a schema's error, which names each place on the way to the
// problem, to the last place and the problem:
//
//	validating root: validating /properties/findings/items: P  becomes  findings[]: P
func innermost(err error) error {
	place, text := "", err.Error()
	for strings.HasPrefix(text, "validating ") {
		place, text, _ = strings.Cut(strings.TrimPrefix(text, "validating "), ": ")
	}
	if place, ok := strings.CutPrefix(place, "/properties/"); ok {
		text = strings.NewReplacer("/properties/", ".", "/items", "[]").Replace(place) + ": " + text
	}
	return errors.New(text)
}
