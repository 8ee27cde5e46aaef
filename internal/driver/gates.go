package driver

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/suggest"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// ProbeTimeout bounds a doctor check.
const ProbeTimeout = time.Minute

// Gates runs the named gates and those that they need, or all of them, and
// returns the rows in View.Ran. It records them if the branch has an open loop.
func (l *Loop) Gates(ctx context.Context, names []record.GateID, opts RunOptions) (v *View, err error) {
	if l.Landed {
		// What was accepted stays as it is: this judges only what is checked out.
		l = &Loop{Project: l.Project, Branch: l.Head, Onto: l.Onto, Target: l.Target, MergeBase: l.MergeBase}
	}
	if l.ID == "" || !l.Branch.IsLocal() {
		l.Detach()
	}
	err = l.Drive(ctx, func() error {
		if v, err = l.Load(ctx); err != nil {
			return err
		}
		var checks []config.Gate
		for _, g := range v.Snapshot.Gates {
			checks = append(checks, g.Gate)
		}
		ids := config.GateIDs(checks)
		for _, name := range names {
			if !slices.Contains(ids, name) {
				return fault.Usagef("there is no gate %q%s", name, suggest.Hint(name, ids))
			}
		}
		if len(names) > 0 {
			ids = config.Needed(checks, names)
		}
		v, err = l.runGates(ctx, v, ids, opts)
		return err
	})
	return v, err
}

// runGates runs gates and records their rows.
func (l *Loop) runGates(ctx context.Context, v *View, ids []record.GateID, opts RunOptions) (*View, error) {
	rows, err := l.RunGates(ctx, v, ids, opts)
	if err != nil {
		return nil, err
	}
	v.Ran = append(v.Ran, rows...)
	if l.ID == "" {
		return v, nil
	}
	return l.RecordGates(ctx, v, rows)
}

// RunGates runs gates on the loop's head and records nothing.
func (l *Loop) RunGates(ctx context.Context, v *View, ids []record.GateID, opts RunOptions) (rows []gates.Row, err error) {
	if opts.Rows != nil {
		return opts.Rows(v)
	}
	if l.IsItem() {
		return l.verify(ctx, v, ids, opts)
	}
	s := v.Snapshot
	space := &gateWorkspace{loop: l, tree: s.Tree}
	defer func() { err = errors.Join(err, space.release()) }()
	req := gates.Request{
		Settled: map[record.GateID]record.Result{}, Workspace: space, Base: l.MergeBase.ID, Change: s.Change,
		StateDir: l.GateDir(), NoCache: opts.NoCache, Publishing: opts.Publishing, Env: opts.Env, Shared: opts.shared, Output: opts.Output,
		Progress: func(e gates.Event) {
			l.Tell(Event{Loop: l.ID, Task: string(e.Gate), Done: e.Row != nil, Row: e.Row})
		},
	}
	if l.ID != "" {
		req.Bundle = l.Dir()
	}
	for _, g := range s.Gates {
		row := s.Row(g)
		if !slices.Contains(ids, g.ID) {
			if row != nil {
				req.Settled[g.ID] = row.Result
			}
			continue
		}
		inputs, err := l.Repo.InputsDigest(l.Branch.Tip.Tree, l.scope(), g.Gate)
		if err != nil {
			return nil, err
		}
		req.Jobs = append(req.Jobs, gates.Job{Gate: g.Gate, Tree: s.Tree, Inputs: inputs, Earlier: row})
	}
	if len(req.Jobs) == 0 {
		return nil, nil
	}
	return gates.Run(ctx, req)
}

// RecordGates commits rows beside those already on record. A row that says
// what the recorded one says is not written, however its evidence is worded.
func (l *Loop) RecordGates(ctx context.Context, v *View, rows []gates.Row) (*View, error) {
	s, all := v.Snapshot, &record.Gates{}
	for _, g := range s.Gates {
		row := s.Bundle.Gates.Row(g.ID)
		if i := slices.IndexFunc(rows, func(r gates.Row) bool { return r.ID == g.ID }); i >= 0 {
			if ran, old := &rows[i].GateResult, s.Row(g); old == nil || old.Result != ran.Result || old.Flaky != ran.Flaky {
				row = ran
			}
		}
		if row != nil {
			all.Rows = append(all.Rows, *row)
		}
	}
	if len(all.Rows) == 0 {
		return v, nil
	}
	files := record.Files{}
	if err := files.Put(record.FileGates, all); err != nil {
		return nil, err
	}
	return l.Record(ctx, v, "record the gates", files)
}

// GateDir holds the gates' cache and their full logs.
func (p *Project) GateDir() string { return filepath.Join(p.Repo.StateDir(), "gates") }

// preflight runs the required doctor checks, so that a broken host is not
// blamed on a change.
func (p *Project) preflight(ctx context.Context, dir string) error {
	for _, probe := range p.Config.Doctor.Checks {
		if !probe.Required {
			continue
		}
		ok, evidence, err := gates.Probe(ctx, dir, probe.Cmd, ProbeTimeout)
		if err != nil {
			return fmt.Errorf("run the doctor check %s: %w", probe.ID, err)
		}
		if !ok {
			return fmt.Errorf("no gate ran, because this machine fails the doctor check %s (%s); %s", probe.ID, evidence, probe.Advice())
		}
	}
	return nil
}

// GatesVerdict is the verdict of `gates`: on the rows that ran, not on the loop.
func (v *View) GatesVerdict() verdict.Verdict {
	rows := make([]record.GateResult, len(v.Ran))
	for i, row := range v.Ran {
		rows[i] = row.GateResult
	}
	return verdict.JudgeRows(rows)
}
