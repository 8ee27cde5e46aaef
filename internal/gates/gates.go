// Package gates runs gate commands and turns what they say into rows.
// docs/gates.md describes the protocol.
package gates

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Workspace supplies the checkouts that gates run in. Run calls it from one
// goroutine, and not at all when no gate has to run.
type Workspace interface {
	// Checkout returns a clean checkout of the judged commit. It is called
	// before each run; after Modified has reported files it must give a fresh one.
	Checkout(ctx context.Context) (dir string, err error)
	// Modified lists the tracked files in the last Checkout that differ from the judged commit.
	Modified(ctx context.Context) ([]string, error)
	// BaseWith returns another clean checkout: the base, with only these files of the change.
	BaseWith(ctx context.Context, files record.Change) (dir string, err error)
}

// Job is a gate and the content that it is to judge.
type Job struct {
	Gate config.Gate
	// Inputs is empty unless the gate declares inputs.
	Tree, Inputs record.Digest
	// Earlier is the recorded row for this same definition and content, if any.
	Earlier *record.GateResult
}

// Request is one run of gates on one commit.
type Request struct {
	Jobs []Job
	// Settled holds the results of needed gates that are not among Jobs.
	Settled   map[record.GateID]record.Result
	Workspace Workspace
	// Bundle is the loop's directory, relative to the checkout; empty with no loop.
	Bundle string
	Base   record.ObjectID
	Change record.Change
	// StateDir holds the cache and the logs. Concurrent processes may share it.
	StateDir string
	NoCache  bool
	// Publishing makes at_publish gates really run, as at publish and in CI.
	Publishing bool
	// Env is added for at_publish gates only.
	Env []string
	// Shared is added for every gate. It may point at content that no digest
	// covers, so a run with it neither reads nor writes the cache.
	Shared []string
	// Output, if set, gets each finished gate's log just before its Event.
	Output io.Writer
	// Progress, if set, is called with one Event at a time.
	Progress func(Event)
}

// Event says that a gate has started or, with a Row, finished. A cached or
// blocked gate only finishes.
type Event struct {
	Gate record.GateID
	Row  *Row
}

// Row is a gate's result with what is known only on this machine.
type Row struct {
	record.GateResult
	Cached bool
	// Log is the path of the full log; empty if there is none.
	Log      string
	Duration time.Duration
}

// Run runs the gates and returns their rows in the order of req.Jobs. A gate
// that times out or cannot start has a NoVerdict row, and is not an error.
func Run(ctx context.Context, req Request) (_ []Row, err error) {
	s := &session{Request: req, store: store(req.StateDir), rows: map[record.GateID]Row{}, change: req.Change.Digest()}
	defer func() { err = errors.Join(err, s.tidy()) }()
	for len(s.rows) < len(req.Jobs) {
		if err := s.step(ctx); err != nil {
			return nil, err
		}
	}
	rows := make([]Row, len(req.Jobs))
	for i, job := range req.Jobs {
		rows[i] = s.rows[job.Gate.ID]
	}
	return rows, nil
}

// session is the state of one Run.
type session struct {
	Request
	store  store
	change record.Digest
	rows   map[record.GateID]Row

	mu sync.Mutex // Guards Progress and drafts.
	// drafts are the temporary logs of this run.
	drafts []string
}

// step settles at least one gate: those that need no run, or else the first
// that is ready, with its fellows if it is parallel.
func (s *session) step(ctx context.Context) error {
	var batch []Job
	settled := len(s.rows)
	for _, job := range s.Jobs {
		red, ready := s.needs(job)
		if _, done := s.rows[job.Gate.ID]; done || !ready {
			continue
		}
		row, known := s.known(job, red)
		if known {
			if err := s.finish(job, row); err != nil {
				return err
			}
		} else if len(batch) == 0 || shares(batch[0]) && shares(job) {
			batch = append(batch, job)
		}
	}
	switch {
	case len(s.rows) > settled:
		return nil
	case len(batch) == 0:
		return errors.New("a gate is listed twice, or needs one that was neither run nor settled")
	}
	return s.runBatch(ctx, batch)
}

// shares reports whether a gate may run beside others. There is one checkout
// of the base, so a red-green gate may not.
func shares(job Job) bool { return job.Gate.Parallel && job.Gate.Builtin == "" }

