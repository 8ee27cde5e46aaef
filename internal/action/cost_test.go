package action_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/action/actiontest"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
)

func openPull(t *testing.T, message string) (*world, *githubtest.Pull) {
	t.Helper()
	w := newWorld(t, "[[gates.checks]]\nid = \"test\"\ncmd = \"true\"\n", "acme/gh-pdca@v1")
	w.git("switch", "-q", "-c", "work")
	w.commit("app", "fixed\n")
	w.git("commit", "-q", "--amend", "-m", message)
	w.git("push", "-q", "origin", "work")
	return w, w.repo.OpenPull("author", forge.NewPull{Title: "Fix", Head: "work", Base: "main", Body: description})
}

func TestAnOrdinaryEventMakesUnderFifteenCallsInAllItsJobs(t *testing.T) {
	t.Parallel()
	w, pull := openPull(t, "Fix it")
	costs, err := w.runner.Life(pull)
	w.ok(err)
	for _, cost := range costs {
		if t.Log(cost.What, cost.Calls); cost.Calls > actiontest.MaxCalls {
			t.Errorf("%s made %d calls", cost.What, cost.Calls)
		}
	}
}

// Such a head starts a run for a review, but none for the edit or the retarget that would void it.
func TestAHeadThatSkipsWorkflowsNeverTurnsGreen(t *testing.T) {
	t.Parallel()
	for _, message := range []string{"Fix it [Skip CI]", "Fix it\n\n\nskip-checks: true"} {
		w, pull := openPull(t, message)
		pull.Review("acme", forge.Approved, "")
		_, err := w.runner.Split(pull.Event("pull_request_review"))
		w.ok(err)
		if got := pull.Verdict(); got.State != forge.Failure || !strings.Contains(got.Description, "skip") {
			t.Errorf("%q gave %+v", message, got)
		}
	}
}

func TestABusyPullRequestStartsAtMostTenJobs(t *testing.T) {
	t.Parallel()
	w, pull := openPull(t, "Fix it")
	pushes := 0
	jobs, err := w.runner.BusyLife(pull, func() {
		pushes++
		w.commit("app", fmt.Sprintln("fixed", pushes))
		w.git("push", "-q", "origin", "work")
	})
	w.ok(err)
	if jobs > actiontest.MaxJobs {
		t.Errorf("it started %d jobs", jobs)
	}
}

func TestNoJobFetchesOldFiles(t *testing.T) {
	t.Parallel()
	const size = 1 << 20
	w := newWorld(t, "[[gates.checks]]\nid = \"test\"\ncmd = \"true\"\n", "acme/gh-pdca@v1")
	noise := make([]byte, size)
	_, err := rand.NewChaCha8([32]byte{}).Read(noise)
	w.ok(err)
	w.commit("data", string(noise))
	w.commit("data", "small\n")
	w.git("switch", "-q", "-c", "work")
	w.commit("app", "fixed\n")
	w.git("push", "-q", "origin", "main", "work")
	pull := w.repo.OpenPull("author", forge.NewPull{Title: "Fix", Head: "work", Base: "main", Body: description})
	costs, err := w.runner.Life(pull)
	w.ok(err)
	for _, cost := range costs {
		if cost.Fetched == 0 || cost.Fetched > size/10 {
			t.Errorf("%s fetched %d bytes", cost.What, cost.Fetched)
		}
	}
}
