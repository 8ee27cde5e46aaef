package githubtest

import (
	"path"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/forge"
)

func listRuns(r *request) (reply, error) {
	query, file := r.URL.Query(), r.PathValue("workflow_id")
	filtered := file != "" || query.Has("branch") || query.Has("event") || query.Has("head_sha")
	known := r.repo.runs
	if filtered && r.repo.lagging {
		known = r.repo.lagged
	}
	fits := func(wanted, value string) bool { return wanted == "" || wanted == value }
	var runs []*run
	for _, run := range slices.Backward(known) {
		if fits(file, path.Base(run.Workflow)) && fits(query.Get("event"), run.Event.Name) &&
			fits(query.Get("branch"), run.Event.branch) && fits(query.Get("head_sha"), string(run.Event.commit)) {
			runs = append(runs, run)
		}
	}
	return object{"total_count": len(runs), "workflow_runs": page(r, runs, r.repo.runJSON)}, nil
}

func onRun(serve func(*request, *run) (reply, error)) func(*request) (reply, error) {
	return func(r *request) (reply, error) {
		for _, run := range r.repo.runs {
			if run.id == int64(r.number("run_id")) {
				return serve(r, run)
			}
		}
		return nil, errNotFound
	}
}

func getRun(r *request, run *run) (reply, error) { return r.repo.runJSON(run), nil }

func rerun(_ *request, run *run) (reply, error) {
	if run.Conclusion == forge.Unfinished {
		return nil, refuse(403, "This workflow is already running")
	}
	run.Conclusion, run.again = forge.Unfinished, true
	run.reruns++
	return object{}, nil
}

// getWorkflow knows the workflows of the default branch.
func getWorkflow(r *request) (reply, error) {
	name := r.PathValue("workflow_id")
	file := ".github/workflows/" + name
	if _, err := git(r.repo.Dir, "cat-file", "-e", DefaultBranch+":"+file); err != nil {
		return nil, errNotFound
	}
	state := "active"
	if name == r.repo.disabled {
		state = "disabled_manually"
	}
	return object{"name": name, "path": file, "state": state}.resource(r.repo.stamp, r.repo.url(), "badge"), nil
}
