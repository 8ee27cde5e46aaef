package load

import (
	"context"
	"errors"
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// FindImported returns an imported loop, which is history like a landed one.
// The checkout's copy serves until the import has reached the target.
func (p *Project) FindImported(id record.LoopID) (*Loop, error) {
	l := p.LandedLoop(id)
	for _, l.Target = range []gitstate.Branch{p.Base, p.Head} {
		records, err := p.Repo.Records(l.Tree(), l.Dir())
		if err != nil {
			return nil, err
		}
		if IsImported(records) {
			l.Subject = verdict.ImportedLoop
			return l, nil
		}
	}
	return nil, fmt.Errorf("there is %w %s", ErrNoLoop, id.Short())
}

// IsImported reports whether records are those of a loop that was imported and never started here.
func IsImported(records gitstate.Listing) bool {
	return records[record.FileImported] != "" && records[record.FileGraphState] == ""
}

// hasBuiltOn reports whether a tree holds a loop that others can depend on:
// one that was started, or one that was complete when it was imported.
func hasBuiltOn(p *Project, tree record.ObjectID, id record.LoopID) (bool, error) {
	started, err := p.Has(tree, id)
	if err != nil {
		return false, err
	}
	if started {
		return true, nil
	}
	entry, err := p.Repo.Lookup(tree, id.Dir(p.Root())+"/"+record.FileImported)
	if err != nil {
		return false, err
	}
	if entry.Mode != record.ModeFile {
		return false, nil
	}
	data, err := p.Repo.Blob(entry.ID, record.MaxSize)
	if err != nil {
		return false, err
	}
	var mark record.Imported
	return record.Decode(data, &mark) == nil && mark.State == record.Complete, nil
}

// ErrUnfinished means that an id is that of an imported loop which can go on here.
var ErrUnfinished = errors.New("was imported unfinished")

// WhyTaken says why an imported loop cannot be driven, and its id is not free.
func (l *Loop) WhyTaken(ctx context.Context) error {
	v, err := l.Load(ctx)
	switch {
	case err != nil:
		return err
	case v.Snapshot.Bundle.Imported.Finished():
		return fault.Heldf("%s was imported as %s, so it is history; begin a new loop with git pdca start NAME",
			l.ID.Short(), v.State().Words())
	case verdict.Successors(v.Snapshot.Bundle) != "":
		return fault.Heldf("%s was split into %s; go on with those", l.ID.Short(),
			verdict.Successors(v.Snapshot.Bundle))
	}
	return fault.Heldf("%s %w; go on with it by git pdca start %s", l.ID.Short(), ErrUnfinished, l.ID.Short())
}
