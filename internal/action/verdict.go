package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/git-pdca/gh-pdca/internal/driver"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// maxRounds bounds how often a verdict is made anew because the pull request changed under it.
const maxRounds = 3

// answer is the Action's answer on one pull request.
type answer struct {
	pull *forge.Pull
	// view is nil when err says why the loop could not be read.
	view *driver.View
	err  error
	// gated is false while the loop waits for gate results, and run is what there is of them.
	gated bool
	run   *forge.Run
	// unwatched is set when GitHub would tell us of no edit or retarget.
	unwatched bool

	state  forge.State
	reason string
}

// onPulls posts the verdict on the event's head, and reports each pull request that has it.
func (j *job) onPulls(ctx context.Context) error {
	// The gates take time, so all else is read after them.
	if err := j.gatesFirst(ctx); err != nil {
		return errors.Join(err, j.withdraw(ctx, j.event.commit, err))
	}
	var verdicts []*answer
	for round := 1; ; round++ {
		pulls, err := j.pullsAtHead(ctx)
		if err != nil {
			return errors.Join(err, j.withdraw(ctx, j.event.commit, err))
		}
		if verdicts = nil; len(pulls) == 0 {
			j.log.printf("No pull request has this commit as its head.")
			return nil
		}
		for _, pr := range pulls {
			verdicts = append(verdicts, j.judge(ctx, pr))
		}
		if err := j.post(ctx, pulls[0].Head.Commit, verdicts); err != nil {
			return j.unposted(verdicts[0], err)
		}
		// Another job may have posted a newer verdict while this one was made.
		if changed, err := j.changed(ctx, pulls); err != nil {
			return errors.Join(err, j.withdraw(ctx, pulls[0].Head.Commit, err))
		} else if !changed {
			break
		} else if round == maxRounds {
			err := errors.New("the pull request kept changing while it was judged; run the job again")
			return errors.Join(err, j.withdraw(ctx, pulls[0].Head.Commit, err))
		}
	}
	errs := []error{j.conclude(verdicts[0])}
	for _, v := range verdicts {
		if errs = append(errs, j.tell(ctx, v), j.keep(ctx, v, verdicts)); v.err != nil && (fault.KindOf(v.err) == fault.Infra || !v.pull.Open()) {
			errs = append(errs, v.err)
		}
	}
	return errors.Join(errs...)
}