// needs returns the red gates that job needs, once all that it needs are known.
func (s *session) needs(job Job) (red []string, ready bool) {
	for _, id := range job.Gate.Needs {
		result, ok := s.Settled[id]
		if slices.ContainsFunc(s.Jobs, func(j Job) bool { return j.Gate.ID == id }) {
			result = s.rows[id].Result
			ok = result != ""
		}
		if !ok {
			return nil, false
		}
		if result.Red() {
			red = append(red, string(id))
		}
	}
	return red, true
}

// known returns the row of a gate that does not have to run.
func (s *session) known(job Job, red []string) (Row, bool) {
	if len(red) > 0 {
		return job.row(verdict{result: record.Blocked, evidence: clip("not run: it needs " + strings.Join(red, ", "))}), true
	}
	if s.NoCache || s.publishes(job) || len(s.Shared) > 0 {
		return Row{}, false
	}
	evidence, ok := s.store.recall(s.key(job), record.Pass)
	if !ok {
		return Row{}, false
	}
	row := job.row(verdict{result: record.Pass, evidence: evidence})
	row.Cached = true
	log := LogPath(s.StateDir, row.GateResult)
	if _, err := os.Stat(log); err == nil {
		row.Log = log
	}
	return row, true
}

// runBatch runs gates side by side in one checkout.
func (s *session) runBatch(ctx context.Context, batch []Job) error {
	rows, modified, err := s.tryBatch(ctx, batch, true)
	if err != nil {
		return err
	}
	switch {
	case len(modified) == 0:
	case len(batch) == 1:
		rows[0].blame("changed tracked files", modified)
	default:
		// Any of them may have written the files, or read them. Each runs again, alone.
		found := false
		for i := range batch {
			alone, changed, err := s.tryBatch(ctx, batch[i:i+1], false)
			if err != nil {
				return err
			}
			if rows[i] = alone[0]; len(changed) > 0 {
				found = true
				rows[i].blame("changed tracked files", changed)
			}
		}
		for i := 0; i < len(rows) && !found; i++ {
			rows[i].blame("this gate or one beside it changed tracked files", modified)
		}
	}
	for i, job := range batch {
		if err := s.finish(job, rows[i]); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) tryBatch(ctx context.Context, batch []Job, announce bool) (rows []Row, modified []string, err error) {
	dir, err := s.Workspace.Checkout(ctx)
	if err != nil {
		return nil, nil, err
	}
	rows = make([]Row, len(batch))
	group, running := errgroup.WithContext(ctx)
	// Gates mostly wait, so a small machine still runs several.
	group.SetLimit(max(8, runtime.NumCPU()))
	for i, job := range batch {
		group.Go(func() (err error) {
			if announce {
				s.emit(Event{Gate: job.Gate.ID})
			}
			if rows[i], err = s.run(running, job, dir); err != nil {
				return fmt.Errorf("gate %s: %w", job.Gate.ID, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, nil, err
	}
	modified, err = s.Workspace.Modified(ctx)
	return rows, modified, err
}

// blame fails a gate whose checkout was no longer the judged commit.
func (r *Row) blame(cause string, files []string) {
	if !r.Result.Red() {
		r.Result = record.Fail
		r.Evidence = clip(plain(cause + ": " + strings.Join(files[:min(len(files), 20)], ", ")))
	}
}

// finish makes a row final: it is remembered, its log is kept and it is announced.
func (s *session) finish(job Job, row Row) error {
	if !row.Result.Red() {
		row.Tail = ""
	}
	if err := s.remember(job, &row); err != nil {
		return fmt.Errorf("gate %s: update the cache: %w", row.ID, err)
	}
	if row.Log != "" && !row.Cached {
		if err := s.keepLog(&row); err != nil {
			return fmt.Errorf("gate %s: keep its log: %w", row.ID, err)
		}
	}
	s.rows[row.ID] = row
	s.emit(Event{Gate: row.ID, Row: &row})
	return nil
}

func (s *session) emit(e Event) {
	if s.Progress != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.Progress(e)
	}
}

// publishes reports whether this is the run that a gate may not defer.
func (s *session) publishes(job Job) bool { return s.Publishing && job.Gate.AtPublish }

func (j Job) row(v verdict) Row {
	return Row{GateResult: record.GateResult{
		ID: j.Gate.ID, Tier: j.Gate.Tier, Gating: j.Gate.IsGating(), Cmd: j.Gate.Cmd,
		Definition: j.Gate.Definition(), Tree: j.Tree, Inputs: j.Inputs,
		Result: v.result, Evidence: v.evidence, Tail: v.tail,
	}}
}
