package act

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

const (
	proposalsDir = "docs/design/proposals/"
	adrDir       = "docs/design/adr/"

	fieldStatus record.Field = "Status"
	fieldSignal record.Field = "Signal"
)

// sections are those of a proposal, and so of the ADR that it becomes.
var sections = []record.Heading{
	{Title: "Context", Spellings: []string{"context"}, Hint: "What forces a decision? Give the evidence."},
	{Title: "Decision", Spellings: []string{"decision"}, Hint: "What will be done, and what was weighed against it?"},
	{Title: "Consequences", Spellings: []string{"consequences"}, Hint: "What gets easier, and what gets harder?"},
}

func topicFile(name string) (string, error) {
	name = strings.TrimSuffix(filepath.Base(name), ".md")
	if !record.IsName(name) || strings.EqualFold(name, "README") {
		return "", fault.Usagef("%q cannot name a proposal; use letters, digits and '-', such as split-the-parser",
			name)
	}
	return name + ".md", nil
}

// Propose writes a proposal into the checkout, and returns its path. A signal, if there is one, is its context.
func Propose(ctx context.Context, p *load.Project, name string, id record.SignalID) (string, error) {
	file, err := topicFile(name)
	if err != nil {
		return "", err
	}
	_, signal, err := find(ctx, p, id)
	if err != nil {
		return "", err
	}
	title := strings.ReplaceAll(strings.TrimSuffix(file, ".md"), "-", " ")
	title = render.Markdown(strings.ToUpper(title[:1]) + title[1:])
	text := fmt.Appendf(nil, "# %s\n\n- **%s:** proposed\n", title, fieldStatus)
	if signal != nil {
		text = fmt.Appendf(text, "- **%s:** %s\n", fieldSignal, render.Line(string(signal.ID)))
	}
	for i, section := range sections {
		body := "<!-- " + section.Hint + " -->"
		if i == 0 && signal != nil {
			body = fmt.Sprintf("Seen in %s: %s", phrase.Count(signal.Loops, "loop"), render.Markdown(signal.Text))
		}
		text = fmt.Appendf(text, "\n## %s\n\n%s\n", section.Title, body)
	}
	return proposalsDir + file, create(p, proposalsDir+file, text)
}

// Accept turns a proposal in the checkout into an ADR beside it, and returns
// the ADR's path. If the proposal answers a signal, the ADR is logged as a change against that.
func Accept(ctx context.Context, p *load.Project, name string) (string, error) {
	file, err := topicFile(name)
	if err != nil {
		return "", err
	}
	from, to := proposalsDir+file, adrDir+file
	text, err := load.ReadLimited(p.Repo.Path(from), record.MaxBriefSize)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fault.Usagef("there is no %s; write it with git pdca act propose %s",
			from, strings.TrimSuffix(file, ".md"))
	} else if err != nil {
		return "", err
	}
	fields, err := readProposal(text)
	if err != nil {
		return "", fault.Heldf("%s: %w", from, err)
	}
	if strings.Contains(fields.Get(fieldStatus), "../adr/") {
		return to, nil
	}
	status := func(link string) intake.Value {
		return intake.Value{Field: fieldStatus, Text: "accepted on " + time.Now().Format(time.DateOnly) + ", " + link}
	}
	adr, adrErr := intake.Replace(text, status("from [its proposal](../proposals/"+file+")"))
	accepted, err := intake.Replace(text, status("as [an ADR](../adr/"+file+")"))
	if err = errors.Join(err, adrErr); err != nil {
		return "", fault.Heldf("%s: %w", from, err)
	}
	h, signal, err := find(ctx, p, record.SignalID(strings.Trim(fields.Get(fieldSignal), "`")))
	if err != nil {
		return "", err
	}
	if err := create(p, to, adr); err != nil {
		return "", err
	}
	if signal != nil {
		if err := h.RecordChange(ctx, signal.ID, fmt.Sprintf("%s (%s)", fields.Title, to)); err != nil {
			return "", err
		}
	}
	// This comes last, so a rerun finishes what a failure cut short.
	return to, atomicfile.Write(p.Repo.Path(from), accepted, 0o666)
}

// find reads the history only if there is a signal to find.
func find(ctx context.Context, p *load.Project, id record.SignalID) (*History, *Signal, error) {
	if id == "" {
		return nil, nil, nil
	}
	h, err := Load(ctx, p)
	if err != nil {
		return nil, nil, err
	}
	signal, err := h.Signal(id)
	return h, signal, err
}

func readProposal(text []byte) (*record.Brief, error) {
	outline, err := intake.Outline(text)
	if err != nil {
		return nil, err
	}
	for _, heading := range sections {
		if s := outline.Find(heading); s == nil || !s.Filled {
			return nil, fmt.Errorf("it needs text under the heading %q. %s", heading.Title, heading.Hint)
		}
	}
	// A status may be a field, a bare line or a section.
	turnedDown := regexp.MustCompile(`(?im)^\W*status\W+(rejected|withdrawn)\b`)
	if status := turnedDown.FindSubmatch(text); status != nil {
		return nil, fmt.Errorf("it was %s; set its %s to proposed first", bytes.ToLower(status[1]), fieldStatus)
	}
	return intake.Brief(text, "")
}

// create writes a file into the checkout, and never over another text.
func create(p *load.Project, file string, text []byte) error {
	path := p.Repo.Path(file)
	switch existing, err := load.ReadLimited(path, len(text)); {
	case err == nil && !bytes.Equal(existing, text):
		return fault.Heldf("%s exists; choose another name", file)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	return atomicfile.Write(path, text, 0o666)
}
