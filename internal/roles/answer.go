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
	r.schemas = append(r.schemas, schema{text: data, resolved: resolved})
	return err
}

// Schema is the JSON Schema of the role's answer.
func (r *Role) Schema() json.RawMessage { return r.schemas[len(r.schemas)-1].text }

// StrictSchema is Schema in the form that every vendor takes: no dialect is
// named, and each object requires all its properties and allows no others.
func (r *Role) StrictSchema() ([]byte, error) {
	s := r.schemas[len(r.schemas)-1].resolved.Schema().CloneSchemas()
	s.Schema = ""
	tighten(s)
	return json.Marshal(s)
}

func tighten(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	s.Extra = nil
	for _, child := range slices.Concat(slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.Defs)), s.AnyOf) {
		tighten(child)
	}
	tighten(s.Items)
	if s.Properties != nil {
		s.Required = slices.Sorted(maps.Keys(s.Properties))
		s.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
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

// innermost keeps the last of the places that a schema's error walks through.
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

// Build is the builder's answer.
type Build struct {
	Notes               string   `json:"notes"`
	MissingDependencies []string `json:"missing_dependencies"`
}

// Review is the answer of every reviewer, the plan's included.
type Review struct {
	Verdicts []record.VerdictRow `json:"verdicts"`
	Findings []record.Remark     `json:"findings"`
}

// Record returns the answer as a role's review of some content.
func (a Review) Record(role record.Role, by record.Author, of record.Binding) *record.Review {
	return &record.Review{Binding: of, Role: role, Author: by, Verdicts: a.Verdicts, Findings: a.Findings}
}

// Validate holds the answer to the rules of the record that it will become.
func (a Review) Validate(role record.Role) error {
	return a.Record(role, record.Author{Runner: record.Manual}, record.Binding{Change: record.Change{}.Digest()}).Validate()
}

// Ask is the three things that a brief must say.
type Ask struct {
	Defect           string `json:"defect"`
	SuccessCriterion string `json:"success_criterion"`
	Scope            string `json:"scope"`
}

// Plan is the planner's answer. It has no field that holds a command.
type Plan struct {
	Ask
	TestFile  string   `json:"test_file"`
	Questions []string `json:"questions"`
}

// Size is the sizer's answer.
type Size struct {
	// Band is ok, watch or oversized.
	Band    string   `json:"band"`
	Reasons []string `json:"reasons"`
}

// Split is the splitter's answer.
type Split struct {
	Children  []Child `json:"children"`
	Rationale string  `json:"rationale"`
}

// Child is one loop of a Split. Its lists name siblings.
type Child struct {
	Name string `json:"name"`
	Ask
	DependsOn     []string `json:"depends_on"`
	ConflictsWith []string `json:"conflicts_with"`
}

// PullRequest is the publisher's answer.
type PullRequest struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

// Proposals is the act role's answer.
type Proposals struct {
	Proposals []Proposal `json:"proposals"`
}

// Proposal is a change that answers one signal.
type Proposal struct {
	Signal string `json:"signal"`
	// Kind is process or architecture.
	Kind      string `json:"kind"`
	Change    string `json:"change"`
	Rationale string `json:"rationale"`
}

// Document is the writer's answer.
type Document struct {
	Document string `json:"document"`
}