// pullsAtHead returns the event's pull request first, and all others with the
// same head. A status belongs to a commit, so it must answer for each of them.
func (j *job) pullsAtHead(ctx context.Context) ([]*forge.Pull, error) {
	var pulls []*forge.Pull
	head := j.event.commit
	if j.event.number > 0 {
		pr, err := j.hub.Pull(ctx, j.event.number)
		if err != nil {
			return nil, err
		}
		pulls, head = append(pulls, pr), pr.Head.Commit
	}
	// The API lists no fork's pull request by commit.
	refs, err := j.repo.RemoteRefs(ctx, gitstate.OriginName, "refs/pull/*/head")
	if err != nil {
		return nil, err
	}
	var numbers []int
	for ref, commit := range refs {
		// The pattern also matches the end of a branch's name.
		if n, _ := strconv.Atoi(path.Base(path.Dir(ref))); commit == head && ref == github.PullRef(n) && n != j.event.number {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	for _, n := range slices.Backward(numbers) {
		pr, err := j.hub.Pull(ctx, n)
		if err != nil {
			return nil, err
		}
		if pr.Head.Commit == head && (pr.Open() || j.event.number == 0) {
			pulls = append(pulls, pr)
		}
	}
	if run := j.event.run; len(pulls) == 0 && run != nil && run.Repo != (forge.Repo{}) {
		// The run of a merge may be filed under another commit than the head.
		from, err := j.hub.PullsFrom(ctx, run.Repo.Owner, run.Branch)
		if err != nil || len(from) == 0 || from[0].Open() {
			return nil, err
		}
		pr, err := j.hub.Pull(ctx, from[0].Number)
		return []*forge.Pull{pr}, err
	}
	return pulls, nil
}

func (j *job) changed(ctx context.Context, pulls []*forge.Pull) (bool, error) {
	for _, was := range pulls {
		if !was.Open() {
			continue
		}
		if now, err := j.hub.Pull(ctx, was.Number); err != nil || !now.UpdatedAt.Equal(was.UpdatedAt) {
			return true, err
		}
	}
	return false, nil
}

// judge derives the state of a pull request. Of its code's word it takes only the gates' rows.
func (j *job) judge(ctx context.Context, pr *forge.Pull) *answer {
	v := &answer{pull: pr, gated: true}
	v.view, v.err = j.derive(ctx, v)
	if v.err != nil {
		v.view = nil
	}
	v.decide()
	j.log.printf("Pull request %d: %s. %s", pr.Number, v.state, v.reason)
	return v
}

func (j *job) derive(ctx context.Context, v *answer) (*driver.View, error) {
	l, err := j.open(ctx, v.pull)
	if err != nil {
		return nil, err
	}
	head, err := j.repo.Commit(v.pull.Head.Commit)
	if err != nil {
		return nil, err
	}
	v.unwatched = skipsWorkflows(head.Message)
	if err := l.Attest(ctx); err != nil {
		return nil, err
	}
	return l.Judge(ctx, func(view *driver.View) ([]gates.Row, error) {
		rows, err := j.ran.source(view)
		if errors.Is(err, driver.ErrNoRows) {
			found, findErr := j.findResults(ctx, view, v.pull.Head.Repo)
			if v.run = found.run; findErr != nil {
				return nil, findErr
			}
			rows, err = found.results.source(view)
		}
		v.gated = err == nil
		return rows, err
	})
}

// unposted ends a job that could not set the status. With a token that only
// reads, which is all that a fork gets, the job's own result is the verdict.
func (j *job) unposted(v *answer, err error) error {
	if !errors.Is(err, forge.ErrForbidden) || !v.pull.FromFork() || !sandboxed(j.event.name) {
		return errors.Join(fmt.Errorf("post the status, which takes the permission statuses: write: %w", err), j.conclude(v))
	}
	j.log.annotate("warning", "A fork's run cannot post "+forge.LoopContext+". The workflows that git pdca init --action writes can.", nil)
	return cmp.Or(j.conclude(v), v.stop())
}

// stop is the error with which `check` would end.
func (v *answer) stop() error {
	switch {
	case v.err != nil || v.state == forge.Success:
		return v.err
	case v.view.Status == verdict.Pass:
		return fault.Heldf("%s", v.reason)
	}
	return driver.Err(v.view.Verdict)
}

func (j *job) conclude(v *answer) error {
	if v.view != nil && j.mode == modeAll {
		j.log.findings(v.view)
	}
	return j.log.conclude(render.Comment(v.page()), string(v.state), v.view, v.stop())
}

// tell comments. That also hands over a work item's assignment, whose loss holds nothing.
func (j *job) tell(ctx context.Context, v *answer) error {
	if v.view == nil || !v.view.Loop.IsItem() {
		return j.comment(ctx, v)
	}
	delivery, err := v.view.Assign(ctx, func(ctx context.Context, _ driver.LoopResult) error { return j.comment(ctx, v) })
	if delivery == nil {
		return errors.Join(err, j.comment(ctx, v))
	}
	if delivery.Error != "" {
		j.log.annotate("warning", fmt.Sprintf("%s: %s", delivery.Event, delivery.Error), nil)
	}
	return err
}

// comment keeps one comment up to date. A change that needs no loop gets none.
func (j *job) comment(ctx context.Context, v *answer) error {
	var (
		said *driver.Conversation
		err  error
	)
	if v.view != nil {
		said = v.view.Loop.Pull.Conversation
	} else if said, err = driver.ReadComments(ctx, j.hub, v.pull.Number); err != nil {
		return err
	}
	ours, err := said.OurComment(ctx)
	body := render.Clip(render.CommentMarker+"\n"+render.Comment(v.page()), forge.MaxBody)
	switch {
	case err != nil:
	case ours != nil && ours.Body != body:
		_, err = j.hub.EditComment(ctx, ours.ID, body)
	case ours == nil && v.pull.Open() && (v.state != forge.Success || v.view.Snapshot.ID != ""):
		_, err = j.hub.AddComment(ctx, v.pull.Number, body)
	}
	if err != nil {
		return fmt.Errorf("comment, which takes the permission pull-requests: write: %w", err)
	}
	return nil
}

// keep commits the records where the input says.
func (j *job) keep(ctx context.Context, v *answer, all []*answer) error {
	if j.commit == toNowhere || v.view == nil || !v.gated && v.pull.Open() {
		return nil
	}
	if j.commit == toBranch && v.view.MayPushRecords() {
		head, err := v.view.Loop.PushRecords(ctx)
		if err != nil || head == "" {
			return err
		}
		// It has the same content, so the same verdict.
		return j.post(ctx, head, all)
	}
	if err := v.view.Share(ctx, record.ByAction); err != nil {
		return fmt.Errorf("write the ledger, which takes the permission contents: write, or else commit: none: %w", err)
	}
	return nil
}
