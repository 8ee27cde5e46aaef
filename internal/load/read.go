package load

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
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load/replays"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// readNoLoop reads a branch that has no loop.
func readNoLoop(l *Loop, s *verdict.Snapshot) error {
	if pull := l.Pull; pull != nil {
		s.Pull = &verdict.PullRequest{Author: pull.User.Login, AsPushed: pull.Judged == pull.Head.Commit}
		if pull.NoBrief != nil {
			s.Pull.NoBrief = pull.NoBrief.Error()
		}
	}
	if err := readChange(l, s); err != nil {
		return err
	}
	return l.ReadGates(s)
}

// readOpenLoop reads a PR loop on its own branch.
func readOpenLoop(ctx context.Context, v *View) (err error) {
	l, s := v.Loop, v.Snapshot
	var ahead sync.WaitGroup
	defer ahead.Wait()
	if branch := l.Branch; branch.IsLocal() {
		// This may take git's config, which is then read beside the records. readFetched asks again, for the answer.
		ahead.Go(func() { _, _ = fetchedBranch(l.Repo, branch.Name) })
	}
	if v.Records, err = l.Repo.Records(l.Tree(), l.Dir()); err != nil {
		return err
	}
	files, err := readRecords(l, v.Records)
	if err != nil {
		return err
	}
	parse(v, files)
	s.Signatures = history.Verify(l.Project.Signers, s.Bundle.Decisions)
	if err := readChange(l, s); err != nil {
		return err
	}
	if err := readDeciders(ctx, v); err != nil {
		return err
	}
	if s.Replayed, err = replays.Of(ctx, l.Repo, s, l.MergeBase); err != nil {
		return err
	}
	holdIfMergedHere(l, s)
	if err := l.ReadGates(s); err != nil {
		return err
	}
	if err := readPrerequisites(l, s); err != nil {
		return err
	}
	relaxForRehearsal(l, s)
	readReports(v)
	return readPolicyInputs(l, v)
}

// readRecords reads those of a loop's records that decide its state.
func readRecords(l *Loop, records gitstate.Listing) (record.Files, error) {
	files, err := l.Repo.Read(records, func(name string) bool { return DecidesState(l.Subject, records, name) })
	if err != nil {
		return nil, fmt.Errorf("read the records of %s: %w", l.ID.Short(), err)
	}
	return files, nil
}

// DecidesState reports whether one of a subject's record files goes into its snapshot.
func DecidesState(subject verdict.Subject, records gitstate.Listing, name string) bool {
	switch name {
	case record.FileSummaryText:
		return IsImported(records)
	case record.FileBriefText:
		return !subject.Landed() || history.Decides(records, name)
	}
	return history.Decides(records, name)
}

// parse puts the records, and the brief, into the snapshot.
func parse(v *View, files record.Files) {
	s := v.Snapshot
	s.Bundle, s.Binding.Brief = record.ParseBundle(files), v.Records[record.FileBriefText]
	if s.Bundle.Imported != nil {
		v.importedSummary = files[record.FileSummaryText]
	}
	switch {
	case s.Binding.Brief == "":
	case DecidesState(s.Subject, v.Records, record.FileBriefText):
		parseBrief(s, files[record.FileBriefText])
	default:
		s.Brief = s.Bundle.Brief
	}
}

// parseBrief reads brief.md. A work item needs no described fields, so one can have been approved with
// a brief whose headings were taken in as prose. They stay prose until the brief is edited.
func parseBrief(s *verdict.Snapshot, text []byte) {
	if s.Item != nil {
		s.Brief, s.BriefErr = intake.BriefWithoutHeadings(text, s.Binding.Brief)
		if s.BriefErr == nil && s.BriefTakenIn() {
			return
		}
	}
	s.Brief, s.BriefErr = intake.Brief(text, s.Binding.Brief)
}

