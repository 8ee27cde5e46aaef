package next

import (
	"errors"
	"io/fs"
	"os"

	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/render"
)

// layOutTemplate puts the awaited document's template in the checkout, uncommitted. It replaces no file.
func layOutTemplate(v *load.View) error {
	l, kind := v.Loop, v.AwaitedDocument()
	if kind == nil || !l.CheckedOut() {
		return nil
	}
	f, err := os.OpenFile(l.Repo.Path(l.Dir()+"/"+kind.Names[0]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	// A sparse checkout may lack the directory.
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = f.Write(render.DocumentTemplate(kind, l.ID))
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name())) // Half of it would pass for the user's draft.
	}
	v.Notes = append(v.Notes, "a template is in "+l.Dir()+"/"+kind.Names[0])
	return nil
}
