package delegate

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/runner"
	"github.com/git-pdca/gh-pdca/internal/salvage"
	"github.com/git-pdca/gh-pdca/internal/verdict"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

const buildPool workspace.Pool = "build"

// built is what a builder that gave a valid answer has made.
type built struct {
	// From identifies the content and the assignment that it started from.
	From    record.Digest
	Edits   record.Change
	Attempt record.Attempt
	// Message is the commit message that it proposed, if any.
	Message string
}

// Build has the builder make an attempt. The change, its notes and its cost are
// one commit, so no kill can leave a part that would pass for a person's work.
func Build(ctx context.Context, t *drive.Txn) error {
	l, s := t.Loop, t.View.Snapshot
	tree, err := l.Repo.TreeDigest(l.Branch.Tip.Tree, l.Scope())
	if err != nil {
		return err
	}
	from := record.NewFields("build").
		Add(string(tree), string(s.Binding.Brief), fmt.Sprint(s.Bundle.AttemptNumber())).
		Digest()
	rec, ref := &recorder{txn: t}, workRef(t.View)
	var calls []record.Call
	b := takeSetAside(l, from)
	if b == nil {
		var last record.Call
		b = &built{From: from}
		err = runBuilder(ctx, rec, b, &last)
		if last.Ending != "" {
			calls = append(calls, last) // Each call that did not answer is on record already.
		}
	}
	if err == nil {
		err = commitOrSetAside(context.WithoutCancel(ctx), t, b, calls, ref)
	}
	if err == nil {
		return errors.Join(ref.Drop(ctx, l.Repo), builtEnough(t.View))
	}
	err = namingKeptWork(orWithoutAgent(err, t.View, record.Builder), l.Repo, ref)
	if len(calls) > 0 && !errors.Is(err, gitstate.ErrMoved) {
		err = errors.Join(err, rec.record(ctx, "record a call to the builder", nil, calls...))
	}
	return err
}

// commitOrSetAside commits a build. If that fails, the next run need not pay for it again.
func commitOrSetAside(ctx context.Context, t *drive.Txn, b *built, calls []record.Call, ref salvage.Ref) error {
	err := commitBuild(ctx, t, b, calls)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, errNothingBuilt):
		return errors.Join(err, ref.Drop(ctx, t.Loop.Repo))
	}
	return errors.Join(err, setAside(t.Loop, b))
}

// builtEnough makes sure that no fault of ours can call a builder without end.
func builtEnough(v *load.View) error {
	if v.Step().Action == verdict.Build {
		return fault.Heldf("the builder's work is not an attempt: %s", v.Reason())
	}
	return nil
}

func runBuilder(ctx context.Context, rec *recorder, b *built, last *record.Call) error {
	l := rec.txn.Loop
	req, err := rec.request(ctx, record.Builder, last)
	if err != nil {
		return err
	}
	checkout, lent, err := withDocuments(ctx, rec.txn.View)
	if err != nil {
		return err
	}
	tree, err := gating.Worktree(ctx, l.Project, buildPool, checkout.ID)
	if err != nil {
		return err
	}
	defer func() { _ = tree.Release() }() // The lock ends with us in any case.
	site := newBuildSite(rec.txn.View, tree, checkout, lent)
	req.Postscript, err = site.begin(ctx)
	if err != nil {
		return err
	}
	defer gating.ReadyGates(ctx, l, rec.txn.View)()
	open := func(context.Context) (*runner.Workspace, error) { return runner.Build(l.Repo, tree), nil }
	out, runErr := runRole[roles.Build](ctx, l.Project, l.ID, record.Builder, req, open, nil)
	work, keepErr := site.end(ctx)
	if err := errors.Join(runErr, keepErr); err != nil {
		return err
	}
	if err := whyHeld(work); err != nil {
		return err
	}
	b.Edits, b.Message = work.Edits, out.Answer.CommitMessage
	b.Attempt = record.Attempt{
		Author:              out.Author,
		Notes:               out.Answer.Notes,
		MissingDependencies: out.Answer.MissingDependencies,
	}
	b.Attempt.ConfirmedMissing, err = gating.ConfirmMissing(ctx, l.Project, b.Attempt.MissingDependencies)
	return err
}

