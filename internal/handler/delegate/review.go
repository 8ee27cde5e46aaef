package delegate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/runner"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Review runs the missing reviews side by side. Each is committed as it comes
// in, so one that fails or is killed costs none of the others.
func Review(ctx context.Context, t *drive.Txn) error {
	v := t.View
	archived, err := archivedReviews(v)
	if err != nil {
		return err
	}
	if len(archived) > 0 {
		if err := t.Record(ctx, "bring back the reviews of this content", archived); err != nil {
			return err
		}
		if t.View != v {
			return nil
		}
	}
	reviewers := v.Step().Roles
	tellOfRisk(v)
	shown, err := exhibit(ctx, v, reviewers...)
	if err != nil {
		return err
	}
	var (
		rec  = &recorder{txn: t}
		errs = make([]error, len(reviewers))
		all  sync.WaitGroup
	)
	// Exhibits are made first, since a review that comes in moves the branch.
	exhibits, seen := make([]*runner.Exhibit, len(reviewers)), make([]record.Digest, len(reviewers))
	for i, role := range reviewers {
		if exhibits[i], seen[i], err = exhibitFor(ctx, v, role, shown); err != nil {
			return err
		}
	}
	for i, role := range reviewers {
		keep := func(answer roles.Review, by record.Author) (record.Files, error) {
			review := answer.Record(role, by, v.Snapshot.Binding)
			review.Files, review.Since = v.Snapshot.UnlistedFiles(), seen[i]
			if len(shown.Withheld) > 0 && role == leadReviewer(v.Snapshot) {
				review.Findings = append(review.Findings, withheldRemark(shown.Withheld))
			}
			return oneFile(record.ReviewFile(role), review)
		}
		all.Go(func() { _, errs[i] = ask(ctx, rec, exhibits[i], Question[roles.Review]{Role: role, Keep: keep}) })
	}
	all.Wait()
	for i, role := range reviewers {
		errs[i] = orWithoutAgent(errs[i], v, role)
	}
	// The worst comes first, because it decides the exit code.
	worst := fault.Worst(errs...)
	others := slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, worst) })
	return errors.Join(append([]error{worst}, others...)...)
}

// tellOfRisk says why the adversary is about to review a task.
func tellOfRisk(v *load.View) {
	s := v.Snapshot
	risk := s.Config.TaskRisk(s.Brief, s.Change)
	if risk != "" && slices.Contains(v.Step().Roles, record.Adversary) {
		text := fmt.Sprintf("%s gets the adversary's review too, because %s", s.ID.Short(), risk)
		v.Loop.Project.Tell(load.Event{Loop: s.ID, Text: text})
	}
}

func withheldRemark(files []string) record.Remark {
	return record.Remark{
		Kind:     record.Human,
		Evidence: files[0],
		Text: fmt.Sprintf("No agent reviewed the edits to %s, because they could steer a review. Read them yourself.",
			phrase.List(files)),
	}
}

func oneFile(name string, r record.Record) (record.Files, error) {
	files := record.Files{}
	return files, files.Put(name, r)
}

// leadReviewer is the first that is a runner, and is not waived. What holds for all reviews is said once, in its own.
func leadReviewer(s *verdict.Snapshot) record.Role {
	reviewers := s.Config.Reviewers(s.Brief, s.Change)
	waived := verdict.Summary(s).WaivedReviews
	return reviewers[slices.IndexFunc(reviewers, func(role record.Role) bool {
		isWaived := slices.ContainsFunc(waived, func(w record.ReviewWaiver) bool { return w.Role == role })
		return s.Runner(role).Unattended() && !isWaived
	})]
}

// archivedReviews returns the owed reviews that an earlier attempt got for this very
// content. Asking again would cost money, and would let a rebuild shop for a kinder verdict.
func archivedReviews(v *load.View) (record.Files, error) {
	s, listing := v.Snapshot, gitstate.Listing{}
	for _, c := range s.Bundle.Iterations {
		for _, role := range v.Step().Roles {
			name := record.ReviewFile(role)
			if blob := v.Records[record.IterationDir(c.Iteration)+"/"+name]; blob != "" && s.IsContent(c.Binding) {
				listing[name] = blob
			}
		}
	}
	archived, err := v.Loop.Repo.Read(listing, nil)
	if err != nil {
		return nil, err
	}
	files := record.Files{}
	for _, r := range record.ParseBundle(archived).Reviews {
		if s.Reviewed(r) && r.Runner.Unattended() {
			name := record.ReviewFile(r.Role)
			files[name] = archived[name]
		}
	}
	return files, nil
}

// ReviewPlan has the plan reviewer review the brief.
func ReviewPlan(ctx context.Context, t *drive.Txn) error {
	binding := t.View.Snapshot.Binding
	keep := func(a roles.Review, by record.Author) (record.Files, error) {
		return oneFile(record.ReviewFile(record.PlanReviewer), a.Record(record.PlanReviewer, by, binding))
	}
	_, err := Ask(ctx, t, Question[roles.Review]{Role: record.PlanReviewer, Keep: keep})
	return err
}
