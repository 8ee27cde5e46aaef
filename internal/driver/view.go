package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// View is a loop as it stands at one commit.
type View struct {
	Loop     *Loop
	Snapshot *verdict.Snapshot
	verdict.Position
	Step verdict.Step
	// Records lists the loop's record files, for moving them unread.
	Records gitstate.Listing
	// Ran holds the gates that this command ran or found cached.
	Ran []gates.Row
	// NeverPassed is set by Recompute.
	NeverPassed []record.NodeID
	// Assignment is set by Next when it stops for a manual role.
	Assignment *Assignment
	// Reported is the ledger's word on the loop: its merge, or what CI saw last.
	Reported *record.Report

	importedSummary []byte
}

// Load reads the loop's snapshot from commits and asks the machine about it.
func (l *Loop) Load(ctx context.Context) (*View, error) {
	v := l.newView()
	steps := []func(context.Context, *View) error{l.loadRecords, l.loadChange, l.loadGates, l.loadPrerequisites, l.loadRehearsal, l.loadPolicy}
	switch {
	case l.ID == "":
		steps = []func(context.Context, *View) error{l.loadChange, l.loadGates}
	case l.IsItem():
		steps = []func(context.Context, *View) error{l.loadItem, l.loadRehearsal}
	case l.Landed || l.reported:
		steps = []func(context.Context, *View) error{l.loadRecords, l.loadRecorded}
	}
	for _, load := range steps {
		if err := load(ctx, v); err != nil {
			return nil, err
		}
	}
	v.judge()
	v.inform()
	v.Notes = append(v.Notes, v.itemNotes()...)
	return v, nil
}

func (l *Loop) newView() *View {
	return &View{Loop: l, Snapshot: &verdict.Snapshot{
		ID: l.ID, Graph: record.PRLoop, Config: l.Config, Enforced: l.Enforced, Unpushed: l.Unpushed, Program: l.program, Flags: l.flags(),
		Bundle: &record.Bundle{}, Verify: checkedOnce(l.Signers.Verify), Attested: l.Attested, Resolved: l.Resolved,
		Landed: l.Landed, Target: l.Target.Name, Problems: l.problems, Remedy: l.remedy,
	}}
}

// checkedOnce remembers what verify said, since the machine asks about each
// signature every time that it is asked anything.
func checkedOnce(verify func(*record.Decision) error) func(*record.Decision) error {
	var mu sync.Mutex
	said := map[*record.Decision]error{}
	return func(d *record.Decision) error {
		mu.Lock()
		defer mu.Unlock()
		if _, known := said[d]; !known {
			said[d] = verify(d)
		}
		return said[d]
	}
}

func (v *View) judge() {
	if v.Snapshot.ID == "" {
		v.Position = verdict.Position{Verdict: verdict.Unlooped(v.Snapshot)}
	} else {
		v.Position = verdict.State(v.Snapshot)
	}
	v.Step = verdict.Next(v.Position, v.Snapshot)
}

// Tree is the tree that the loop's records are read from.
func (l *Loop) Tree() record.ObjectID {
	if l.Landed {
		return l.Target.Tip.Tree
	}
	return l.Branch.Tip.Tree
}

func (l *Loop) loadRecords(_ context.Context, v *View) (err error) {
	if v.Records, err = l.listRecords(v); err != nil {
		return err
	}
	files, err := l.Repo.Read(v.Records, func(name string) bool { return l.decidesState(v.Records, name) })
	if err != nil {
		return fmt.Errorf("read the records of %s: %w", l.ID, err)
	}
	v.parse(files)
	return nil
}

// decidesState reports whether the machine reads a record file.
func (l *Loop) decidesState(records gitstate.Listing, name string) bool {
	if _, rest, archived := record.CutIteration(name); archived {
		return rest == record.FileCarryForward
	}
	// A landed loop's brief is read as it was taken in.
	return (name != record.FileSummaryText || isImported(records)) && (name != record.FileBriefText || !l.Landed || records[record.FileBrief] == "")
}

