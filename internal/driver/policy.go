package driver

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// maxCounted bounds the part of a file whose lines count as size.
const maxCounted = 1 << 20

// sharedInputs are the policies' inputs that all loops have in common.
type sharedInputs struct {
	once sync.Once
	policy.Inputs
	err error
}

// loadPolicy reads what the policies will look at, and nothing more.
func (l *Loop) loadPolicy(_ context.Context, v *View) (err error) {
	s, shared := v.Snapshot, &l.policyInputs
	if shared.once.Do(func() { shared.Inputs, shared.err = l.readExtensions() }); shared.err != nil {
		return shared.err
	}
	s.Policy = shared.Inputs
	for _, f := range s.Change {
		if f.New != "" && policy.IsExtension(f.Path) {
			e, err := l.compile(f.Path, gitstate.Entry{Mode: f.NewMode, ID: f.New})
			if err != nil {
				return err
			}
			s.Policy.Proposed = append(s.Policy.Proposed, e)
		}
	}
	s.Policy.Lines, err = l.countLines(policy.ToCount(l.Config.Policy.SizeSignal, s.Runner(record.Builder), s.Change))
	return err
}

func (p *Project) readExtensions() (in policy.Inputs, err error) {
	var files record.Change
	err = p.Repo.Walk(p.PolicyTree, record.DirExtensions, func(name string, e gitstate.Entry) bool {
		if file := record.DirExtensions + "/" + name; !e.IsTree() && policy.IsExtension(file) {
			files = append(files, record.FileChange{Path: file, NewMode: e.Mode, New: e.ID})
		}
		return true
	})
	if err != nil {
		return in, err
	}
	for _, f := range files {
		e, err := p.compile(f.Path, gitstate.Entry{Mode: f.NewMode, ID: f.New})
		if err != nil {
			return in, err
		}
		in.Extensions = append(in.Extensions, e)
	}
	if slices.ContainsFunc(in.Extensions, func(e *policy.Extension) bool { return e.ReadsLedger }) {
		in.OpenLoops, err = p.openInLedger()
	}
	return in, err
}

func isRegular(mode record.Mode) bool { return strings.HasPrefix(string(mode), "100") }

func (p *Project) compile(file string, e gitstate.Entry) (*policy.Extension, error) {
	if !isRegular(e.Mode) {
		return &policy.Extension{File: file, Err: fmt.Errorf("%s: it is not a regular file", file)}, nil
	}
	source, err := p.Repo.Blob(e.ID, policy.MaxExtensionSize)
	return policy.Compile(file, source), err
}

// openInLedger lists the open loops that CI can see too, oldest first.
func (p *Project) openInLedger() ([]record.LoopID, error) {
	ledger, err := p.Ledger()
	if err == nil {
		ledger, err = ledger.Shared()
	}
	if err != nil {
		return nil, err
	}
	unmerged, err := ledger.Unmerged()
	if err != nil {
		return nil, err
	}
	var open []record.LoopID
	for _, loop := range unmerged {
		r := loop.Last
		if r.Event != record.EventOpen || r.State == record.Discontinued || r.State == record.Resolved {
			continue
		}
		// Nobody may have reported its merge.
		if landed, err := p.Has(p.Default.Tip.Tree, r.Loop); err != nil {
			return nil, err
		} else if !landed {
			open = append(open, r.Loop)
		}
	}
	return open, nil
}

func (p *Project) countLines(files record.Change) (lines int, err error) {
	var (
		blobs []record.ObjectID
		// file says which of files each blob is a side of.
		file []int
	)
	for i, f := range files {
		for _, side := range []gitstate.Entry{{Mode: f.OldMode, ID: f.Old}, {Mode: f.NewMode, ID: f.New}} {
			if isRegular(side.Mode) {
				blobs, file = append(blobs, side.ID), append(file, i)
			}
		}
	}
	var first []byte
	err = p.Repo.Blobs(blobs, maxCounted, func(i int, data []byte) {
		if i+1 < len(file) && file[i+1] == file[i] {
			first = data
			return
		}
		lines, first = lines+policy.ChangedLines(first, data), nil
	})
	return lines, err
}

// ConfirmMissing returns those of a builder's missing tools that halt the loop.
func (p *Project) ConfirmMissing(ctx context.Context, tools []string) ([]string, error) {
	if !p.Config.Policy.DependencyHalt.Enabled {
		return nil, nil
	}
	return p.absentTools(ctx, tools)
}

// absentTools returns the tools whose doctor check fails. A name only picks a
// command from the default branch's config, so no agent chooses what runs.
func (p *Project) absentTools(ctx context.Context, tools []string) ([]string, error) {
	var absent []string
	works := map[string]bool{}
	for _, tool := range tools {
		probe := p.Config.Doctor.ProbeFor(tool)
		if probe == nil {
			continue
		}
		if _, probed := works[probe.ID]; !probed {
			ok, _, err := gates.Probe(ctx, p.Repo.Top, probe.Cmd, ProbeTimeout)
			if err != nil {
				return nil, fmt.Errorf("run the doctor check %s: %w", probe.ID, err)
			}
			works[probe.ID] = ok
		}
		if !works[probe.ID] {
			absent = append(absent, tool)
		}
	}
	return absent, nil
}

// liftHalt looks again for the tools that halted the builder.
func (l *Loop) liftHalt(ctx context.Context, v *View, opts RunOptions) (_ *View, err error) {
	attempt := v.Snapshot.Current().Attempt
	if !opts.probes(v) || attempt == nil || len(attempt.ConfirmedMissing) == 0 {
		return v, nil
	}
	now, files := *attempt, record.Files{}
	if now.ConfirmedMissing, err = l.absentTools(ctx, attempt.ConfirmedMissing); err != nil {
		return v, err
	}
	if err := files.Put(record.FileAttempt, &now); err != nil {
		return v, err
	}
	return l.Record(ctx, v, "note the tools that are now here", files)
}

// probeTools tells the policies which of the brief's tools this machine lacks,
// before a builder is asked to work.
func (l *Loop) probeTools(ctx context.Context, v *View, opts RunOptions) (err error) {
	if s := v.Snapshot; opts.probes(v) && l.Config.Policy.Plan.Tools != config.Off && s.Brief.Get(record.FieldExternal) != "" {
		s.Policy.AbsentTools, err = l.absentTools(ctx, policy.Tools(s.Brief, l.Config.Doctor))
		v.judge()
	}
	return err
}

// probes reports whether this is a run that builds, on a loop that waits for a build.
func (o RunOptions) probes(v *View) bool {
	return !o.NoRunners && !o.NoGates && v.Node == verdict.NodeImplementation && v.Snapshot.Brief != nil
}