// readChange reads what the branch changes.
func readChange(l *Loop, s *verdict.Snapshot) (err error) {
	if s.Diff, err = l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree); err != nil {
		return err
	}
	s.Change = s.Diff.Without(l.Scope())
	s.Binding.Change = s.Change.Digest()
	return readSameScripts(l, s)
}

// holdIfMergedHere holds a loop that was merged into its target, and is followed there by other
// commits that are not pushed either. Taking those for a new attempt would void its accept.
func holdIfMergedHere(l *Loop, s *verdict.Snapshot) {
	if a := s.Bundle.Attempt; a != nil && !s.IsChange(a.Change) && l.Branch.IsLocal() && l.Branch.Name == l.Onto.Name {
		problem := fmt.Sprintf("%s has %s and other commits, and none of it is on %s yet; push it",
			l.Branch.Name, l.ID.Short(), l.Onto.Label())
		s.Problems = append(slices.Clip(s.Problems), problem)
	}
}

// readSameScripts lists the changed package.json files whose scripts are as they were.
func readSameScripts(l *Loop, s *verdict.Snapshot) error {
	for _, f := range s.Change {
		if path.Base(f.Path) != "package.json" || f.OldMode != record.ModeFile || f.NewMode != record.ModeFile {
			continue
		}
		var manifests [2]struct{ Scripts map[string]string }
		valid := true
		err := l.Repo.Blobs([]record.ObjectID{f.Old, f.New}, record.MaxSize, func(i int, data []byte) {
			// Keys are matched exactly, as npm matches them.
			var keys map[string]json.RawMessage
			valid = json.Unmarshal(data, &keys) == nil &&
				json.Unmarshal(keys["scripts"], &manifests[i].Scripts) == nil &&
				valid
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

// ReadGates lists the gates that apply: the policy's, the brief's Acceptance
// command, and as advisory those that only the branch defines.
func (l *Loop) ReadGates(s *verdict.Snapshot) (err error) {
	tree := l.Branch.Tip.Tree
	checks := slices.Clone(l.Project.Config.Gates.Checks)
	if s.Brief != nil && s.Brief.Acceptance != "" {
		checks = append(checks, config.NewGate(record.AcceptanceGate, s.Brief.Acceptance))
	}
	if slices.ContainsFunc(s.Change, func(f record.FileChange) bool { return f.Path == record.FileConfig }) {
		proposed, err := l.Project.readConfig(tree)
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
	if s.Tree, err = l.Repo.TreeDigest(tree, l.Scope()); err != nil {
		return err
	}
	for _, check := range checks {
		g := verdict.Gate{Gate: check, Digest: check.Definition()}
		// A row for this very tree is current without a walk over the inputs.
		if s.Row(g) == nil && s.Bundle.Gates.Row(g.ID) != nil {
			if g.InputsDigest, err = l.Repo.InputsDigest(tree, l.Scope(), check); err != nil {
				return err
			}
		}
		s.Gates = append(s.Gates, g)
	}
	return nil
}

func readPrerequisites(l *Loop, s *verdict.Snapshot) error {
	for _, id := range verdict.Prerequisites(s.Brief) {
		has, err := hasBuiltOn(l.Project, l.MergeBase.Tree, id)
		if err != nil {
			return err
		}
		if has {
			s.InBase = append(s.InBase, id)
		}
	}
	return nil
}

// relaxForRehearsal keeps a stub's change from stopping the loop, since it can
// meet no brief. The gates still run, and their results are shown as advisory.
func relaxForRehearsal(l *Loop, s *verdict.Snapshot) {
	if !l.Project.Rehearsing() || s.Brief == nil || s.Bundle.Attempt == nil || s.Bundle.Attempt.Runner != record.Stub {
		return
	}
	for i := range s.Gates {
		g := &s.Gates[i]
		g.Gating = new(false)
		g.Digest = g.Definition()
	}
	if len(s.Brief.CommitOnly) > 0 {
		s.Brief.CommitOnly = append(s.Brief.CommitOnly, "rehearsal-*.txt")
	}
}
