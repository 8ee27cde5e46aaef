package intake

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxLabel bounds a label, in bytes. What is longer is a sentence.
const maxLabel = 80

// cutLabel splits "**Label:** value" and its other spellings, such as
// "Label: value", "**Label**: value" and "**Label** — value". Only a label that
// we know may lack the colon after bold or the space after the colon.
func cutLabel(s string) (label, value string, ok bool) {
	s = strings.TrimSpace(s)
	body := strings.TrimLeft(s, "*_")
	emphasis := s[:len(s)-len(body)]
	end := labelEnd(body, emphasis)
	if end <= 0 {
		return "", "", false
	}
	label = strings.TrimSpace(body[:end])
	if label == "" || notAlnum([]rune(label)[0]) {
		return "", "", false
	}
	value, hasColon := cutLabelClose(body[end:], emphasis)
	known := fieldOf(label) != ""
	if !hasColon {
		// "**Scope** creep is a risk" is a sentence; "**Scope** — the parser" is a field.
		afterDash := strings.TrimLeft(value, "—–-")
		return label, strings.TrimSpace(afterDash), known && (afterDash != value || value == "")
	}
	spaced := value == "" || value[0] == ' ' || value[0] == '\t' || emphasis != ""
	return label, strings.TrimSpace(value), known || spaced && !strings.ContainsAny(label, "`*[")
}

// labelEnd returns the offset of the first colon or closing emphasis, or -1.
func labelEnd(body, emphasis string) int {
	head := body[:min(len(body), maxLabel)]
	colon := strings.IndexByte(head, ':')
	closing := strings.Index(head, emphasis)
	if emphasis != "" && closing >= 0 && (colon < 0 || closing < colon) {
		return closing
	}
	return colon
}

// cutLabelClose drops the colon and the closing emphasis, in either order, from what follows a label.
func cutLabelClose(s, emphasis string) (value string, hasColon bool) {
	value, hasColon = strings.CutPrefix(s, ":")
	// This is the first emphasis wherever it stands, as it may cover the value too: "**Label: value**".
	value = strings.Replace(value, emphasis, "", 1)
	if hasColon {
		return value, true
	}
	value = strings.TrimLeft(value, " ")
	// An aside may stand before the colon: "**Label** (optional): value".
	if _, after, found := strings.Cut(value, "):"); found && strings.HasPrefix(value, "(") {
		return after, true
	}
	return strings.CutPrefix(value, ":")
}

// fieldOf returns the field that a label names, or "".
func fieldOf(label string) record.Field {
	switch words(label) {
	case "slug":
		return record.FieldSlug
	case "defect", "goal", "defect goal", "defect or goal":
		return record.FieldDefect
	case "success criterion", "success criteria", "acceptance criterion", "acceptance criteria":
		return record.FieldSuccess
	case "scope", "scope out of scope":
		return record.FieldScope
	case "repo branch target", "repo and branch target", "repo branch", "branch target", "target branch", "target":
		return record.FieldTarget
	case "disposition hint", "disposition":
		return record.FieldDisposition
	case "kind":
		return record.FieldKind
	case "difficulty":
		return record.FieldDifficulty
	case "do model", "builder model":
		return record.FieldModel
	case "test file", "test files", "test path", "test requirement":
		return record.FieldTestFile
	case "external dependencies", "external dependency", "external deps":
		return record.FieldExternal
	case "planning artifact", "plan artifact", "plan source":
		return record.FieldArtifact
	case "depends on", "depends on merged", "dependson", "blocked by":
		return record.FieldDependsOn
	case "stacks on":
		return record.FieldStacksOn
	case "conflicts with":
		return record.FieldConflictsWith
	case "acceptance", "acceptance command":
		return record.FieldAcceptance
	case "commit only":
		return record.FieldCommitOnly
	case "ticket":
		return record.FieldTicket
	case "work item":
		return record.FieldWorkItem
	case "tasks", "task":
		return record.FieldTasks
	}
	return ""
}
