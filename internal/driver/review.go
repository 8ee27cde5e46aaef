package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// review runs the missing reviews side by side. Each is committed as it comes
// in, so one that fails or is killed costs none of the others.
func (l *Loop) review(ctx context.Context, v *View) (*View, error) {
	if after, err := l.restoreReviews(ctx, v); after != v {
		return after, err
	}
	exhibit, err := v.exhibit(ctx, v.Step.Roles...)
	if err != nil {
		return nil, err
	}
	var (
		j    = &journal{view: v}
		errs = make([]error, len(v.Step.Roles))
		all  sync.WaitGroup
	)
	for i, role := range v.Step.Roles {
		keep := func(answer roles.Review, by record.Author) (record.Files, error) {
			review, files := answer.Record(role, by, v.Snapshot.Binding), record.Files{}
			if len(exhibit.Withheld) > 0 && role == leadReviewer(v.Snapshot) {
				review.Findings = append(review.Findings, record.Remark{
					Kind: record.Human, Evidence: exhibit.Withheld[0],
					Text: fmt.Sprintf("No agent reviewed the edits to %s, because they could steer a review. Read them yourself.", verdict.List(exhibit.Withheld)),
				})
			}
			return files, files.Put(record.ReviewFile(role), review)
		}
		all.Go(func() { _, errs[i] = ask(ctx, j, exhibit, Question[roles.Review]{Role: role, Keep: keep}) })
	}
	all.Wait()
	// The worst comes first, because it decides the exit code.
	worst := Worst(errs...)
	return j.view, errors.Join(append([]error{worst}, slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, worst) })...)...)
}

// leadReviewer is the first that is a runner. What holds for all reviews is said once, in its own.
func leadReviewer(s *verdict.Snapshot) record.Role {
	reviewers := s.Config.Reviewers(s.Brief)
	return reviewers[slices.IndexFunc(reviewers, func(role record.Role) bool { return s.Runner(role).Unattended() })]
}

// restoreReviews brings back archived reviews of this very content. Asking
// again would cost money, and would let a rebuild shop for a kinder verdict.
func (l *Loop) restoreReviews(ctx context.Context, v *View) (*View, error) {
	listing := gitstate.Listing{}
	for _, c := range v.Snapshot.Bundle.Iterations {
		for _, role := range v.Step.Roles {
			name := record.ReviewFile(role)
			if blob := v.Records[record.IterationDir(c.Iteration)+"/"+name]; blob != "" && c.Binding == v.Snapshot.Binding {
				listing[name] = blob
			}
		}
	}
	archived, err := l.Repo.Read(listing, nil)
	if err != nil {
		return nil, err
	}
	files := record.Files{}
	for _, r := range record.ParseBundle(archived).Reviews {
		if name := record.ReviewFile(r.Role); r.Judged(v.Snapshot.Binding) && r.Runner.Unattended() {
			files[name] = archived[name]
		}
	}
	if len(files) == 0 {
		return v, nil
	}
	return l.Record(ctx, v, "bring back the reviews of this content", files)
}
