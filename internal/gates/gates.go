// Package gates runs gate commands and turns what they say into rows.
// docs/gates.md describes the protocol.
package gates

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/secret"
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
	// Lab is used only by an untested-hunks gate.
	Lab Lab
	// Gates are all that are defined. If one needs another, LeftFiles is asked whether
	// the last Checkout holds files that gates have added.
	Gates     []config.Gate
	LeftFiles func(context.Context) (bool, error)
	// ReadBlob reads a file of the Change, from either side.
	ReadBlob func(record.ObjectID) ([]byte, error)
	// Environ, if set, gives the environment that a gate inherits in one of the Workspace's directories.
	Environ func(dir string) []string
	// Declared is what a checkout holds beside the commit, and CopiedFrom the directory that its copies are from.
	Declared   config.Worktree
	CopiedFrom string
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
	// Secrets are masked in rows and logs, as those in the environment always are.
	Secrets secret.Set
	// Output, if set, gets each finished gate's log just before its Event.
	Output io.Writer
	// Watch, if set, gives a writer for what a gate prints while it runs.
	Watch func(record.GateID) io.WriteCloser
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
	// Advice, which the caller adds, says how to supply what a failed gate seems to have lacked.
	Advice string
}

// Run runs the gates and returns their rows in the order of req.Jobs. A gate
// that times out or cannot start has a NoVerdict row, and is not an error.
func Run(ctx context.Context, req Request) (_ []Row, err error) {
	s := &session{
		Request: req,
		store:   store(req.StateDir),
		change:  req.Change.Digest(),
		rows:    map[record.GateID]Row{},
		ranHere: map[record.GateID]bool{},
		lacked:  lackedCopies(req.Declared, req.CopiedFrom),
	}
	s.forgetFailuresForLack()
	s.readPassKeys()
	defer func() { err = errors.Join(err, s.tidy()) }()
	for len(s.rows) < len(s.Jobs) {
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

// row returns the job's row for an outcome.
func (j Job) row(o outcome) Row {
	return Row{GateResult: record.GateResult{
		ID: j.Gate.ID, Tier: j.Gate.Tier, Gating: j.Gate.IsGating(), Cmd: j.Gate.Cmd,
		Builtin:    string(j.Gate.Builtin),
		Definition: j.Gate.Definition(), Tree: j.Tree, Inputs: j.Inputs,
		Result: o.result, Evidence: o.evidence, Tail: o.tail, Findings: record.FitFindings(o.findings),
		Uncovered:   o.uncovered[:min(len(o.uncovered), record.MaxUncovered)],
		FailedTests: slices.Sorted(slices.Values(o.failedTests)),
	}}
}
