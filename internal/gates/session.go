package gates

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// session is the state of one Run.
type session struct {
	Request
	// lacked lists the entries of `[worktree] copy` that have nothing to copy.
	lacked []string
	store  store
	change record.Digest
	// passKeys are read before any gate runs, since the machine may change meanwhile.
	passKeys map[record.GateID]record.Digest
	// rows holds the gates that are finished.
	rows map[record.GateID]Row
	// ranHere holds the gates whose files are in the current checkout.
	ranHere map[record.GateID]bool

	mu sync.Mutex // Guards Progress and drafts.
	// drafts are the temporary logs of this run.
	drafts []string

	// baseInUse gives the one checkout of the base to one parallel gate at a time.
	baseInUse sync.Mutex
}

// step finishes at least one gate. It takes those that need no run, if there
// are any. Otherwise it runs the first that is ready and, if that one is
// parallel, the other parallel ones that are ready.
func (s *session) step(ctx context.Context) error {
	var batch []Job
	finishedBefore := len(s.rows)
	for _, job := range s.Jobs {
		if _, finished := s.rows[job.Gate.ID]; finished {
			continue
		}
		red, ready := s.redNeeds(job)
		if !ready {
			continue
		}
		if row, ok := s.rowWithoutRun(job, red); ok {
			if err := s.finish(job, row); err != nil {
				return err
			}
			continue
		}
		if len(batch) == 0 || isParallel(batch[0]) && isParallel(job) {
			batch = append(batch, job)
		}
	}
	if len(s.rows) > finishedBefore {
		return nil
	}
	if len(batch) == 0 {
		return errors.New("a gate is listed twice, or needs one that was neither run nor settled")
	}
	return s.runBatch(ctx, batch)
}

// isParallel reports whether a gate may run beside others. There is one
// checkout of the base, so a built-in gate may not.
func isParallel(job Job) bool { return job.Gate.Parallel && job.Gate.Builtin == "" }

// redNeeds returns the red ones among the gates that job needs. It is ready once they all have results.
func (s *session) redNeeds(job Job) (red []string, ready bool) {
	for _, id := range job.Gate.Needs {
		result, ok := s.resultOf(id)
		if !ok {
			return nil, false
		}
		if result.Red() {
			red = append(red, string(id))
		}
	}
	return red, true
}

// resultOf returns a gate's result: from this run if it is among the jobs, and else as it was settled.
func (s *session) resultOf(id record.GateID) (record.Result, bool) {
	if slices.ContainsFunc(s.Jobs, func(j Job) bool { return j.Gate.ID == id }) {
		row, ok := s.rows[id]
		return row.Result, ok
	}
	result, ok := s.Settled[id]
	return result, ok
}

// rowWithoutRun returns the row of a gate that has nothing to run, is blocked by red ones, or has a pass in the cache.
func (s *session) rowWithoutRun(job Job, red []string) (Row, bool) {
	if o, ok := s.idle(job.Gate); ok {
		return job.row(o), true
	}
	if len(red) > 0 {
		evidence := asEvidence("not run: it needs " + strings.Join(red, ", "))
		return job.row(outcome{result: record.Blocked, evidence: evidence}), true
	}
	if s.NoCache || s.mustRunNow(job) || len(s.Shared) > 0 {
		return Row{}, false
	}
	pass, ok := s.store.getPass(s.passKeys[job.Gate.ID])
	if !ok {
		return Row{}, false
	}
	row := job.row(outcome{
		result: record.Pass, evidence: pass.Evidence, findings: pass.Findings, uncovered: pass.Uncovered,
	})
	row.Cached = true
	log := LogPath(s.StateDir, row.GateResult)
	if _, err := os.Stat(log); err == nil {
		row.Log = log
	}
	return row, true
}

// mustRunNow reports whether this is the run that an at_publish gate may not defer.
func (s *session) mustRunNow(job Job) bool { return s.Publishing && job.Gate.AtPublish }

