package roles_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

func load(tb testing.TB, name record.Role, own record.Files) *roles.Role {
	tb.Helper()
	r, err := roles.Load(name, own)
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func TestShippedRolesAreWhole(t *testing.T) {
	for _, name := range record.ShippedRoles {
		r := load(t, name, nil)
		if _, err := roles.Decode[json.RawMessage](r, r.Stub); err != nil {
			t.Errorf("%s's stub does not fit its schema: %v", name, err)
		}
		if prompt, err := r.Prompt(record.Command, nil); err != nil || strings.Contains(prompt, "from that angle") {
			t.Errorf("%s has no prompt of its own (%v)", name, err)
		}
		strict, err := r.StrictSchema()
		if err != nil {
			t.Fatal(err)
		}
		var s strictSchema
		if err := json.Unmarshal(strict, &s); err != nil || !s.closed() {
			t.Errorf("%s's schema would be refused in strict mode (%v): %s", name, err, strict)
		}
		if strings.Contains(string(strict), `"pattern":`) {
			t.Errorf("%s's schema has a pattern, which some providers refuse: %s", name, strict)
		}
	}
}

type strictSchema struct {
	Type                 string
	Properties           map[string]*strictSchema
	Items                *strictSchema
	Required             []string
	AdditionalProperties *bool
}

func (s *strictSchema) closed() bool {
	for _, p := range s.Properties {
		if !p.closed() {
			return false
		}
	}
	if s.Items != nil {
		return s.Items.closed()
	}
	return s.Type != "object" ||
		len(s.Required) == len(s.Properties) && s.AdditionalProperties != nil && !*s.AdditionalProperties
}

func TestNoReviewerIsGivenNotesOrFeedback(t *testing.T) {
	offered := roles.Inputs{
		roles.Brief:    {Text: "the ask"},
		roles.Notes:    {Text: "private"},
		roles.Feedback: {Text: "private"},
	}
	for _, name := range []record.Role{record.Reviewer, record.Security, record.Adversary, "perf"} {
		prompt, err := load(t, name, nil).Prompt(record.Command, offered)
		if err != nil || !strings.Contains(prompt, "the ask") || strings.Contains(prompt, "private") {
			t.Errorf("%s was told (%v):\n%s", name, err, prompt)
		}
	}
}

func TestAFolderOverridesFileByFile(t *testing.T) {
	r := load(t, record.Security, record.Files{
		"prompt.md":     []byte("\uFEFF{{template \"default\" .}}\r\nMind the {{.Role}} rubric.\r\n"),
		"manifest.toml": []byte("inputs = ['diff']\r\n"),
		"schema.json": []byte(
			`{"type":"object","required":["risk"],"properties":{"risk":{"type":"string"},"findings":{"type":"array"}}}`,
		),
	})
	prompt, err := r.Prompt(record.Command, roles.Inputs{roles.Brief: {Text: "the ask"}, roles.Diff: {Text: "+line"}})
	if err != nil || !strings.Contains(prompt, "trust boundaries") ||
		!strings.Contains(prompt, "Mind the security rubric.\n") ||
		!strings.Contains(prompt, "+line") ||
		strings.Contains(prompt, "the ask") {
		t.Errorf("got (%v):\n%s", err, prompt)
	}
	for answer, valid := range map[string]bool{`{"risk":"","findings":[]}`: true, `{"findings":[]}`: false, `{"risk":"","findings":[1]}`: false} {
		if _, err := roles.Decode[roles.Review](r, []byte(answer)); (err == nil) != valid {
			t.Errorf("%s: %v", answer, err)
		}
	}
}

func TestABadFolderIsRefusedByName(t *testing.T) {
	for _, tt := range [][3]string{
		{"manifest.toml", `inputs = ["brief", "notes"]`, `cannot be given "notes"`},
		{"manifest.toml", `input = ["brief"]`, "one key"},
		{"prompt.md", "use ${{ secrets.X }}", "literal braces"},
		{"prompt.md", "{{.Notes}}", "Notes"},
		{"prompt.md", "\n", "empty"},
		{"promt.md", "x", `did you mean "prompt.md"?`},
		{"schema.json", `{"type":"object"}`, `must keep the property "verdicts"`},
		{"schema.json", `{`, "not a JSON Schema"},
	} {
		_, err := roles.Load(record.Reviewer, record.Files{tt[0]: []byte(tt[1])})
		if fault.KindOf(err) != fault.Usage || !strings.Contains(err.Error(), ".pdca/roles/reviewer/"+tt[0]) ||
			!strings.Contains(err.Error(), tt[2]) {
			t.Errorf("%q: got %v", tt, err)
		}
	}
}

func TestAReviewNeedsEveryElementOnce(t *testing.T) {
	r := load(t, record.Reviewer, nil)
	for _, answer := range []string{
		`{"verdicts":[],"findings":[]}`,
		`{"findings":[]}`,
		"Looks good to me.",
		strings.Replace(string(r.Stub), `"C2"`, `"C1"`, 1),
		strings.Replace(string(r.Stub), `"N/A"`, `"OK"`, 1),
		strings.Replace(string(r.Stub), `"findings": []`, `"findings": [{"kind":"standing","text":"x"}]`, 1),
		strings.Replace(string(r.Stub), `"findings"`, `"finding"`, 1),
	} {
		if _, err := roles.Decode[roles.Review](r, []byte(answer)); err == nil {
			t.Errorf("taken for a review: %s", answer)
		}
	}
}

func TestARefusalNamesOnlyThePlaceAndTheCause(t *testing.T) {
	r := load(t, record.Reviewer, nil)
	_, err := roles.Decode[roles.Review](r, []byte(strings.Replace(string(r.Stub), `"N/A"`, `"OK"`, 1)))
	if err == nil || !strings.HasPrefix(err.Error(), "verdicts[].verdict: enum: OK") {
		t.Errorf("got %v", err)
	}
}

func FuzzFolderAndAnswer(f *testing.F) {
	reviewer := load(f, record.Reviewer, nil)
	f.Add(reviewer.Stub)
	f.Add([]byte(reviewer.Schema()))
	f.Add([]byte(`inputs = ["diff"]`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if review, err := roles.Decode[roles.Review](
			reviewer,
			data,
		); err == nil &&
			len(review.Verdicts) != len(record.Elements) {
			t.Errorf("a review has %d verdicts", len(review.Verdicts))
		}
		for _, file := range roles.Files {
			if r, err := roles.Load(
				record.Reviewer,
				record.Files{file: data},
			); err == nil &&
				len(r.Given(roles.Inputs{roles.Notes: {Text: "x"}})) > 0 {
				t.Error("a reviewer was given notes")
			}
		}
	})
}
