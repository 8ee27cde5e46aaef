package record

import (
	"errors"
	"strings"
)

// MaxBriefSize bounds brief.md.
const MaxBriefSize = 256 << 10

// Field is the canonical label of a brief field that the product acts on.
type Field string

// The fields of a brief. Intake maps their other spellings to these.
const (
	FieldSlug          Field = "Slug"
	FieldDefect        Field = "Defect"
	FieldSuccess       Field = "Success criterion"
	FieldScope         Field = "Scope"
	FieldTarget        Field = "Repo + branch target"
	FieldDisposition   Field = "Disposition hint"
	FieldKind          Field = "Kind"
	FieldDifficulty    Field = "Difficulty"
	FieldModel         Field = "Do model"
	FieldTestFile      Field = "Test file"
	FieldExternal      Field = "External dependencies"
	FieldArtifact      Field = "Planning artifact"
	FieldDependsOn     Field = "Depends on"
	FieldStacksOn      Field = "Stacks on"
	FieldConflictsWith Field = "Conflicts with"
	FieldAcceptance    Field = "Acceptance"
	FieldCommitOnly    Field = "Commit only"
	FieldTicket        Field = "Ticket"
	FieldWorkItem      Field = "Work item"
	FieldTasks         Field = "Tasks"
)

// RequiredFields must be set before Do.
var RequiredFields = []Field{FieldSlug, FieldDefect, FieldSuccess, FieldScope, FieldTarget}

// Brief is what is asked: brief.md as intake read it.
type Brief struct {
	Header
	// Blob is the git blob of the brief.md that was read.
	Blob  ObjectID `json:"blob"`
	Title string   `json:"title,omitempty"`

	// Repo and Branch are the two sides of FieldTarget. Repo may be empty.
	Repo   string `json:"repo,omitempty"`
	Branch string `json:"branch,omitempty"`
	// NoChange is the class of a disposition that needs no change, such as "duplicate".
	NoChange string `json:"no_change,omitempty"`
	// DependsOn, StacksOn and ConflictsWith hold PR loop ids, in full.
	DependsOn     []LoopID `json:"depends_on,omitempty"`
	StacksOn      []LoopID `json:"stacks_on,omitempty"`
	ConflictsWith []LoopID `json:"conflicts_with,omitempty"`
	// Acceptance is a shell command that gates the change.
	Acceptance string `json:"acceptance,omitempty"`
	// CommitOnly lists the paths or globs that the change may touch; empty allows all.
	CommitOnly []string `json:"commit_only,omitempty"`
	TestFiles  []string `json:"test_files,omitempty"`
	// Tools are the doctor checks that FieldExternal names.
	Tools []string `json:"tools,omitempty"`

	// Parts are the whole file in order: joining their Text gives its bytes.
	Parts []BriefPart `json:"parts"`
}

// BriefPart is a field with its continuation lines, or a run of prose.
type BriefPart struct {
	// Label is as the author wrote it, and empty for prose.
	Label string `json:"label,omitempty"`
	// Field is set when the label is one that we know.
	Field Field `json:"field,omitempty"`
	// Value has LF line ends. It is empty for a template's placeholder.
	Value string `json:"value,omitempty"`
	// CarriedForward marks prose that an earlier round added, which reviewers do not get.
	CarriedForward bool   `json:"carried_forward,omitempty"`
	Text           string `json:"text"`
}

// Validate implements Record.
func (b *Brief) Validate() error {
	if b.Blob == "" {
		return errors.New("it names no blob")
	}
	return nil
}

// Get returns the first value that is set for a known field, or for any other
// label whatever its letter case. A nil Brief has none.
func (b *Brief) Get(field Field) string {
	if b == nil {
		return ""
	}
	for _, p := range b.Parts {
		if p.Value != "" && (p.Field == field || strings.EqualFold(p.Label, string(field))) {
			return p.Value
		}
	}
	return ""
}

// Missing lists the required fields that are not set.
func (b *Brief) Missing() []Field {
	var missing []Field
	for _, f := range RequiredFields {
		if b.Get(f) == "" {
			missing = append(missing, f)
		}
	}
	return missing
}
