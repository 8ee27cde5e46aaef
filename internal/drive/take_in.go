package drive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// TakeInBrief commits an edit of brief.md, whether or not the author has.
func TakeInBrief(ctx context.Context, t *Txn) error {
	s := t.View.Snapshot
	file := s.Dir() + "/" + record.FileBriefText
	text, err := editedFile(ctx, t.Loop, file, s.Binding.Brief, record.MaxBriefSize)
	if err != nil {
		return err
	}
	if text != nil {
		files, _, err := newloop.BriefFiles(file, text)
		if err != nil {
			return err
		}
		return t.Record(ctx, "take in the brief", files)
	}
	if s.BriefTakenIn() {
		return nil
	}
	return t.RecordOne(ctx, "take in the brief", record.FileBrief, s.Brief)
}

// TakeInDocuments commits the edits of a work item's documents, and clears away untouched templates.
func TakeInDocuments(ctx context.Context, t *Txn) error {
	files := record.Files{}
	var names []string
	s := t.View.Snapshot
	for _, kind := range s.Item.Folder.Kinds() {
		for _, name := range namesInCheckout(t.Loop.Repo.Path(s.DocumentsDir()), &kind) {
			text, err := editedDocument(ctx, t.View, &kind, name)
			if err != nil {
				return err
			}
			if text != nil {
				files[name], names = text, append(names, name)
			}
		}
	}
	if len(files) == 0 {
		return nil
	}
	var edit gitstate.Edit
	edit.Put(s.DocumentsDir(), files)
	return t.RecordEdit(ctx, "take in "+phrase.List(names), &edit)
}

// namesInCheckout lists the names that a kind of document may have, and the files in dir that support it.
func namesInCheckout(dir string, kind *record.Document) []string {
	names := slices.Clone(kind.Names)
	for _, pattern := range kind.Supporting {
		matches, _ := fs.Glob(os.DirFS(dir), pattern) // It fails only for a malformed pattern.
		names = append(names, matches...)
	}
	return names
}

// editedDocument is editedFile for a document. It removes one that is still our template.
func editedDocument(ctx context.Context, v *load.View, kind *record.Document, name string) ([]byte, error) {
	l := v.Loop
	file, committed := v.Snapshot.PathOf(name), v.Snapshot.Item.Documents[name].Blob
	text, err := editedFile(ctx, l, file, committed, record.MaxDocumentSize)
	switch {
	case err != nil:
		return nil, err
	case text != nil && committed == "" && bytes.Equal(text, render.DocumentTemplate(kind, l.ID)):
		if err := os.Remove(l.Repo.Path(file)); err != nil {
			return nil, fmt.Errorf("clear away the untouched template: %w", err)
		}
		return nil, nil
	case len(text) > record.MaxDocumentSize:
		_, tooLarge := intake.Outline(text)
		return nil, fault.Heldf("cannot read %s: %w", file, tooLarge)
	}
	return text, nil
}

// editedFile returns a file of the current checkout, as git would store it. It
// returns nil unless the loop is checked out here and the file is not the committed blob.
func editedFile(ctx context.Context, l *load.Loop, file string, committed record.ObjectID, limit int) ([]byte, error) {
	if !l.CheckedOut() {
		return nil, nil
	}
	text, err := load.ReadLimited(l.Repo.Path(file), limit)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case gitstate.BlobID(text) == committed:
		return nil, nil
	case len(text) > limit:
		return text, nil // Its reader refuses it, and names the limit.
	}
	blob, err := l.Repo.StoreWorkingFile(ctx, file)
	if err != nil {
		return nil, err
	}
	if blob == committed || blob == "" {
		return nil, nil
	}
	return l.Repo.Blob(blob, limit)
}
