package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// findImported returns an imported loop, which is history like a landed one.
// The checkout's copy serves until the import has reached the target.
func (p *Project) findImported(id record.LoopID) (*Loop, error) {
	l := p.landedLoop(id)
	for _, l.Target = range []gitstate.Branch{p.Base, p.Head} {
		records, err := p.Repo.Records(l.Tree(), l.Dir())
		if err != nil {
			return nil, err
		}
		if isImported(records) {
			l.Imported = true
			return l, nil
		}
	}
	return nil, fmt.Errorf("there is %w %s", ErrNoLoop, id.Short())
}

func isImported(records gitstate.Listing) bool {
	return records[record.FileImported] != "" && records[record.FileGraphState] == ""
}

// historyDirs lists the target's item directories, and those that the checkout
// adds to them and that hold nothing but imported history.
func (p *Project) historyDirs() ([]itemDir, error) {
	dirs, err := p.itemDirs(p.Base.Tip.Tree)
	if err != nil {
		return nil, err
	}
	added, err := p.Repo.Added(p.Base.Tip.Tree, p.Head.Tip.Tree, p.Root())
	if err != nil || !slices.ContainsFunc(added, func(f record.FileChange) bool { return strings.HasSuffix(f.Path, "/"+record.FileImported) }) {
		return dirs, err
	}
	taken := map[string]bool{}
	for _, dir := range dirs {
		taken[dir.name] = true
	}
	for _, f := range added {
		if id, ok := record.LoopAt(p.Root(), f.Path); ok {
			taken[string(id.Item())] = true
		}
	}
	here, err := p.itemDirs(p.Head.Tip.Tree)
	return append(dirs, slices.DeleteFunc(here, func(dir itemDir) bool { return taken[dir.name] })...), err
}

// hasBuiltOn reports whether a tree holds a loop that others can depend on:
// one that was started, or one that was complete when it was imported.
func (p *Project) hasBuiltOn(tree record.ObjectID, id record.LoopID) (bool, error) {
	if has, err := p.Has(tree, id); has || err != nil {
		return has, err
	}
	entry, err := p.Repo.Lookup(tree, id.Dir(p.Root())+"/"+record.FileImported)
	if err != nil || entry.Mode != record.ModeFile {
		return false, err
	}
	data, err := p.Repo.Blob(entry.ID, record.MaxSize)
	var mark record.Imported
	return record.Decode(data, &mark) == nil && mark.State == record.Complete, err
}

// errUnfinished means that an id is that of an imported loop which can go on here.
var errUnfinished = errors.New("was imported unfinished")

// whyTaken says why an imported loop cannot be driven, and its id is not free.
func (l *Loop) whyTaken(ctx context.Context) error {
	v, err := l.Load(ctx)
	switch {
	case err != nil:
		return err
	case v.Snapshot.Bundle.Imported.Finished():
		return fault.Heldf("%s was imported as %s, so it is history; begin a new loop with git pdca start NAME", l.ID, v.State)
	case verdict.Successors(v.Snapshot.Bundle) != "":
		return fault.Heldf("%s was split into %s; go on with those", l.ID, verdict.Successors(v.Snapshot.Bundle))
	}
	return fault.Heldf("%s %w; go on with it by git pdca start %s", l.ID, errUnfinished, l.ID.Short())
}

// resume makes a request go on from the imported loop with its id: from its
// brief, with its last attempt as one more archive.
func (p *Project) resume(ctx context.Context, req StartRequest) (StartRequest, error) {
	l, err := p.findImported(req.ID)
	if err != nil {
		return req, err
	}
	v, err := l.Load(ctx)
	if err != nil {
		return req, err
	}
	old, err := p.Repo.Read(v.Records, nil)
	if err != nil {
		return req, err
	}
	b, files := v.Snapshot.Bundle, record.Files{}
	archive := record.IterationDir(b.AttemptNumber()) + "/"
	built := b.Attempt != nil || b.Summary != nil
	for name, data := range old {
		switch {
		case name == record.FileImported:
		case name == record.FileBrief || name == record.FileBriefText:
			if built {
				files[archive+name] = data
			}
		case record.IsAttemptFile(name):
			if files[name] = nil; built {
				files[archive+name] = data
			}
		case name == record.FilePublish:
			files[name] = nil // That pull request is not this branch's.
		default:
			files[name] = data
		}
	}
	if built {
		carried := intake.CarriedFrom(b, b.AttemptNumber())
		carried.Reason = cmp.Or(carried.Reason, fmt.Sprintf("This attempt was imported as %s, without its patch.", v.State))
		err = files.Put(archive+record.FileCarryForward, carried)
	}
	if req.Brief == nil {
		req.Brief, req.BriefName = intake.HarnessBrief(old[record.FileBriefText]), v.Loop.Dir()+"/"+record.FileBriefText
	}
	maps.Copy(files, req.Files)
	req.Files = files
	return req, err
}

// withoutResumed drops the imported loops that have been started again.
func withoutResumed(history, open []LoopResult) []LoopResult {
	ids := make(map[record.LoopID]bool, len(open))
	for _, r := range open {
		ids[r.ID] = true
	}
	return slices.DeleteFunc(history, func(r LoopResult) bool { return r.Imported && ids[r.ID] })
}
