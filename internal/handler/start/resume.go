package start

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// resume makes a request go on from the imported loop with its id: from its
// brief, with its last attempt as one more archive.
func resume(ctx context.Context, p *load.Project, req newloop.Request) (newloop.Request, error) {
	l, err := p.FindImported(req.ID)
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
			files[name] = nil
			if built {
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
		carried.Reason = cmp.Or(
			carried.Reason,
			fmt.Sprintf("This attempt was imported without its patch. It was %s.", v.State().Words()),
		)
		if err := files.Put(archive+record.FileCarryForward, carried); err != nil {
			return req, err
		}
	}
	if req.Brief == nil {
		req.Brief, req.BriefName = intake.HarnessBrief(old[record.FileBriefText]), v.Loop.Dir()+"/"+record.FileBriefText
	}
	maps.Copy(files, req.Files)
	req.Files = files
	return req, nil
}
