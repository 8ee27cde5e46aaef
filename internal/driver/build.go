package driver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/runner"
	"github.com/git-pdca/gh-pdca/internal/verdict"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

const buildPool workspace.Pool = "build"

// BuildTrailer marks a commit of a builder that is a runner. The loop's id follows it.
const BuildTrailer = "Pdca-Build: "

// built is what a builder that gave a valid answer has made.
type built struct {
	// From identifies the content and the assignment that it started from.
	From    record.Digest
	Edits   record.Change
	Attempt record.Attempt
}

// build has the builder make an attempt. The change, its notes and its cost are
// one commit, so no kill can leave a part that would pass for a person's work.
func (l *Loop) build(ctx context.Context, v *View) (*View, error) {
	tree, err := l.Repo.TreeDigest(l.Branch.Tip.Tree, l.scope())
	if err != nil {
		return nil, err
	}
	from := record.NewFields("build").Add(string(tree), string(v.Snapshot.Binding.Brief), fmt.Sprint(v.Snapshot.Bundle.AttemptNumber())).Digest()
	j, b := &journal{view: v}, l.takeSetAside(from)
	var calls []record.Call
	if b == nil {
		b, calls = &built{From: from}, make([]record.Call, 1)
		if err = l.runBuilder(ctx, j, b, &calls[0]); calls[0].Ending == "" {
			return j.view, err
		}
	}
	if err == nil {
		var after *View
		if after, err = l.commitBuild(context.WithoutCancel(ctx), j.view, b, calls); err == nil {
			return after, builtEnough(after)
		}
		if !errors.Is(err, errNothingBuilt) {
			err = errors.Join(fmt.Errorf("%w; the builder's work is kept for the next run", err), l.setAside(b))
		}
	}
	if len(calls) > 0 && !errors.Is(err, gitstate.ErrMoved) {
		err = errors.Join(err, j.record(ctx, "record a call to the builder", nil, calls...))
	}
	return j.view, err
}

// builtEnough makes sure that no fault of ours can call a builder without end.
func builtEnough(v *View) error {
	if v.Step.Action == verdict.Build {
		return fault.Heldf("the builder's work is not an attempt: %s", v.Reason)
	}
	return nil
}

