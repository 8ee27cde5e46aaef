package action

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/driver"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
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
func (j *job) findResults(ctx context.Context, v *driver.View, from forge.Repo) (earlier, error) {
	if len(v.Snapshot.Gates) == 0 {
		return earlier{}, nil
	}
	// A review's run repeats the latest results, and the verdict of any later run waits for this job.
	if run := j.event.run; run != nil && run.Event == "pull_request_review" && !j.again {
		found, err := j.resultsAmong(ctx, v, from, []forge.Run{*run})
		if _, missing := found.results.rows(v); err != nil || len(missing) == 0 {
			return found, err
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

func (j *job) resultsAmong(ctx context.Context, v *driver.View, from forge.Repo, runs []forge.Run) (earlier, error) {
	var found earlier
	opened := 0
	for _, run := range runs {
		// The repository of a deleted fork is null on both sides.
		if run.Workflow != j.workflow || !sandboxed(string(run.Event)) || run.Repo != from {
			continue
		}
		if same, err := j.sameContent(v, run); err != nil {
			return found, err
		} else if !same {
			continue
		}
		if found.run = cmp.Or(found.run, &run); run.Conclusion == "" && !j.again {
			continue
		}
		results, err := j.resultsOf(ctx, run)
		if err != nil {
			return found, err
		}
		if results != nil && results.Base == newResults(v).Base {
			return earlier{results: results, run: &run}, nil
		}
		if opened++; opened == maxRuns {
			break
		}
	}
	return found, nil
}

// sameContent reports whether a run's commit differs from the head in this
// loop's records at most. If so, it had the same workflows too.
func (j *job) sameContent(v *driver.View, run forge.Run) (bool, error) {
	l, tree := v.Loop, run.Tree
	if commit, err := j.repo.Resolve(string(run.Commit)); err == nil {
		tree = commit.Tree
	} else if !errors.Is(err, gitstate.ErrNotFound) {
		return false, err
	}
	// A commit that was amended is gone, and its tree may be here all the same.
	if has, err := j.repo.HasTree(tree); err != nil || !has {
		return false, err
	}
	digest, err := j.repo.TreeDigest(tree, record.ScopeOf(l.Root(), l.ID))
	return digest == v.Snapshot.Tree, err
}

// resultsOf returns what the latest attempt at a run left, or nil.
func (j *job) resultsOf(ctx context.Context, run forge.Run) (*results, error) {
	jobs, err := j.hub.Jobs(ctx, run)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(jobs, func(a, b github.Job) int { return cmp.Compare(b.ID, a.ID) })
	var (
		found *results
		by    string
	)
	for _, candidate := range jobs {
		if candidate.Conclusion != "SUCCESS" && candidate.Conclusion != "FAILURE" || found != nil && candidate.Name == by {
			continue
		}
		results, flaw := readResults(candidate.Annotations.Nodes)
		if results != nil && found != nil {
			flaw = errors.New("more than one job ran the gates; keep one, with no matrix")
		}
		if flaw != nil {
			j.log.annotate("warning", "The gate results of "+run.URL+" are not believed: "+flaw.Error(), nil)
			found = nil
			break
		}
		if results != nil {
			found, by = results, candidate.Name
		}
	}
	return found, nil
}
