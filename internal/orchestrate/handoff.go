package orchestrate

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/driver"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// HandedOff is what Handoff did.
type HandedOff struct {
	driver.Result
	File string `json:"file"`
	// Resume is the command that goes on with a native plan.
	Resume string `json:"resume,omitempty"`
	// Marked lists the tasks of another controller's plan that were just marked done.
	Marked []string `json:"marked"`
}

// Handoff readies a plan for whoever runs it next. It changes nothing in a
// native plan. In another controller's it sets exec_mode, marks done the tasks
// that git shows finished, and keeps every other byte.
func Handoff(ctx context.Context, p *driver.Project, slug, execMode string) (*HandedOff, error) {
	f, err := findPlan(ctx, p, slug)
	if err != nil {
		return nil, err
	}
	done, first := &HandedOff{File: f.path, Marked: []string{}}, intake.FirstLine(f.lines)
	switch {
	case first < 0 || f.lines[first].Unreadable():
		return nil, f.readable()
	case f.schema() == "":
		done.Resume = driver.Program + " run " + slug + " --resume"
		return done, nil
	case !f.foreign():
		return nil, f.native()
	case execMode == "":
		return nil, fault.Usagef("%s is in the format %s; say how its controller is to run it, with --exec-mode MODE", f.path, record.ForeignSchema)
	}
	f.lines[first].Set("exec_mode", toJSON(execMode))
	if p, err = f.onBase(p); err != nil {
		return nil, err
	}
	commits, err := f.commitsSince(ctx, p)
	if err != nil {
		return nil, err
	}
	for i := range f.lines {
		var task struct{ Desc, Status string }
		l := &f.lines[i]
		if l.Type != record.LineTask || l.Decode(&task) != nil {
			continue
		}
		// A commit finishes one task at most, so those that are done use theirs up.
		pointer, _ := intake.Desc(task.Desc) // What cannot be read shows nothing finished.
		at := slices.IndexFunc(commits, func(c commit) bool { return c.finishes(l.ID, pointer.CommitOnly) })
		finished := at >= 0
		if finished {
			commits = slices.Delete(commits, at, at+1)
		} else if finished, err = p.Has(p.Head.Tip.Tree, record.LoopID(slug+"/"+l.ID)); err != nil {
			return nil, err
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

// commit is a commit's subject and the files that it changes, the plan's aside.
type commit struct {
	subject string
	files   []string
}

// commitsSince lists what is checked out and has been committed since the plan was, or since its base.
func (f *planFile) commitsSince(ctx context.Context, p *driver.Project) ([]commit, error) {
	since := p.Base.Tip.ID
	if versions, err := p.Repo.Touching(ctx, p.Head.Tip.ID, f.path); err != nil {
		return nil, err
	} else if len(versions) > 0 {
		since = versions[0]
	}
	own, err := p.Repo.OwnCommits(ctx, since, p.Head.Tip.ID)
	var commits []commit
	for _, c := range own {
		var parent gitstate.Commit
		if len(c.Parents) > 0 {
			if parent, err = p.Repo.Commit(c.Parents[0]); err != nil {
				return nil, err
			}
		}
		diff, err := p.Repo.Diff(parent.Tree, c.Tree)
		if err != nil {
			return nil, err
		}
		// Work that was undone is not finished.
		undone := true
		files := slices.DeleteFunc(diff.Paths(), func(file string) bool { return strings.HasPrefix(file, record.DirPlans+"/") })
		for _, changed := range diff {
			now, lookErr := p.Repo.Lookup(p.Head.Tip.Tree, changed.Path)
			undone, err = undone && (now.ID == changed.Old || !slices.Contains(files, changed.Path)), errors.Join(err, lookErr)
		}
		if err != nil {
			return nil, err
		}
		if subject, _, _ := strings.Cut(c.Message, "\n"); !undone && !strings.HasPrefix(subject, "Revert ") {
			commits = append(commits, commit{subject: subject, files: files})
		}
	}
	return commits, err
}

// finishes reports whether the commit changes all that a task may commit and
// nothing else, or, for a task that lists no files, names the task.
func (c commit) finishes(id string, only config.Globs) bool {
	if len(only) == 0 {
		words := strings.FieldsFunc(c.subject+" ", func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' })
		return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(strings.TrimRight(word, "."), id) })
	}
	for _, pattern := range only {
		if !slices.ContainsFunc(c.files, config.Globs{pattern}.Match) {
			return false
		}
	}
	return !slices.ContainsFunc(c.files, func(file string) bool { return !only.Match(file) })
}
