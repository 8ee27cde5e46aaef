package newloop

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// The bounds of what a draft quotes, in commits and in characters.
const (
	maxDraftCommits = 20
	maxSubject      = 200
	maxBody         = 1500
)

const draftMark = "Nobody wrote this brief. It follows the commits until you edit it. "

// Work is what a branch has done, for a brief to be drafted from.
type Work struct {
	// Messages are those of its commits, oldest first.
	Messages []string
	// Files are the paths that it changes.
	Files []string
}

// Subject is that of the first commit.
func (w Work) Subject() string {
	if len(w.Messages) == 0 {
		return "Merged work"
	}
	subject, _ := splitMessage(w.Messages[0])
	return subject
}

// Draft returns a brief that says what the commits say, and is marked as a draft.
func (w Work) Draft() ([]byte, error) { return w.Redraft(render.BriefTemplate("")) }

// Redraft brings the drafted parts of a brief up to the work, and keeps whatever was added to it.
func (w Work) Redraft(text []byte) ([]byte, error) {
	text = withTitle(text, w.Subject())
	drafted, err := w.withFields(text, w.said())
	if err != nil {
		// Some message does not read back as it was written. In a code block, any does.
		drafted, err = w.withFields(text, "The commits say:\n\n"+render.CodeBlock(w.said()))
	}
	return drafted, err
}

func (w Work) withFields(text []byte, defect string) (_ []byte, err error) {
	files := make([]string, len(w.Files))
	for i, file := range w.Files {
		files[i] = render.Code(file)
	}
	values := []intake.Value{
		{Field: record.FieldDefect, Text: defect},
		{Field: record.FieldSuccess, Text: record.NoCriterion},
		{Field: record.FieldScope, Text: "The commits change " + phrase.List(files) + "."},
	}
	for _, v := range values {
		if text, err = intake.Replace(text, v); err != nil {
			return nil, err
		}
	}
	brief, err := intake.Brief(text, "")
	if err != nil {
		return nil, err
	}
	// A message describes the work. It never gives a command, a target or any other field.
	if brief.Get(record.FieldDefect) != strings.TrimSpace(defect) {
		return nil, fmt.Errorf("the commits' messages do not read back as the brief's %s", record.FieldDefect)
	}
	return intake.Replace(text, intake.Value{Field: record.FieldDrafted, Text: draftMark + brief.DraftTag()})
}

// said quotes one commit whole, and lists the subjects of several.
func (w Work) said() string {
	if len(w.Messages) <= 1 {
		_, body := splitMessage(strings.Join(w.Messages, ""))
		text := "The commit says: " + w.Subject()
		if body != "" {
			text += "\n"
		}
		for line := range strings.Lines(body) {
			text += "\n" + strings.TrimSpace("> "+strings.TrimSuffix(line, "\n"))
		}
		return text
	}
	lines := []string{"The commits say:", ""}
	for _, message := range w.Messages[:min(len(w.Messages), maxDraftCommits)] {
		subject, _ := splitMessage(message)
		lines = append(lines, "- "+subject)
	}
	if more := len(w.Messages) - maxDraftCommits; more > 0 {
		lines = append(lines, fmt.Sprintf("- and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// splitMessage returns a commit's subject, and its body without trailers such as Signed-off-by.
func splitMessage(message string) (subject, body string) {
	subject, body, _ = strings.Cut(strings.TrimSpace(render.Terminal(message)), "\n\n")
	paragraphs := strings.Split(strings.TrimSpace(body), "\n\n")
	notTrailer := func(line string) bool {
		key, _, found := strings.Cut(line, ": ")
		return !found || !strings.Contains(key, "-") || strings.Contains(key, " ")
	}
	if last := len(paragraphs) - 1; !slices.ContainsFunc(strings.Split(paragraphs[last], "\n"), notTrailer) {
		paragraphs = paragraphs[:last]
	}
	subject = cmp.Or(render.Clip(render.Line(subject), maxSubject), "(no message)")
	return subject, render.Clip(strings.Join(paragraphs, "\n\n"), maxBody)
}

// withTitle replaces the heading on a brief's first line. One that a person has moved is left alone.
func withTitle(text []byte, title string) []byte {
	first, rest, _ := strings.Cut(string(text), "\n")
	if !strings.HasPrefix(first, "# ") {
		return text
	}
	return []byte("# " + render.Markdown(title) + "\n" + rest)
}

// Without returns a brief's text with a field taken out.
func Without(brief *record.Brief, field record.Field) []byte {
	rest := *brief
	rest.Parts = slices.DeleteFunc(slices.Clone(brief.Parts), func(p record.BriefPart) bool {
		return strings.EqualFold(p.Label, string(field))
	})
	return render.Brief(&rest)
}