// withDocuments returns the commit that the builder starts from, and the files in it that the tip does not have.
func withDocuments(ctx context.Context, v *load.View) (_ gitstate.Commit, lent []string, err error) {
	l, tip := v.Loop, v.Loop.Branch.Tip
	documents, err := v.LentDocuments(ctx)
	if err != nil {
		return tip, nil, err
	}
	var edit gitstate.Edit
	edit.Put("", documents)
	tree, err := l.Repo.WriteTree(ctx, tip.Tree, &edit)
	if err != nil {
		return tip, nil, err
	}
	if tree == tip.Tree {
		return tip, nil, nil
	}
	diff, err := l.Repo.Diff(tip.Tree, tree)
	if err != nil {
		return tip, nil, err
	}
	c, err := l.Repo.WriteScratchCommit(ctx, tree, tip.ID)
	return c, diff.Paths(), err
}

// touchesRecords reports whether a path is a record of any loop, or would take the place of one of ours.
func touchesRecords(l *load.Loop, file string) bool {
	for at := file; at != "."; at = path.Dir(at) {
		if record.IsAnyRecord(l.Project.Root(), at) {
			return true
		}
	}
	return l.Scope().Encloses(file)
}

var errNothingBuilt = errors.New("the builder changed nothing")

func commitBuild(ctx context.Context, t *drive.Txn, b *built, calls []record.Call) error {
	l, v := t.Loop, t.View
	var code, records gitstate.Edit
	code.Apply(b.Edits)
	draft := l.Repo.Draft(l.Branch.Tip.Tree)
	defer draft.Discard()
	if err := draft.Apply(&code); err != nil {
		return err
	}
	diff, err := l.Repo.Diff(l.MergeBase.Tree, draft.Tree)
	if err != nil {
		return err
	}
	s, attempt := v.Snapshot, b.Attempt
	named, err := l.Assistants()
	if err != nil {
		return err
	}
	attempt.AssistedBy = record.Assistants(s.Bundle.Assistants(), named)
	attempt.Files = diff.Without(l.Scope())
	attempt.Binding = record.Binding{Change: attempt.Files.Digest(), Brief: s.Binding.Brief}
	// A builder may stand by an attempt that only a reviewer faulted. The same
	// findings then come back, and the rebuilds' cap takes them to a person.
	rejected := slices.ContainsFunc(s.Bundle.Iterations, func(c *record.CarryForward) bool {
		return !c.Automatic() &&
			(c.Binding == attempt.Binding || attempt.Binding == s.Binding && s.IsContent(c.Binding))
	})
	empty := len(attempt.Files) == 0 && (!s.Brief.IsTask() || !attempt.FoundNothingToChange())
	if len(attempt.ConfirmedMissing) == 0 && (empty || rejected) {
		return fault.Heldf("%w%s; make the brief clearer or make the change yourself, then run %s",
			errNothingBuilt, builderSays(attempt), s.Command("next"))
	}
	files := record.Files{}
	if err := errors.Join(
		files.Put(record.FileAttempt, &attempt),
		files.Put(record.FileTelemetry, s.Bundle.Telemetry.With(calls...)),
	); err != nil {
		return err
	}
	if len(b.Edits) == 0 {
		return t.Record(ctx, "record the attempt", files)
	}
	records.Put(l.Dir(), files)
	if err := draft.Apply(&records); err != nil {
		return err
	}
	if err := draft.Store(ctx); err != nil {
		return err
	}
	message, err := buildMessage(v, b)
	if err != nil {
		return err
	}
	return t.Commit(ctx, draft.Tree, message)
}

// builderSays is what a builder that made no change said of it.
func builderSays(a record.Attempt) string {
	switch {
	case len(a.MissingDependencies) > 0:
		return fmt.Sprintf(" (it lacks %.300s)", phrase.List(a.MissingDependencies))
	case strings.TrimSpace(a.Notes) != "":
		return fmt.Sprintf(" (it says: %.600s)", render.Line(a.Notes))
	}
	return ""
}
