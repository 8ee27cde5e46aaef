package action

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxRuns bounds the runs whose jobs are read. Each repeats the results of those before it.
const maxRuns = 5

// earlier is what GitHub has on record of the gates of some content.
type earlier struct {
	// results is nil if no run left any for this base.
	results *results
	// run left the results or, with none, is the latest. It is nil if there was no run.
	run *forge.Run
}

// findResults looks for a run of the gates workflow on the view's content.
// Only GitHub's record of a run says which workflow it was, and on what: the
// results cannot vouch for themselves.
func (j *job) findResults(ctx context.Context, v *load.View, from forge.Repo) (earlier, error) {
	if len(v.Snapshot.Gates) == 0 {
		return earlier{}, nil
	}
	s := search{job: j, view: v, from: from, opened: map[int64]bool{}}
	for _, list := range j.runSources(v) {
		runs, err := list(ctx)
		if errors.Is(err, forge.ErrForbidden) && j.mode == modeAll {
			j.log.printf("Earlier runs cannot be read without the permissions actions: read and checks: read.")
			return earlier{}, nil
		}
		if err != nil {
			return s.found, err
		}
		if err := s.among(ctx, runs); err != nil {
			return s.found, err
		}
		if s.found.results != nil {
			break
		}
	}
	return s.found, nil
}

// search is one look for the results of a view's content and base.
type search struct {
	*job
	view *load.View
	// from is the repository of the commits that count.
	from  forge.Repo
	found earlier
	// opened holds the runs that were read, and withJobs counts those of them that had any.
	opened   map[int64]bool
	withJobs int
}

// among reads runs, newest first, until one has the results.
func (s *search) among(ctx context.Context, runs []forge.Run) error {
	for _, run := range runs {
		// The repository of a deleted fork is null on both sides.
		ours := run.Workflow == s.workflow && sandboxed(string(run.Event)) &&
			run.Repo == s.from && run.Branch == s.view.Loop.Branch.Name
		if !ours || run.Conclusion == forge.Skipped || s.opened[run.Number] || s.withJobs == maxRuns {
			continue
		}
		same, err := s.sameContent(s.view, run)
		if err != nil {
			return err
		}
		if !same {
			continue
		}
		if s.found.run == nil || run.Number >= s.found.run.Number {
			s.found.run = &run
		}
		// A run that has not ended has no results yet, unless this job is its second attempt.
		if run.Conclusion == forge.Held || run.Conclusion == forge.Unfinished && !s.again {
			continue
		}
		results, err := s.resultsOf(ctx, run)
		if err != nil {
			return err
		}
		if results != nil && results.Base == newResults(s.view).Base {
			s.found = earlier{results: results, run: &run}
			return nil
		}
	}
	return nil
}

// sameContent reports whether a run's commit differs from the head in this
// loop's records at most.
func (j *job) sameContent(v *load.View, run forge.Run) (bool, error) {
	l, tree := v.Loop, run.Tree
	if commit, err := j.repo.Resolve(string(run.Commit)); err == nil {
		tree = commit.Tree
	} else if !errors.Is(err, gitstate.ErrNotFound) {
		return false, err
	}
	// A commit that was amended is gone, and its tree may be here all the same.
	has, err := j.repo.HasTree(tree)
	if err != nil {
		return false, err
	}
	if !has {
		return false, nil
	}
	digest, err := j.repo.TreeDigest(tree, record.ScopeOf(l.Project.Root(), l.ID))
	return digest == v.Snapshot.Tree, err
}

// resultsOf returns what the latest attempt at a run left, or nil.
func (s *search) resultsOf(ctx context.Context, run forge.Run) (*results, error) {
	jobs, err := s.hub.Jobs(ctx, run)
	if err != nil {
		return nil, err
	}
	s.opened[run.Number] = true
	s.withJobs += min(len(jobs), 1)
	found, flaw := latestResults(jobs)
	if flaw != nil {
		s.log.annotate("warning", "The gate results of "+run.URL+" are not believed: "+flaw.Error(), nil)
	}
	return found, nil
}

// latestResults returns what the latest attempt at the one job that ran the gates left, or nil.
func latestResults(jobs []github.Job) (*results, error) {
	slices.SortFunc(jobs, func(a, b github.Job) int { return cmp.Compare(b.ID, a.ID) })
	var (
		found   *results
		foundIn string
	)
	for _, job := range jobs {
		ended := job.Conclusion == "SUCCESS" || job.Conclusion == "FAILURE"
		superseded := found != nil && job.Name == foundIn
		if !ended || superseded {
			continue
		}
		left, err := readResults(job.Annotations.Nodes)
		if err != nil {
			return nil, err
		}
		if left == nil {
			continue
		}
		if found != nil {
			return nil, errors.New("more than one job ran the gates; keep one, with no matrix")
		}
		found, foundIn = left, job.Name
	}
	return found, nil
}
