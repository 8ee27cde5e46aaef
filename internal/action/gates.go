package action

import (
	"context"
	"errors"

	"github.com/sethvargo/go-githubactions"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/handler/check"
	"github.com/git-pdca/gh-pdca/internal/handler/gating"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// gatesJob is the job that runs a pull request's code. It fails when a gating gate does.
func (j *job) gatesJob(ctx context.Context) (err error) {
	if !sandboxed(j.event.name) {
		return j.wrongEvent("pull_request")
	}
	// A review changes no content, and results name theirs, so a late run misleads nobody.
	pr := j.event.reviewed
	if pr == nil || j.again {
		if pr, err = j.hub.Pull(ctx, j.event.number); err != nil {
			return err
		}
	}
	if !j.mayRun(pr) {
		j.log.printf("No gate ran: the pull request has been closed or pushed to.")
		return nil
	}
	l, err := j.open(ctx, pr)
	if err != nil {
		return err
	}
	ran, err := j.runGates(ctx, l, pr.Head.Repo)
	if err != nil {
		return err
	}
	if ran == nil {
		return nil
	}
	// GitHub shows an annotation beside the diff only if a job of this commit raised it.
	v, err := check.WithRows(ctx, l, ran.source)
	if err != nil {
		return err
	}
	j.log.findings(v)
	return j.concludeGates(ran, v)
}

// wrongEvent is the error for a gates job that an event with the repository's secrets started.
func (j *job) wrongEvent(use string) error {
	return fault.Usagef(`mode "gates" runs a pull request's code, so it is not for the event %s; use %s`,
		j.event.name, use)
}

// gatesFirst runs the gates of a job that does both halves, if it may.
func (j *job) gatesFirst(ctx context.Context) error {
	if j.mode != modeAll || j.event.number == 0 {
		return nil
	}
	pr, err := j.hub.Pull(ctx, j.event.number)
	if err != nil {
		return err
	}
	if !j.mayRun(pr) {
		return nil
	}
	j.event.commit = pr.Head.Commit
	l, err := j.open(ctx, pr)
	if err == nil {
		j.ran, err = j.runGates(ctx, l, pr.Head.Repo)
	}
	if err == nil {
		return nil
	}
	if fault.KindOf(err) == fault.Infra {
		return err
	}
	j.log.annotate("error", "No gate ran: "+err.Error(), nil)
	return nil // The verdict is still owed.
}

// concludeGates ends a gates job, with an error if a gating gate is red. v may be nil.
func (j *job) concludeGates(ran *results, v *load.View) error {
	var stop error
	if len(ran.Rows) > 0 {
		stop = verdict.OfRows(ran.Rows).Err()
	}
	const summary = "The status `" + forge.LoopContext + "` gives the verdict, " +
		"which counts the decisions made on GitHub too.\n"
	return errors.Join(stop, j.log.conclude(summary, "", v, stop))
}

// mayRun reports whether this job may run the pull request's code.
func (j *job) mayRun(pr *forge.Pull) bool {
	switch {
	case j.mode == modeVerdict || !pr.Open():
		return false
	case j.event.queue != "":
		return j.event.name == "merge_group"
	case sandboxed(j.event.name):
		// A maintainer who let this run start has not seen a later push.
		return pr.Number == j.event.number && pr.Head.Commit == j.event.commit
	}
	// This job has the repository's secrets, which GitHub keeps from forks and from Dependabot.
	return !pr.FromFork() && pr.User.IsPerson()
}

// runGates runs the gates that no earlier run has settled, and leaves all their
// results with this one. It returns nil if the change has no gates to run.
func (j *job) runGates(ctx context.Context, l *load.Loop, from forge.Repo) (*results, error) {
	// A work item's gates would run the code of other pull requests.
	if l.ID == "" || l.Landed() || l.Subject == verdict.WorkItem {
		j.log.printf("No gate ran: the change has no PR loop of its own.")
		return nil, nil
	}
	l.Detached = true
	v, err := l.Load(ctx)
	if err != nil {
		return nil, err
	}
	if len(v.Snapshot.Change) == 0 {
		return nil, nil
	}
	found, err := j.findResults(ctx, v, from)
	if err != nil {
		return nil, err
	}
	ran := newResults(v)
	merged, err := j.mergeToJudge(ctx, l)
	if err != nil {
		return nil, err
	}
	if merged != nil {
		ran.Onto = l.Onto.Tip.ID
	}
	old := found.results
	sameWorkflow := old != nil && old.Onto == ran.Onto && !old.OldWorkflow
	ran.OldWorkflow = j.again && merged != nil && !sameWorkflow
	if old != nil && (old.Onto != ran.Onto || old.OldWorkflow && !j.again) {
		found.results = nil // They ran on another target, or with another target's workflow.
	}
	known, owed := found.results.rows(v)
	if len(known) > 0 {
		// On record, they settle what other gates need, and make a pass after a failure flaky.
		t := drive.Detach(v)
		if err := gating.Record(ctx, t, known); err != nil {
			return nil, err
		}
		v = t.View
	}
	for _, row := range known {
		if j.again || row.Result == record.NoVerdict || row.Result == record.Blocked {
			owed = append(owed, row.ID)
			continue
		}
		j.log.printf("Gate %s: %s, as it ran in %s. %s", row.ID, row.Result, found.run.URL, row.Evidence)
		ran.Rows = append(ran.Rows, row.GateResult)
	}
	fresh, err := j.runOwed(ctx, v, merged, known, owed)
	if err != nil {
		return nil, err
	}
	for _, row := range fresh {
		ran.Rows = append(ran.Rows, row.GateResult)
	}

	notices, err := ran.notices()
	for _, notice := range notices {
		j.log.annotate("notice", notice.Message, githubactions.CommandProperties{"title": notice.Title})
	}
	return ran, err
}

// mergeToJudge returns the loop merged with its target, or nil if the head itself is to be judged.
func (j *job) mergeToJudge(ctx context.Context, l *load.Loop) (*load.Loop, error) {
	if j.event.queue != "" {
		return nil, nil // A queue's commit is that merge.
	}
	// With a conflict there is no merge, and the verdict holds the loop.
	merged, _, err := l.Merged(ctx)
	if merged != nil {
		j.log.printf("%s has moved, so the gates judge the merge with %s.", l.Onto.Name, l.Onto.Tip.ID.Short())
	}
	return merged, err
}

func (j *job) runOwed(
	ctx context.Context, v *load.View, merged *load.Loop, known []gates.Row, owed []record.GateID,
) ([]gates.Row, error) {
	if len(owed) == 0 {
		return nil, nil
	}
	opts := gating.Options{NoCache: true, FromNothing: true, Publishing: true, Env: v.PullEnv(), Output: j.log}
	opts.Merged, opts.RanOnMerge = merged, gates.Results(known)
	return gating.Execute(ctx, v, owed, opts)
}
