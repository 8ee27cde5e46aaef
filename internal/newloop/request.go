// Package newloop makes the first records of a loop, from what a person, an issue or a pull request gives.
package newloop

import (
	"maps"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// Request describes a new PR loop.
type Request struct {
	ID record.LoopID
	// Brief is the author's text, and BriefName what errors call it. Nil starts from the template.
	Brief     []byte
	BriefName string
	// Values fill the fields that the text leaves unset, as do the slug and the target.
	Values []intake.Value
	// FromForm says that the author was not asked for a scope, so a brief that lacks only that says it has none.
	FromForm bool
	// Files are further records, such as lineage.json.
	Files record.Files
}

// Bundle returns the first records of the loop, and its brief.
func (r Request) Bundle(target string) (record.Files, *record.Brief, error) {
	text := r.Brief
	if text == nil {
		text = render.BriefTemplate(r.ID.Short())
	}
	values := append(slices.Clone(r.Values),
		intake.Value{Field: record.FieldSlug, Text: r.ID.Branch()},
		intake.Value{Field: record.FieldTarget, Text: target})
	text, err := intake.Fill(text, values...)
	if err == nil && r.FromForm && lacksOnlyScope(text) {
		text, err = intake.Fill(text, intake.Value{Field: record.FieldScope, Text: record.NoScope})
	}
	if err != nil {
		return nil, nil, fault.Usagef("cannot read %s: %w", r.BriefName, err)
	}
	files, brief, err := BriefFiles(r.BriefName, text)
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(files, r.Files)
	state := &record.GraphState{Loop: r.ID, Graph: record.PRLoop, Started: record.Now()}
	return files, brief, files.Put(record.FileGraphState, state)
}

func lacksOnlyScope(text []byte) bool {
	brief, err := intake.Brief(text, "")
	return err == nil && slices.Equal(brief.Missing(), []record.Field{record.FieldScope})
}

// ItemFiles returns the first records of a work item.
func (r Request) ItemFiles(target string) (record.Files, error) {
	if r.Brief == nil {
		r.Brief = []byte("# " + r.ID + "\n")
	}
	files, _, err := r.Bundle(target)
	if err != nil {
		return nil, err
	}
	state := &record.GraphState{Loop: r.ID, Graph: record.WorkItemLoop, Started: record.Now()}
	return files, files.Put(record.FileGraphState, state)
}

// BriefFiles returns brief.md and its brief.json. name is for errors.
func BriefFiles(name string, text []byte) (record.Files, *record.Brief, error) {
	brief, err := intake.Brief(text, gitstate.BlobID(text))
	if err != nil {
		return nil, nil, fault.Heldf("cannot read %s: %w", name, err)
	}
	// An empty file is not a deletion.
	files := record.Files{record.FileBriefText: append([]byte{}, text...)}
	return files, brief, files.Put(record.FileBrief, brief)
}
