package driver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
)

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

// TakeInBrief commits an edit of brief.md, whether or not the author has.
func (l *Loop) TakeInBrief(ctx context.Context, v *View) (*View, error) {
	file := l.Dir() + "/" + record.FileBriefText
	text, err := l.editedFile(ctx, file, v.Snapshot.Binding.Brief, record.MaxBriefSize)
	if err != nil {
		return nil, err
	}
	files := record.Files{}
	switch {
	case text != nil:
		files, _, err = BriefFiles(file, text)
	case !v.Snapshot.BriefTakenIn():
		err = files.Put(record.FileBrief, v.Snapshot.Brief)
	default:
		return v, nil
	}
	if err != nil {
		return nil, err
	}
	return l.Record(ctx, v, "take in the brief", files)
}

// editedFile returns a file of the current checkout, as git would store it, if
// the loop's branch is checked out here and the file is not the committed blob.
func (l *Loop) editedFile(ctx context.Context, file string, committed record.ObjectID, limit int) ([]byte, error) {
	if l.detached || l.Branch.Name != l.Repo.Branch {
		return nil, nil
	}
	text, err := ReadLimited(l.Repo.Path(file), limit)
	if errors.Is(err, fs.ErrNotExist) || err == nil && gitstate.BlobID(text) == committed {
		return nil, nil
	} else if err != nil || len(text) > limit {
		return text, err
	}
	blob, err := l.Repo.StoreWorkingFile(ctx, file)
	if err != nil || blob == committed || blob == "" {
		return nil, err
	}
	return l.Repo.Blob(blob, limit)
}

// ReadLimited reads a file, cut to limit+1 bytes so that its reader refuses it.
func ReadLimited(name string, limit int) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	text := bytes.NewBuffer([]byte{})
	_, err = text.ReadFrom(io.LimitReader(f, int64(limit)+1))
	return text.Bytes(), errors.Join(err, f.Close())
}
