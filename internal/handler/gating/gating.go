// Package gating runs a loop's gates in a workspace that holds its head, and records what they said.
package gating

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// maxManifest is how much is read of a changed file that may hold test settings.
const maxManifest = 16 << 20

// Options say how gates are run. The zero value is what `next` does.
type Options struct {
	// NoCache runs a gate even if it has passed on this content before.
	NoCache bool
	// FromNothing runs setup again, in a workspace that keeps no cache of an earlier run.
	FromNothing bool
	// Publishing makes gates that would defer themselves really run, with Env.
	Publishing bool
	Env        []string
	// Output gets each finished gate's whole output.
	Output io.Writer
	// Merged, if set, is the loop merged with its target, and the gates run on that in place of its head.
	// RanOnMerge holds the rows of an earlier run on that same merge.
	Merged     *load.Loop
	RanOnMerge []record.GateResult
	// Rows, if set, supplies the rows of gates that ran elsewhere, and none runs here.
	Rows RowSource

	// shared is environment for every gate.
	shared []string
}

// RowSource returns a row for each of a view's gates.
type RowSource func(*load.View) ([]gates.Row, error)

// ErrNoRows is what a RowSource returns while the gates have not run on this content.
var ErrNoRows = errors.New("the gates have not run on this content")

// Run runs the named gates and those that they need, or all of them, and
// returns the rows in View.Ran. It records them if the branch has an open loop.
func Run(ctx context.Context, l *load.Loop, names []record.GateID, opts Options) (*load.View, error) {
	if l.Landed() {
		// What was accepted stays as it is: this judges only what is checked out.
		head := l.Project.Handle(verdict.NoLoop, "", l.Project.Head, l.Onto, l.MergeBase)
		head.Target, l = l.Target, head
	}
	l.Detached = l.Detached || l.Subject == verdict.NoLoop || !l.Branch.IsLocal()
	return drive.Run(ctx, l, func(t *drive.Txn) error {
		ids, err := selected(t.View.Snapshot, names)
		if err != nil {
			return err
		}
		return RunAndRecord(ctx, t, ids, opts)
	})
}

// selected returns the named gates and those that they need, or with no name all of them.
func selected(s *verdict.Snapshot, names []record.GateID) ([]record.GateID, error) {
	ids := s.GateIDs()
	if len(names) == 0 {
		return ids, nil
	}
	for _, name := range names {
		if !slices.Contains(ids, name) {
			return nil, fault.Usagef("there is no gate %q%s", name, suggest.Hint(name, ids))
		}
	}
	var checks []config.Gate
	for _, g := range s.Gates {
		checks = append(checks, g.Gate)
	}
	return config.Needed(checks, names), nil
}

// RunAndRecord runs gates and commits their rows.
func RunAndRecord(ctx context.Context, t *drive.Txn, ids []record.GateID, opts Options) error {
	rows, err := Execute(ctx, t.View, ids, opts)
	if err != nil {
		return err
	}
	if err := advise(ctx, t.Loop, rows); err != nil {
		// The rows stand without advice, and must still be recorded.
		t.Loop.Project.Tell(load.Event{Loop: t.Loop.ID, Text: "could not look for what the gates lack: " + err.Error()})
	}
	t.View.Ran = append(t.View.Ran, rows...)
	if t.Loop.Subject == verdict.NoLoop {
		return nil
	}
	return Record(ctx, t, rows)
}

// Execute runs gates on a loop's head and records nothing.
func Execute(ctx context.Context, v *load.View, ids []record.GateID, opts Options) ([]gates.Row, error) {
	switch {
	case opts.Rows != nil:
		return opts.Rows(v)
	case opts.Merged != nil:
		return onMerge(ctx, v, ids, opts)
	case v.Loop.Subject == verdict.WorkItem:
		return verifyItem(ctx, v.Loop, v, ids, opts)
	}
	return onHead(ctx, v.Loop, v.Snapshot, ids, opts)
}

// onHead runs some of a snapshot's gates on the handle's head. The snapshot's rows settle the rest.
func onHead(
	ctx context.Context,
	l *load.Loop,
	s *verdict.Snapshot,
	ids []record.GateID,
	opts Options,
) (rows []gates.Row, err error) {
	space := &gateWorkspace{loop: l, fromNothing: opts.FromNothing, lab: newLab(l, opts.FromNothing)}
	defer func() { err = errors.Join(err, space.release()) }()
	req := gates.Request{
		Settled: map[record.GateID]record.Result{}, Workspace: space, Base: l.MergeBase.ID, Change: s.Change,
		StateDir: l.Project.GateDir(), NoCache: opts.NoCache, Publishing: opts.Publishing,
		Env: opts.Env, Shared: opts.shared, Output: opts.Output, Environ: space.environ, Lab: space.lab,
		Declared: l.Project.Config.Worktree, CopiedFrom: l.Repo.Top, LeftFiles: space.leftFiles,
		ReadBlob: func(id record.ObjectID) ([]byte, error) { return l.Repo.Blob(id, maxManifest) },
		Progress: func(e gates.Event) {
			l.Project.Tell(load.Event{Loop: l.ID, Task: string(e.Gate), Done: e.Row != nil, Row: e.Row})
			if e.Row != nil && !e.Row.Cached && l.ID != "" {
				l.Project.Activity().Note(l.ID, fmt.Sprintf("%s: %s", e.Gate, e.Row.Result))
			}
		},
	}
	if l.ID != "" {
		req.Bundle = l.Dir()
	}
	for _, g := range s.Gates {
		req.Gates = append(req.Gates, g.Gate)
		row := s.Row(g)
		if !slices.Contains(ids, g.ID) {
			if row != nil {
				req.Settled[g.ID] = row.Result
			}
			continue
		}
		inputs, err := l.Repo.InputsDigest(l.Branch.Tip.Tree, l.Scope(), g.Gate)
		if err != nil {
			return nil, err
		}
		req.Jobs = append(req.Jobs, gates.Job{Gate: g.Gate, Tree: s.Tree, Inputs: inputs, Earlier: row})
	}
	if len(req.Jobs) == 0 {
		return nil, nil
	}
	if req.Secrets, err = l.Project.Secrets(); err != nil {
		return nil, err
	}
	req.Watch = func(gate record.GateID) io.WriteCloser {
		return l.Project.LogWriter(l.ID, string(gate), string(gate), req.Secrets)
	}
	return gates.Run(ctx, req)
}

func saysTheSame(a, b record.GateResult) bool {
	return a.Result == b.Result && a.Flaky == b.Flaky && slices.Equal(a.FailedTests, b.FailedTests) &&
		record.SameFindings(a.Findings, b.Findings)
}

// Record commits rows beside those already on record. A row that says what the
// recorded one says is not written, however its evidence is worded.
func Record(ctx context.Context, t *drive.Txn, rows []gates.Row) error {
	s, all := t.View.Snapshot, &record.Gates{}
	ran := &record.Gates{Rows: gates.Results(rows)}
	for _, g := range s.Gates {
		row := s.Bundle.Gates.Row(g.ID)
		fresh, current := ran.Row(g.ID), s.Row(g)
		if fresh != nil && (current == nil || !saysTheSame(*current, *fresh)) {
			row = fresh
		}
		if row != nil {
			all.Rows = append(all.Rows, *row)
		}
	}
	if len(all.Rows) == 0 {
		return nil
	}
	return t.RecordOne(ctx, "record the gates", record.FileGates, all)
}
