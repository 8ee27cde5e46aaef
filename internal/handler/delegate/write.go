package delegate

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// Write has the writer produce what a work item's node asks for.
func Write(ctx context.Context, t *drive.Txn) error {
	v := t.View
	_, err := Ask(ctx, t, Question[roles.Document]{
		Role: record.Writer, Inputs: writerInputs(v),
		Check: func(a roles.Document) error { return CheckWriting([]byte(a.Document)) },
		Keep: func(a roles.Document, by record.Author) (record.Files, error) {
			return WritingFiles(v, v.Node(), []byte(strings.TrimSpace(a.Document)+"\n"), by)
		},
	})
	return err
}

// CheckWriting refuses a text that says nothing.
func CheckWriting(text []byte) error {
	filled, err := intake.HasContent(text)
	if err != nil {
		return err
	}
	if !filled {
		return errors.New("it holds only a template or placeholders")
	}
	return nil
}

// WritingFiles returns the files that keep a node's text: its document, or the self-review.
// They are named from the item's directory, which a document in another tool's folder lies outside.
func WritingFiles(v *load.View, node record.NodeID, text []byte, by record.Author) (record.Files, error) {
	s := v.Snapshot
	if usual := v.Graph().Node(node).Produces; usual != "" {
		name, err := filepath.Rel(s.Dir(), s.PathOf(s.Item.FileOf(usual)))
		return record.Files{filepath.ToSlash(name): text}, err
	}
	return oneFile(
		record.FileAttempt,
		&record.Attempt{Binding: s.Binding, Author: by, Notes: strings.TrimSpace(string(text))},
	)
}
