package next

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// layOutTemplate puts the awaited document's template in the checkout, uncommitted. It replaces no file.
func layOutTemplate(ctx context.Context, v *load.View) error {
	l, kind := v.Loop, v.AwaitedDocument()
	if kind == nil || !l.CheckedOut() {
		return nil
	}
	file := l.Dir() + "/" + kind.Names[0]
	if _, err := os.Lstat(l.Repo.Path(file)); err == nil {
		return nil
	}
	// The attributes may want it in another encoding.
	text, err := l.Repo.AsCheckedOut(ctx, file, render.DocumentTemplate(kind, l.ID))
	if err != nil {
		return err
	}
	f, err := os.OpenFile(l.Repo.Path(file), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	// A sparse checkout may lack the directory.
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name())) // Half of it would pass for the user's draft.
	}
	v.Notes = append(v.Notes, "a template is in "+file)
	return nil
}
