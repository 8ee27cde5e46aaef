package gates

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/hunk"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxLanes bounds the trials that run at once. Each takes a checkout, and most test runners use several cores.
const maxLanes = 4

// Lab supplies the checkouts in which hunks are undone. Different lanes may be used at the same time.
type Lab interface {
	// Blob returns a blob of the change, or more than limit bytes of it.
	Blob(id record.ObjectID, limit int) ([]byte, error)
	// With calls use with a clean checkout of the judged commit but for these files.
	// If setup fails there, the error is ErrSetup.
	With(ctx context.Context, lane int, files []hunk.Undone, use func(dir string) error) error
}

// trials runs a gate's command with hunks undone, until the gate's time is up.
type trials struct {
	session *session
	job     Job
	hunks   []hunk.Hunk
	log     io.Writer

	lanes    int
	deadline time.Time
	// limit is for one run, so that a hunk without which the tests never end leaves time for the others.
	limit time.Duration
	runs  atomic.Int64
}

func newTrials(s *session, job Job, hunks []hunk.Hunk, log io.Writer) *trials {
	return &trials{
		session: s, job: job, hunks: hunks, log: log,
		lanes:    min(runtime.GOMAXPROCS(0), maxLanes, len(hunks)),
		deadline: time.Now().Add(job.Gate.Timeout()), limit: job.Gate.Timeout(),
	}
}

// control runs the tests with nothing undone, in every lane at once. Tests that cannot run side by side,
// as when they share a port, would seem to notice every hunk. So if any lane fails, only one is used.
func (t *trials) control(ctx context.Context) (outcome, error) {
	started := time.Now()
	outcomes := make([]outcome, t.lanes)
	t.note("with nothing undone")
	err := t.inEachLane(ctx, func(ctx context.Context, lane int) error {
		log := io.Discard
		if lane == 0 {
			log = t.log
		}
		o, seen, err := t.run(ctx, lane, nil, log)
		if o.result == record.Pass && seen.ranNothing() {
			o = o.as(record.Unverifiable, "no test ran: "+seen.quote(clueSkipped))
		}
		outcomes[lane] = o
		return err
	})
	if err != nil {
		return outcome{}, err
	}
	for _, o := range outcomes {
		if o.result == record.Fail && t.lanes > 1 {
			t.note("the tests fail side by side, so they run one at a time")
			t.lanes = 1
			return t.control(ctx)
		}
		if o.result != record.Pass {
			return o, nil
		}
	}
	t.limit = max(3*time.Since(started), t.limit/4)
	return outcomes[0], nil
}

// search returns a verdict for each hunk.
func (t *trials) search(ctx context.Context) (verdicts []hunk.Verdict, err error) {
	verdicts = hunk.Search(t.hunks, func(round []hunk.Group) (answers []hunk.Verdict, more bool) {
		answers, err = t.tryRound(ctx, round)
		return answers, err == nil && t.hasTime()
	})
	if !t.hasTime() {
		t.note("the time is up; raise timeout_secs to reach more hunks")
	}
	return verdicts, err
}

func (t *trials) hasTime() bool { return time.Now().Before(t.deadline) }

func (t *trials) tryRound(ctx context.Context, round []hunk.Group) ([]hunk.Verdict, error) {
	verdicts, reasons := make([]hunk.Verdict, len(round)), make([]string, len(round))
	waiting := make(chan int, len(round))
	for i := range round {
		waiting <- i
	}
	close(waiting)
	err := t.inEachLane(ctx, func(ctx context.Context, lane int) (err error) {
		for i := range waiting {
			verdicts[i], reasons[i], err = t.try(ctx, lane, round[i])
			if err != nil {
				return err
			}
		}
		return nil
	})
	for i, group := range round {
		places := make([]string, len(group))
		for n, h := range group {
			places[n] = t.hunks[h].Location().Where()
		}
		t.note("without %s: %s (%s)", phrase.List(places), verdicts[i], reasons[i])
	}
	return verdicts, err
}

// try says what the tests make of undoing a group, and how that shows.
func (t *trials) try(ctx context.Context, lane int, group hunk.Group) (_ hunk.Verdict, reason string, _ error) {
	if !t.hasTime() {
		return hunk.Unreached, "no time was left", nil
	}
	files, fit := hunk.Undo(t.hunks, group)
	if !fit {
		return hunk.NeededToBuild, "a path would be both a file and a directory", nil
	}
	o, seen, err := t.run(ctx, lane, files, io.Discard)
	switch {
	case errors.Is(err, ErrSetup):
		return hunk.NeededToBuild, "[worktree] setup fails", nil
	case err != nil:
		return hunk.Unreached, "it could not be tried", err
	case o.result == record.Pass && seen.ranNothing():
		return hunk.Unreached, "no test ran", nil
	case o.result == record.Pass:
		return hunk.Unnoticed, "the tests pass", nil
	case o.result != record.Fail:
		return hunk.Unreached, o.evidence, nil
	case seen.has(clueFailed):
		return hunk.Noticed, seen.quote(clueFailed), nil
	case seen.has(clueBroken):
		return hunk.NeededToBuild, seen.quote(clueBroken), nil
	}
	return hunk.Noticed, o.evidence, nil
}

// run runs the gate's command on the head with some files undone.
func (t *trials) run(ctx context.Context, lane int, files []hunk.Undone, log io.Writer) (outcome, *testLog, error) {
	var o outcome
	seen := &testLog{}
	err := t.session.Lab.With(ctx, lane, files, func(dir string) (err error) {
		if err := t.session.buildFor(ctx, t.job.Gate, dir); err != nil {
			return err
		}
		c := t.session.command(t.job, dir, io.MultiWriter(log, seen))
		c.limit = max(min(t.limit, time.Until(t.deadline)), time.Millisecond)
		seen.scrub = c.scrubber()
		t.runs.Add(1)
		o, err = c.run(ctx)
		return err
	})
	return o, seen, err
}

func (t *trials) inEachLane(ctx context.Context, work func(ctx context.Context, lane int) error) error {
	group, running := errgroup.WithContext(ctx)
	for lane := range t.lanes {
		group.Go(func() error { return work(running, lane) })
	}
	return group.Wait()
}

// note adds a line of our own to the gate's log.
func (t *trials) note(format string, args ...any) {
	fmt.Fprintf(t.log, "[git pdca: %s]\n", printable(fmt.Sprintf(format, args...)))
}
