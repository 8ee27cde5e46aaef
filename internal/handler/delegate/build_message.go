package delegate

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// buildTrailer marks a commit of a builder that is a runner. The loop's id follows it.
const buildTrailer = "Pdca-Build: "

// buildMessage is the message of a builder's commit: its own words, or else the brief's, and then our trailers.
func buildMessage(v *load.View, b *built) (string, error) {
	secrets, err := v.Loop.Project.Secrets()
	if err != nil {
		return "", err
	}
	s := v.Snapshot
	subject, body := render.CommitText(b.Message, secrets.Mask)
	if subject == "" || body == "" {
		briefSubject, briefBody := render.CommitText(messageFromBrief(s), secrets.Mask)
		subject, body = cmp.Or(subject, briefSubject, "Build "+s.ID.Short()), briefBody
	}
	subject = byConvention(s.Config.Commits, subject)
	credit := agent.Credit(string(b.Attempt.Runner), b.Attempt.Model)
	return fmt.Sprintf("%s\n\n%s%s\n%s%s\n",
		strings.TrimSpace(subject+"\n\n"+body), agent.AssistedBy, credit, buildTrailer, s.ID), nil
}

// byConvention gives a subject the project's prefix, unless it begins with one such as "fix(auth):" already.
func byConvention(convention config.Commits, subject string) string {
	first, _, _ := strings.Cut(subject, " ")
	if convention.Prefix == "" || strings.HasSuffix(first, ":") || strings.HasPrefix(subject, convention.Prefix) {
		return subject
	}
	initial, size := utf8.DecodeRuneInString(subject)
	return render.Clip(convention.Prefix+" "+string(unicode.ToLower(initial))+subject[size:], render.CommitWidth)
}

// messageFromBrief says what was asked for and why, and for a rebuild what sent the last attempt back.
func messageFromBrief(s *verdict.Snapshot) string {
	paragraphs := whatWasAsked(s.Brief, s.ID)
	if earlier := s.Bundle.Iterations; len(earlier) > 0 {
		paragraphs = append(paragraphs, whyRebuilt(earlier[len(earlier)-1]))
	}
	return strings.Join(paragraphs, "\n\n")
}

// whatWasAsked returns a subject, and then paragraphs. It quotes no field that nobody wrote.
func whatWasAsked(brief *record.Brief, id record.LoopID) []string {
	defect, success := brief.Get(record.FieldDefect), brief.Get(record.FieldSuccess)
	subject := brief.Title
	if subject == "" || subject == id.Short() {
		sentence, _, _ := strings.Cut(render.Line(defect), ". ")
		subject = strings.TrimSuffix(sentence, ".")
	}
	paragraphs := []string{render.Line(subject)}
	task, document := brief.Get(record.FieldTasks), brief.Get(record.FieldArtifact)
	switch {
	case brief.Drafted(): // Its title is the subject of a commit that is already there.
		return []string{`Mend "` + render.Line(subject) + `"`}
	case brief.IsTask() && task != "" && document != "":
		return append(paragraphs, fmt.Sprintf("This is task %s of %s.", task, document))
	}
	if strings.TrimSuffix(render.Line(defect), ".") != subject {
		paragraphs = append(paragraphs, defect)
	}
	if success != "" {
		paragraphs = append(paragraphs, "Done when: "+success)
	}
	return paragraphs
}

func whyRebuilt(c *record.CarryForward) string {
	var reasons []string
	if !c.Automatic() {
		reasons = append(reasons, record.Gist(c.Reason, c.Comments))
	}
	for _, row := range c.Gates {
		reasons = append(reasons, fmt.Sprintf("Gate %s failed", row.ID))
	}
	for _, finding := range c.Findings {
		reasons = append(reasons, finding.Text)
	}
	text := fmt.Sprintf("This reworks attempt %d.", c.Iteration)
	for _, reason := range reasons {
		text += "\n- " + render.Line(reason)
	}
	return text
}
