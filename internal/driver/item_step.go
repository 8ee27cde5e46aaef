package driver

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// nextItem is Next for a work item. It first takes in what the user has
// written, and ends by laying out the template that they need next.
func (l *Loop) nextItem(ctx context.Context, v *View, opts RunOptions) (*View, error) {
	v, err := l.takeInDocuments(ctx, v)
	if err != nil {
		return nil, err
	}
	if v, err = l.catchUp(ctx, v); err != nil {
		return nil, err
	}
	if v, err = l.run(ctx, v, opts); err != nil {
		return v, err
	}
	return v, errors.Join(l.layOutTemplate(v), l.assignItem(v))
}

// takeInDocuments commits the edits of the item's documents, and clears away untouched templates.
func (l *Loop) takeInDocuments(ctx context.Context, v *View) (*View, error) {
	files := record.Files{}
	var names []string
	for i := range record.Documents {
		kind := &record.Documents[i]
		for _, name := range kind.Names {
			file, committed := l.Dir()+"/"+name, v.Snapshot.Item.Documents[name].Blob
			text, err := l.editedFile(ctx, file, committed, record.MaxDocumentSize)
			switch {
			case err != nil || text == nil:
			case committed == "" && bytes.Equal(text, render.DocumentTemplate(kind, l.ID)):
				err = os.Remove(l.Repo.Path(file))
			case len(text) > record.MaxDocumentSize:
				_, err = intake.Outline(text)
				err = fault.Heldf("cannot read %s: %w", file, err)
			default:
				files[name], names = text, append(names, name)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	if len(files) == 0 {
		return v, nil
	}
	return l.Record(ctx, v, "take in "+verdict.List(names), files)
}

// awaitedDocument returns the kind of document that the item waits for and does not have, or nil.
func (v *View) awaitedDocument() *record.Document {
	if v == nil || v.Snapshot.Item == nil || v.Status != verdict.Waiting {
		return nil
	}
	kind := record.DocumentNamed(verdict.GraphOf(v.Snapshot.Graph).Node(v.Node).Produces)
	if kind == nil || len(v.Snapshot.Item.Present(kind)) > 0 {
		return nil
	}
	return kind
}

// layOutTemplate puts the awaited document's template in the checkout, uncommitted. It replaces no file.
func (l *Loop) layOutTemplate(v *View) error {
	kind := v.awaitedDocument()
	if kind == nil || l.detached || l.Branch.Name != l.Repo.Branch {
		return nil
	}
	f, err := os.OpenFile(l.Repo.Path(l.Dir()+"/"+kind.Names[0]), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	// A sparse checkout may lack the directory.
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = f.Write(render.DocumentTemplate(kind, l.ID))
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name())) // Half of it would pass for the user's draft.
	}
	v.Notes = append(v.Notes, "a template is in "+l.Dir()+"/"+kind.Names[0])
	return nil
}

// catchUp tells our copy of the ledger what was decided on GitHub, and of the
// item's loops on this clone's own branches: one that was never pushed is waited
// for all the same. It begins no ledger, since one may lie unfetched.
func (l *Loop) catchUp(ctx context.Context, v *View) (*View, error) {
	if err := l.AskAboutItem(ctx); err != nil {
		return nil, err
	}
	if l.detached || len(v.Snapshot.Item.Ledger) == 0 {
		return l.Load(ctx)
	}
	if v.Snapshot.Attested = l.Attested; l.item.asked {
		if err := v.noteItem(ctx, record.ByCLI); err != nil {
			return nil, err
		}
	}
	var errs []error
	err := l.EachOpen(ctx, func(b OpenBranch, inner *View, err error) {
		if err != nil || inner.Loop.ID.Item() != l.ID || inner.Loop.IsItem() {
			return // That branch's own status says what is wrong with it.
		}
		// What GitHub said of this content, or of the pull request's end, is more than we know.
		last, err := l.standing(inner.Loop.ID)
		if err == nil && (last == nil || b.IsLocal() && last.Event == record.EventOpen && last.Head != b.Tip.ID && (last.PR == 0 || last.Binding == inner.Snapshot.Binding && !last.Accepted)) {
			err = inner.Note(ctx, record.ByCLI)
		}
		errs = append(errs, err)
	})
	if err := errors.Join(append(errs, err)...); err != nil {
		return nil, err
	}
	return l.Load(ctx)
}
