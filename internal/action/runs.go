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

// maxRuns bounds the runs that are opened. Each repeats the results of those before it.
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
	// A review's run repeats the latest results, and the verdict of any later run waits for this job.
	if run := j.event.run; run != nil && run.Event == "pull_request_review" && !j.again {
		found, err := j.resultsAmong(ctx, v, from, []forge.Run{*run})
		if err != nil {
			return found, err
		}
		if _, missing := found.results.rows(v); len(missing) == 0 {
			return found, nil
		}
	}
	runs, err := j.hub.Runs(ctx, v.Loop.Branch.Name)
	if errors.Is(err, forge.ErrForbidden) && j.mode == modeAll {
		j.log.printf("Earlier runs cannot be read without the permissions actions: read and checks: read.")
		return earlier{}, nil
	} else if err != nil {
		return earlier{}, err
	}
	return j.resultsAmong(ctx, v, from, runs)
}

// resultsAmong returns the results of the first of runs that has any for the view's content and base.
func (j *job) resultsAmong(ctx context.Context, v *load.View, from forge.Repo, runs []forge.Run) (earlier, error) {
	var found earlier
	opened := 0
	for _, run := range runs {
		// The repository of a deleted fork is null on both sides.
		if run.Workflow != j.workflow || !sandboxed(string(run.Event)) || run.Repo != from {
			continue
		}
		same, err := j.sameContent(v, run)
		if err != nil {
			return found, err
		}
		if !same {
			continue
		}
		found.run = cmp.Or(found.run, &run)
		// A run that has not ended has no results yet, unless this job is its second attempt.
		if run.Conclusion == "" && !j.again {
			continue
		}
		results, err := j.resultsOf(ctx, run)
		if err != nil {
			return found, err
		}
		if results != nil && results.Base == newResults(v).Base {
			return earlier{results: results, run: &run}, nil
		}
		opened++
		if opened == maxRuns {
			break
		}
	}
	return found, nil
}

// sameContent reports whether a run's commit differs from the head in this
// loop's records at most. If so, it had the same workflows too.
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
func (j *job) resultsOf(ctx context.Context, run forge.Run) (*results, error) {
	jobs, err := j.hub.Jobs(ctx, run)
	if err != nil {
		return nil, err
	}
	found, flaw := latestResults(jobs)
	if flaw != nil {
		j.log.annotate("warning", "The gate results of "+run.URL+" are not believed: "+flaw.Error(), nil)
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
