package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// StartRequest describes a new PR loop.
type StartRequest struct {
	ID record.LoopID
	// Brief is the author's text, and BriefName what errors call it. Nil starts from the template.
	Brief     []byte
	BriefName string
	// Values fill the fields that the text leaves unset, as do the slug and the target.
	Values []intake.Value
	// Files are further records, such as lineage.json.
	Files record.Files
}

// Bundle returns the first records of the loop, and its brief.
func (r StartRequest) Bundle(target string) (record.Files, *record.Brief, error) {
	text := r.Brief
	if text == nil {
		text = render.BriefTemplate(r.ID.Short())
	}
	text, err := intake.Fill(text, append(slices.Clone(r.Values),
		intake.Value{Field: record.FieldSlug, Text: r.ID.Branch()}, intake.Value{Field: record.FieldTarget, Text: target})...)
	if err != nil {
		return nil, nil, fault.Usagef("cannot read %s: %w", r.BriefName, err)
	}
	files, brief, err := BriefFiles(r.BriefName, text)
	if err != nil {
		return nil, nil, err
	}
	maps.Copy(files, r.Files)
	return files, brief, files.Put(record.FileGraphState, &record.GraphState{Loop: r.ID, Graph: record.PRLoop, Started: now()})
}

// Start begins a loop on the current branch, or on a new one when that is the
// target or has the loop that this one sits on. Starting it again changes nothing.
func (p *Project) Start(ctx context.Context, req StartRequest) (*View, error) {
	if err := p.pointAtItem(ctx, &req); err != nil {
		return nil, err
	}
	files, brief, err := req.Bundle(p.Base.Name)
	if err != nil {
		return nil, err
	}
	current, err := p.Current(ctx)
	if err != nil {
		return nil, err
	}
	if current.ID == req.ID && !current.Landed {
		return current.restart(ctx, req, files)
	}
	if err = p.Unused(ctx, req.ID); errors.Is(err, errUnfinished) {
		if req, err = p.resume(ctx, req); err == nil {
			files, brief, err = req.Bundle(p.Base.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	branch, at := p.Head, p.Head.Tip
	switch {
	case current.ID != "" && !current.IsItem() && branch.Name == p.Base.Name:
		return nil, fault.Heldf("%s has %s, which is not on %s yet; push it first", branch.Name, current.ID, p.Base.Label())
	case current.ID != "" && !current.IsItem() && (current.Landed || !slices.Contains(verdict.Prerequisites(brief), current.ID)):
		return nil, fault.Heldf("this branch belongs to %s; run git switch %s first, or stack on it with --stacks-on %s",
			current.ID, p.Base.Name, current.ID.Short())
	case current.IsItem(), branch.Name == p.Default.Name && p.Base.Name != p.Default.Name:
		// What is checked out is no part of the change: a work item's documents, or another target.
		target, err := p.Repo.FindBranch(p.Base.Name, gitstate.Heads, gitstate.Origin)
		if err != nil {
			return nil, err
		}
		at = target.Tip
		fallthrough
	case current.ID != "", branch.Name == p.Base.Name, !branch.IsLocal():
		if n := len(current.commits); n > 0 && branch.Name == p.Base.Name {
			p.Tell(Event{Text: fmt.Sprintf("%s has %s that %s lacks; push before you sign off, unless that is part of this change",
				branch.Name, verdict.Count(n, "commit"), p.Base.Label())})
		}
		if branch, err = p.newBranch(ctx, req.ID.Branch(), at); err != nil {
			return nil, err
		}
	}
	return p.Begin(ctx, req.ID, branch, files)
}

// Unused returns nil if no loop, landed or open, has the id.
func (p *Project) Unused(ctx context.Context, id record.LoopID) error {
	l, err := p.Find(ctx, id)
	switch {
	case errors.Is(err, ErrNoLoop):
		return nil
	case err != nil:
		return err
	case l.Imported:
		return l.whyTaken(ctx)
	case l.Landed:
		return fault.Heldf("%s has landed, and its id is spent; choose another", id)
	}
	return fault.Heldf("%s has already begun; run git switch %s", id, l.Branch.Name)
}

func (p *Project) newBranch(ctx context.Context, name string, at gitstate.Commit) (gitstate.Branch, error) {
	if _, err := p.Repo.FindBranch(name, gitstate.Heads); err == nil {
		return gitstate.Branch{}, fault.Heldf("the branch %s exists; switch to it and start the loop there, or choose another name", name)
	}
	// Fail before the switch, not after it.
	if _, err := p.Repo.Identity(ctx); err != nil {
		return gitstate.Branch{}, err
	}
	branch, err := p.Repo.SwitchNew(ctx, name, at)
	if err == nil {
		p.Head = branch
	}
	return branch, err
}

// Begin commits a new loop's first records on a local branch, checked out or not.
func (p *Project) Begin(ctx context.Context, id record.LoopID, branch gitstate.Branch, files record.Files) (*View, error) {
	l := &Loop{Project: p, ID: id, Branch: branch, Onto: p.Base, Target: p.Base, MergeBase: branch.Tip}
	err := l.Drive(ctx, func() error {
		_, err := l.Record(ctx, nil, "start", files)
		return err
	})
	if err == nil {
		l, err = p.LoopOn(ctx, l.Branch, p.Base)
	}
	if err != nil {
		return nil, err
	}
	return l.Load(ctx)
}

// restart gives a brief to a loop that has none, and never replaces one.
func (l *Loop) restart(ctx context.Context, req StartRequest, files record.Files) (v *View, err error) {
	err = l.Drive(ctx, func() error {
		if v, err = l.Load(ctx); err != nil {
			return err
		}
		if v, err = l.TakeInBrief(ctx, v); err != nil {
			return err
		}
		if req.Brief == nil && len(req.Values) == 0 || gitstate.BlobID(files[record.FileBriefText]) == v.Snapshot.Binding.Brief {
			return nil
		}
		if !verdict.Blank(v.Snapshot.Brief) || v.Snapshot.BriefErr != nil {
			return fault.Heldf("%s already has a brief; edit %s/%s and run git pdca next", l.ID, l.Dir(), record.FileBriefText)
		}
		delete(files, record.FileGraphState)
		v, err = l.Record(ctx, v, "take in the brief", files)
		return err
	})
	return v, err
}