// runBatch runs gates side by side in one checkout, and finishes them.
func (s *session) runBatch(ctx context.Context, batch []Job) error {
	rows, modified, err := s.runTogether(ctx, batch, s.announceStart)
	if err != nil {
		return err
	}
	switch {
	case len(modified) == 0:
	case len(batch) == 1:
		rows[0].failForEdits("changed tracked files", modified)
	default:
		rows, err = s.rerunAlone(ctx, batch, modified)
		if err != nil {
			return err
		}
	}
	for i, job := range batch {
		if err := s.finish(job, rows[i]); err != nil {
			return err
		}
	}
	return nil
}

// rerunAlone runs each gate by itself, after the batch as a whole has modified
// files: any of its gates may have written them, or read them. If none writes
// on its own, all fail.
func (s *session) rerunAlone(ctx context.Context, batch []Job, modifiedTogether []string) ([]Row, error) {
	rows := make([]Row, len(batch))
	writerFound := false
	for i, job := range batch {
		alone, modified, err := s.runTogether(ctx, []Job{job}, func(Job) {})
		if err != nil {
			return nil, err
		}
		rows[i] = alone[0]
		if len(modified) > 0 {
			writerFound = true
			rows[i].failForEdits("changed tracked files", modified)
		}
	}
	if !writerFound {
		for i := range rows {
			rows[i].failForEdits("this gate or one beside it changed tracked files", modifiedTogether)
		}
	}
	return rows, nil
}

// runTogether runs gates in one checkout, and also returns the tracked files that they modified.
func (s *session) runTogether(ctx context.Context, batch []Job, onStart func(Job)) ([]Row, []string, error) {
	dir, err := s.Workspace.Checkout(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, job := range batch {
		if err := s.rebuildNeeds(ctx, job.Gate, dir); err != nil {
			return nil, nil, err
		}
	}
	rows := make([]Row, len(batch))
	group, running := errgroup.WithContext(ctx)
	// Gates mostly wait, so a small machine still runs several.
	group.SetLimit(max(8, runtime.NumCPU()))
	for i, job := range batch {
		group.Go(func() error {
			onStart(job)
			row, err := s.run(running, job, dir)
			if err != nil {
				return fmt.Errorf("gate %s: %w", job.Gate.ID, err)
			}
			rows[i] = row
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	modified, err := s.Workspace.Modified(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("look for files that the gates changed: %w", err)
	}
	if len(modified) > 0 {
		clear(s.ranHere) // The next checkout is a clean one.
		return rows, modified, nil
	}
	for _, job := range batch {
		if err := s.noteRun(ctx, job.Gate); err != nil {
			return nil, nil, err
		}
	}
	return rows, nil, nil
}

// failForEdits fails a gate whose checkout was no longer the judged commit. One that is red already keeps its cause.
func (r *Row) failForEdits(cause string, files []string) {
	if r.Result.Red() {
		return
	}
	r.Result = record.Fail
	r.Evidence = asEvidence(printable(cause + ": " + strings.Join(files[:min(len(files), 20)], ", ")))
}

// finish makes a row final: it is cached, its log is kept and it is announced.
func (s *session) finish(job Job, row Row) error {
	row.Lacked = s.lacked
	if !row.Result.Red() {
		row.Tail = ""
	}
	if err := s.updateCache(job, &row); err != nil {
		return fmt.Errorf("gate %s: update the cache: %w", row.ID, err)
	}
	if err := s.noteFailedTests(job, &row); err != nil {
		return fmt.Errorf("gate %s: cache its failed tests: %w", row.ID, err)
	}
	if len(row.FailedTests) > 0 && !row.Result.Red() && row.Flaky == "" {
		row.Flaky = "a test passed only when it was tried again"
	}
	if row.Log != "" && !row.Cached {
		if err := s.keepLog(&row); err != nil {
			return fmt.Errorf("gate %s: keep its log: %w", row.ID, err)
		}
	}
	s.rows[row.ID] = row
	s.announce(Event{Gate: row.ID, Row: &row})
	return nil
}

func (s *session) announceStart(job Job) { s.announce(Event{Gate: job.Gate.ID}) }

func (s *session) announce(e Event) {
	if s.Progress == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Progress(e)
}
