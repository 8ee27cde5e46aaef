package next

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// judging are the steps that run something and leave the content as it is.
var judging = []verdict.Action{verdict.RunGates, verdict.Review, verdict.Size, verdict.ReviewPlan}

// BeforeSignoff takes the steps that are owed before a person can accept: gates, reviews and the summary.
// It takes none that writes content or prepares a rebuild, so what they accept is what they had.
// It runs nothing on commits that came from elsewhere, which only `next` and `gates` are asked to do.
// With noAgents it calls no runner either.
func BeforeSignoff(ctx context.Context, t *drive.Txn, noAgents bool) error {
	if t.Loop.Subject == verdict.OpenLoop {
		if err := takeInBrief(ctx, t); err != nil {
			return err
		}
	}
	if answersRejection(t.View) {
		if err := archive(ctx, t); err != nil {
			return err
		}
	}
	if t.View.Step().Action == "" {
		return nil
	}
	foreign, err := foreignCommit(ctx, t.Loop)
	if err != nil {
		return err
	}
	steps := Steps(Options{NoGates: foreign != "", NoRunners: noAgents || foreign != ""})
	for _, writes := range []verdict.Action{verdict.Plan, verdict.Build, verdict.Write, verdict.Archive} {
		delete(steps.Actions, writes)
	}
	if err := t.TakeSteps(ctx, steps); err != nil {
		return err
	}
	if noAgents && t.View.Step().Action == verdict.Review {
		t.View.Verdict = t.View.WithoutAgents(t.View.Snapshot)
	}
	if foreign != "" && slices.Contains(judging, t.View.Step().Action) {
		t.View.Notes = append(t.View.Notes, fmt.Sprintf(
			"nothing was run, because %s; read the change with %s, and run next if you trust it on this machine",
			foreign, t.View.Snapshot.Command("diff")))
	}
	return nil
}

// answersRejection reports whether new content waits behind an attempt that a person sent back.
func answersRejection(v *load.View) bool {
	// A rebuild leads to the archive too, but from a later node.
	fromRejection := !v.Passed(verdict.NodePlanning)
	return v.Step().Action == verdict.Archive && fromRejection && !v.SentBack()
}

// foreignCommit says which of a loop's commits this person did not make in this clone, or returns "".
func foreignCommit(ctx context.Context, l *load.Loop) (string, error) {
	me, err := l.Repo.Identity(ctx)
	if err != nil {
		return "", err
	}
	made, err := l.Repo.MadeHere(ctx, l.Branch)
	if err != nil {
		return "", err
	}
	commits, err := l.Repo.Commits(l.Commits)
	if err != nil {
		return "", err
	}
	for _, c := range commits {
		if c.Author == me && made[c.ID] {
			continue
		}
		inert, err := runsNothing(l, c)
		switch {
		case err != nil:
			return "", err
		case inert:
		case c.Author != me:
			return fmt.Sprintf("commit %s is by %s", c.ID.Short(), c.Author), nil
		default:
			return fmt.Sprintf("commit %s was not made in this clone", c.ID.Short()), nil
		}
	}
	return "", nil
}

// runsNothing reports whether a commit holds only records such as a colleague's decision.
// The brief is not one of those, since it can name a command.
func runsNothing(l *load.Loop, c gitstate.Commit) (bool, error) {
	if len(c.Parents) != 1 {
		return false, nil
	}
	parent, err := l.Repo.Commit(c.Parents[0])
	if err != nil {
		return false, err
	}
	diff, err := l.Repo.Diff(parent.Tree, c.Tree)
	if err != nil {
		return false, err
	}
	return len(diff.Without(l.Scope())) == 0 && !slices.Contains(diff.Paths(), l.Dir()+"/"+record.FileBriefText), nil
}

// takeInBrief commits an edit of the brief, and keeps a drafted one true.
func takeInBrief(ctx context.Context, t *drive.Txn) error {
	if err := drive.TakeInBrief(ctx, t); err != nil {
		return err
	}
	return drive.KeepDraftTrue(ctx, t)
}
