// Package present fills in the sheet that a person is shown before they decide on a loop. It changes nothing.
package present

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sheet"
)

// Options say whom a sheet is for, and how large it may be.
type Options struct {
	// Person is the signer's name or the @login whose earlier decision counts. If it is empty, anyone's does.
	Person string
	// MaxLines and MaxBytes bound the lines of all diffs, and their size as JSON. Zero is no bound.
	// The files that do not fit become diff.TooLarge, the least important first.
	MaxLines, MaxBytes int
}

// Sheet returns all that a person should see of a loop. Its text is as people and tools wrote it, apart
// from the diffs' lines and headings: a front end passes the rest through diff.Visible or diff.VisibleText.
func Sheet(ctx context.Context, v *load.View, opts Options) (*sheet.Sheet, error) {
	s := &sheet.Sheet{
		Loop: v.Snapshot.ID, Title: title(v), Branch: v.Loop.Branch.Name, Target: v.Snapshot.Target,
		Content: v.Shown(), Gates: gateRows(v), Findings: inWords(v.Findings()),
	}
	if !v.Acceptable() && !v.Done() {
		s.Obstacle = v.Reason()
	}
	s.Proven, s.Unproven = v.Proof()
	var err error
	if s.Notes, err = notes(v); err != nil {
		return nil, err
	}
	if s.Asked, err = asked(v); err != nil {
		return nil, err
	}
	if err := addChange(ctx, v, s, opts.Person); err != nil {
		return nil, err
	}
	if err := addLinesOfFindings(v, s); err != nil {
		return nil, err
	}
	fit(s, opts)
	return s, nil
}

func title(v *load.View) string {
	var stated string
	if brief := v.Snapshot.Brief; brief != nil {
		stated = brief.Title
	}
	return cmp.Or(stated, v.Snapshot.Brief.Get(record.FieldSlug), v.Snapshot.ID.Short())
}

func notes(v *load.View) ([]string, error) {
	if v.Loop.Landed() {
		return slices.Clone(v.Notes), nil // Today's gates did not judge it.
	}
	var notes []string
	// A work item is approved several times, and each time its documents look much the same.
	if v.Snapshot.Item != nil && v.Acceptable() && !v.Done() {
		notes = append(notes, "an accept passes the step "+string(v.Node())+": "+v.Reason())
	}
	if agents := v.Agents(); len(agents) > 0 {
		notes = append(notes, "an agent worked on this change: "+phrase.List(agents))
	}
	for _, id := range v.Loop.Under {
		notes = append(notes, "it builds on "+id.Short()+", which has not landed and must land first")
	}
	ungated, err := v.Ungated()
	if err != nil {
		return nil, err
	}
	if ungated != "" {
		notes = append(notes, ungated)
	}
	return slices.Concat(notes, v.Notes), nil
}

// inWords returns findings with their text as a person reads it.
func inWords(findings []record.Finding) []record.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i].Text = f.Words()
	}
	return findings
}
