package load

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/policy"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// maxCounted bounds the part of a file whose lines count as size.
const maxCounted = 1 << 20

// sharedInputs are the policies' inputs that all loops have in common.
type sharedInputs struct {
	once sync.Once
	policy.Inputs
	err error
}

// readPolicyInputs reads what the policies will look at, and nothing more.
func readPolicyInputs(l *Loop, v *View) (err error) {
	s, shared := v.Snapshot, &l.Project.policyInputs
	shared.once.Do(func() { shared.Inputs, shared.err = readExtensions(l.Project) })
	if shared.err != nil {
		return shared.err
	}
	s.Policy = shared.Inputs
	s.Policy.AbsentTools = l.Outside.AbsentTools
	for _, f := range s.Change {
		if f.New != "" && policy.IsExtension(f.Path) {
			e, err := compileExtension(l.Project, f.Path, gitstate.Entry{Mode: f.NewMode, ID: f.New})
			if err != nil {
				return err
			}
			s.Policy.Proposed = append(s.Policy.Proposed, e)
		}
	}
	counted := policy.ToCount(l.Project.Config.Policy.SizeSignal, s.Runner(record.Builder), s.Change)
	s.Policy.Lines, err = countLines(l.Project, counted)
	return err
}

func readExtensions(p *Project) (in policy.Inputs, err error) {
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
		e, err := compileExtension(p, f.Path, gitstate.Entry{Mode: f.NewMode, ID: f.New})
		if err != nil {
			return in, err
		}
		in.Extensions = append(in.Extensions, e)
	}
	if slices.ContainsFunc(in.Extensions, func(e *policy.Extension) bool { return e.ReadsLedger }) {
		in.OpenLoops, err = openInLedger(p)
	}
	return in, err
}

func isRegular(mode record.Mode) bool { return strings.HasPrefix(string(mode), "100") }

func compileExtension(p *Project, file string, e gitstate.Entry) (*policy.Extension, error) {
	if !isRegular(e.Mode) {
		return &policy.Extension{File: file, Err: fmt.Errorf("%s: it is not a regular file", file)}, nil
	}
	source, err := p.Repo.Blob(e.ID, policy.MaxExtensionSize)
	if err != nil {
		return nil, err
	}
	return policy.Compile(file, source), nil
}

// openInLedger lists the open loops that CI can see too, oldest first.
func openInLedger(p *Project) ([]record.LoopID, error) {
	ledger, err := p.Ledger()
	if err != nil {
		return nil, err
	}
	ledger, err = ledger.Shared()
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
		landed, err := p.Has(p.Default.Tip.Tree, r.Loop)
		if err != nil {
			return nil, err
		}
		if !landed {
			open = append(open, r.Loop)
		}
	}
	return open, nil
}

// countLines counts the lines that differ between the old and new sides of the files.
func countLines(p *Project, files record.Change) (lines int, err error) {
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