func (v *View) parse(files record.Files) {
	s := v.Snapshot
	s.Bundle, s.Binding.Brief = record.ParseBundle(files), v.Records[record.FileBriefText]
	if s.Bundle.Imported != nil {
		v.importedSummary = files[record.FileSummaryText]
	}
	switch {
	case s.Binding.Brief == "":
	case v.Loop.decidesState(v.Records, record.FileBriefText):
		s.Brief, s.BriefErr = intake.Brief(files[record.FileBriefText], s.Binding.Brief)
	default:
		s.Brief = s.Bundle.Brief
	}
}

func (l *Loop) loadChange(_ context.Context, v *View) (err error) {
	s := v.Snapshot
	if s.Diff, err = l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree); err != nil {
		return err
	}
	s.Change = s.Diff.Without(l.scope())
	s.Binding.Change = s.Change.Digest()
	if a := s.Bundle.Attempt; a != nil && a.Change != s.Binding.Change && l.Branch.IsLocal() && l.Branch.Name == l.Onto.Name {
		// The loop was merged here. Taking what came after for a new attempt would void its accept.
		s.Problems = append(slices.Clip(s.Problems),
			fmt.Sprintf("%s has %s and other commits, and none of it is on %s yet; push it", l.Branch.Name, l.ID, l.Onto.Label()))
	}
	for _, f := range s.Change {
		if path.Base(f.Path) != "package.json" || f.OldMode != record.ModeFile || f.NewMode != record.ModeFile {
			continue
		}
		var manifests [2]struct{ Scripts map[string]string }
		valid := true
		err := l.Repo.Blobs([]record.ObjectID{f.Old, f.New}, record.MaxSize, func(i int, data []byte) {
			// Keys are matched exactly, as npm matches them.
			var keys map[string]json.RawMessage
			valid = json.Unmarshal(data, &keys) == nil && json.Unmarshal(keys["scripts"], &manifests[i].Scripts) == nil && valid
		})
		if err != nil {
			return err
		}
		if valid && maps.Equal(manifests[0].Scripts, manifests[1].Scripts) {
			s.SameScripts = append(s.SameScripts, f.Path)
		}
	}
	return nil
}

// loadGates lists the gates that apply: the policy's, the brief's Acceptance
// command, and as advisory those that only the branch defines.
func (l *Loop) loadGates(_ context.Context, v *View) (err error) {
	s, tree := v.Snapshot, l.Branch.Tip.Tree
	checks := slices.Clone(l.Config.Gates.Checks)
	if s.Brief != nil && s.Brief.Acceptance != "" {
		checks = append(checks, config.NewGate(record.AcceptanceGate, s.Brief.Acceptance))
	}
	if slices.ContainsFunc(s.Change, func(f record.FileChange) bool { return f.Path == record.FileConfig }) {
		proposed, err := l.readConfig(tree)
		if errors.Is(err, gitstate.ErrNotFound) {
			proposed = config.Default()
		} else if err != nil {
			return fmt.Errorf("on %s: %w", describe(l.Branch), err)
		}
		for _, g := range proposed.Gates.Checks {
			if !slices.Contains(config.GateIDs(checks), g.ID) {
				g.Gating = new(false)
				checks = append(checks, g)
			}
		}
	}
	if len(checks) == 0 {
		return nil
	}
	if s.Tree, err = l.Repo.TreeDigest(tree, l.scope()); err != nil {
		return err
	}
	for _, check := range checks {
		g := verdict.Gate{Gate: check, Digest: check.Definition()}
		// A row for this very tree is current without a walk over the inputs.
		if s.Row(g) == nil && s.Bundle.Gates.Row(g.ID) != nil {
			if g.InputsDigest, err = l.Repo.InputsDigest(tree, l.scope(), check); err != nil {
				return err
			}
		}
		s.Gates = append(s.Gates, g)
	}
	return nil
}

func (l *Loop) loadPrerequisites(_ context.Context, v *View) error {
	for _, id := range verdict.Prerequisites(v.Snapshot.Brief) {
		if has, err := l.hasBuiltOn(l.MergeBase.Tree, id); err != nil {
			return err
		} else if has {
			v.Snapshot.InBase = append(v.Snapshot.InBase, id)
		}
	}
	return nil
}