func (l *Loop) runBuilder(ctx context.Context, j *journal, b *built, last *record.Call) error {
	req, _, err := j.request(ctx, record.Builder, last)
	if err != nil {
		return err
	}
	checkout, lent, err := l.withDocuments(ctx)
	if err != nil {
		return err
	}
	tree, err := l.Worktree(ctx, buildPool, checkout.ID)
	if err != nil {
		return err
	}
	defer func() { _ = tree.Release() }() // The lock ends with us in any case.
	start := checkout.Tree
	if l.Config.Worktree.Setup != "" {
		// What the set-up leaves behind is not the builder's change.
		if start, err = tree.Snapshot(ctx); err != nil {
			return err
		}
	}
	defer l.readyGates(ctx, j.view)()
	open := func(context.Context) (*runner.Workspace, error) { return runner.Build(l.Repo, tree, start), nil }
	out, err := runRole[roles.Build](ctx, l.Project, l.ID, record.Builder, req, open, nil)
	if err != nil {
		return err
	}
	end, err := tree.Snapshot(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	if b.Edits, err = l.Repo.Diff(start, end); err != nil {
		return err
	}
	b.Edits = slices.DeleteFunc(b.Edits, func(f record.FileChange) bool { return l.touchesRecords(f.Path) || slices.Contains(lent, f.Path) })
	b.Attempt = record.Attempt{Author: out.Author, Notes: out.Answer.Notes, MissingDependencies: out.Answer.MissingDependencies}
	b.Attempt.ConfirmedMissing, err = l.ConfirmMissing(ctx, b.Attempt.MissingDependencies)
	return err
}

// withDocuments returns the commit that the builder starts from, and the files in it that the tip does not have.
func (l *Loop) withDocuments(ctx context.Context) (_ gitstate.Commit, lent []string, err error) {
	tip := l.Branch.Tip
	var edit gitstate.Edit
	edit.Put("", l.Documents)
	tree, err := l.Repo.WriteTree(ctx, tip.Tree, &edit)
	if err != nil || tree == tip.Tree {
		return tip, nil, err
	}
	diff, err := l.Repo.Diff(tip.Tree, tree)
	if err != nil {
		return tip, nil, err
	}
	c, err := l.Repo.WriteScratchCommit(ctx, tree, tip.ID)
	return c, diff.Paths(), err
}

// touchesRecords reports whether a path is a record of any loop, or would take the place of one of ours.
func (l *Loop) touchesRecords(file string) bool {
	for at := file; at != "."; at = path.Dir(at) {
		if record.IsAnyRecord(l.Root(), at) {
			return true
		}
	}
	return l.scope().Encloses(file)
}

var errNothingBuilt = errors.New("the builder changed nothing")

func (l *Loop) commitBuild(ctx context.Context, v *View, b *built, calls []record.Call) (*View, error) {
	var code, records gitstate.Edit
	code.Apply(b.Edits)
	draft := l.Repo.Draft(l.Branch.Tip.Tree)
	defer draft.Discard()
	if err := draft.Apply(&code); err != nil {
		return nil, err
	}
	diff, err := l.Repo.Diff(l.MergeBase.Tree, draft.Tree)
	if err != nil {
		return nil, err
	}
	s, attempt := v.Snapshot, b.Attempt
	attempt.Files = diff.Without(l.scope())
	attempt.Binding = record.Binding{Change: attempt.Files.Digest(), Brief: s.Binding.Brief}
	// A builder may stand by an attempt that only a reviewer faulted. The same
	// findings then come back, and the rebuilds' cap takes them to a person.
	rejected := slices.ContainsFunc(s.Bundle.Iterations, func(c *record.CarryForward) bool { return !c.Automatic() && c.Binding == attempt.Binding })
	if len(attempt.ConfirmedMissing) == 0 && (len(attempt.Files) == 0 || rejected) {
		return nil, fault.Heldf("%w%s; make the brief clearer or make the change yourself, then run %s", errNothingBuilt, excuse(attempt), s.Command("next"))
	}
	files := record.Files{}
	if err := errors.Join(files.Put(record.FileAttempt, &attempt), files.Put(record.FileTelemetry, s.Bundle.Telemetry.With(calls...))); err != nil {
		return nil, err
	}
	if len(b.Edits) == 0 {
		return l.Record(ctx, v, "record the attempt", files)
	}
	records.Put(l.Dir(), files)
	if err := draft.Apply(&records); err != nil {
		return nil, err
	}
	if err := draft.Store(ctx); err != nil {
		return nil, err
	}
	if err := l.Commit(ctx, draft.Tree, l.Branch.Tip.ID, buildMessage(s, attempt.Author)); err != nil {
		return nil, err
	}
	return l.Load(ctx)
}

// excuse is what a builder that made no change said of it.
func excuse(a record.Attempt) string {
	switch {
	case len(a.MissingDependencies) > 0:
		return fmt.Sprintf(" (it lacks %.300s)", verdict.List(a.MissingDependencies))
	case strings.TrimSpace(a.Notes) != "":
		return fmt.Sprintf(" (it says: %.600s)", render.Line(a.Notes))
	}
	return ""
}

func buildMessage(s *verdict.Snapshot, by record.Author) string {
	subject := s.Brief.Title
	if subject == "" || subject == s.ID.Short() {
		subject = "Build " + s.ID.Short()
	}
	return fmt.Sprintf("%.72s\n\nAttempt %d at %s/%s, by %s.\n\n%s%s\n", render.Line(subject), s.Bundle.AttemptNumber(),
		s.Dir(), record.FileBriefText, cmp.Or(render.Line(by.Model), string(by.Runner)), BuildTrailer, s.ID)
}

func (l *Loop) setAsideFile() string {
	return filepath.Join(l.Repo.StateDir(), "builds", record.NewFields("loop").Add(string(l.ID)).Digest().Short())
}

// setAside keeps paid work that could not be committed, as when it would
// overwrite the user's edits.
func (l *Loop) setAside(b *built) error {
	data, err := json.Marshal(b)
	return errors.Join(err, atomicfile.WritePrivate(l.setAsideFile(), data))
}

// takeSetAside returns work that was set aside from the same start, or nil. It
// is only a saving, so whatever is wrong with it, the builder runs again.
func (l *Loop) takeSetAside(from record.Digest) *built {
	var b built
	data, err := os.ReadFile(l.setAsideFile())
	if err != nil || os.Remove(l.setAsideFile()) != nil || json.Unmarshal(data, &b) != nil || b.From != from {
		return nil
	}
	for _, f := range b.Edits {
		if _, err := l.Repo.Blob(f.New, 0); f.New != "" && err != nil {
			return nil
		}
	}
	return &b
}
