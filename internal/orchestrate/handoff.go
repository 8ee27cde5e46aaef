package orchestrate

import (
	"bytes"
	"context"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// HandedOff is what Handoff did.
type HandedOff struct {
	output.Result
	File string `json:"file"`
	// Resume is the command that goes on with a native plan.
	Resume string `json:"resume,omitempty"`
	// Tasks says where a native plan stands. It is absent if the plan has faults.
	Tasks []TaskResult `json:"tasks,omitempty"`
	// Marked lists the tasks of another controller's plan that were just marked done.
	Marked []string `json:"marked"`
}

// addStanding adds where a native plan's tasks stand, or else why that cannot be said.
func (h *HandedOff) addStanding(ctx context.Context, p *load.Project, slug string) error {
	standing, err := PlanWaves(ctx, p, slug)
	if fault.KindOf(err) == fault.Usage {
		h.Reason = err.Error()
		return nil
	}
	if err != nil {
		return err
	}
	h.Tasks, h.Loops = standing.Tasks, standing.Loops
	return nil
}

// Handoff readies a plan for whoever runs it next. It changes nothing in a
// native plan. In another controller's it sets exec_mode, marks done the tasks
// that git shows finished, and keeps every other byte.
func Handoff(ctx context.Context, p *load.Project, slug, execMode string) (*HandedOff, error) {
	f, err := findPlan(ctx, p, slug)
	if err != nil {
		return nil, err
	}
	done, first := &HandedOff{File: f.path, Marked: []string{}}, intake.FirstLine(f.lines)
	switch {
	case first < 0 || f.lines[first].Unreadable():
		return nil, f.requireNoFaults()
	case f.schema() == "":
		done.Resume = p.Program + " run " + slug + " --resume"
		return done, done.addStanding(ctx, p, slug)
	case !f.foreign():
		return nil, f.requireNative()
	case execMode == "":
		return nil, fault.Usagef(
			"%s is in the format %s; say how its controller is to run it, with --exec-mode MODE",
			f.path, record.ForeignSchema)
	}
	f.lines[first].Set("exec_mode", toJSON(execMode))
	if p, err = f.onBase(p); err != nil {
		return nil, err
	}
	commits, err := f.commitsSince(ctx, p)
	if err != nil {
		return nil, err
	}
	unused := indexCommits(commits)
	for i := range f.lines {
		var task struct{ Desc, Status string }
		l := &f.lines[i]
		if l.Type != record.LineTask || l.Decode(&task) != nil {
			continue
		}
		// A commit finishes one task at most, so a task that is already marked done takes its commit too.
		pointer, _ := intake.Desc(task.Desc) // A desc that cannot be read lists no files.
		finished := unused.take(l.ID, pointer.CommitOnly)
		if !finished {
			if finished, err = p.Has(p.Head.Tip.Tree, record.LoopID(slug+"/"+l.ID)); err != nil {
				return nil, err
			}
		}
		if finished && task.Status != "done" {
			l.Set("status", toJSON("done"))
			done.Marked = append(done.Marked, l.ID)
		}
	}
	if text := joinLines(f.lines); !bytes.Equal(text, f.text) {
		f.text = text
		return done, f.save()
	}
	return done, nil
}
