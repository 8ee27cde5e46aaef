package load

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/diff"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Since is what has changed since a decision.
type Since struct {
	Decision *record.Decision
	// Sides has the content that was decided on, replayed on today's base, and today's.
	// brief.md is among its files if that changed. Its Change is empty only if nothing did.
	Sides
	// Same says that the decision is about today's content, or a clean replay of it.
	Same bool
	// Conflicts are files that the target has since changed in the same place. From has both
	// edits between conflict markers, so the difference shows how the conflict was resolved.
	Conflicts []string
	// Lost are files whose earlier content this clone lacks. All of today's change to them shows.
	Lost []string
	// Unknown says why the earlier content cannot be told at all. Then Sides is the whole change.
	Unknown string
}

// Caveats says, in plain sentences, where the difference is more than what changed since.
func (s *Since) Caveats() []string {
	var caveats []string
	if s.Unknown != "" {
		caveats = append(caveats, s.Unknown+", so this is the whole change")
	}
	if len(s.Conflicts) > 0 {
		caveats = append(
			caveats,
			"the target has since changed the same part of "+phrase.List(
				s.Conflicts,
			)+"; this shows how that was resolved",
		)
	}
	if len(s.Lost) > 0 {
		caveats = append(caveats,
			"this clone lacks "+phrase.List(s.Lost)+" as decided on, so all of the change there is shown")
	}
	return caveats
}

// Since returns what has changed since a person last accepted the loop, sent it back or
// discontinued it. An empty person is anyone. It returns nil if there is no such decision.
func (v *View) Since(ctx context.Context, person string) (*Since, error) {
	d := v.LastDecision(func(d *record.Decision) bool { return person == "" || strings.EqualFold(d.By, person) })
	if d == nil {
		return nil, nil
	}
	return v.SinceDecision(ctx, d)
}

// LastDecision returns the newest answer that match selects, among those that are validly
// signed or were given on the forge, or nil. A clearance or a force is no answer.
func (v *View) LastDecision(match func(*record.Decision) bool) *record.Decision {
	s := v.Snapshot
	var last *record.Decision
	for i, d := range s.Bundle.Decisions {
		if d.Token != "" && s.Signed(i) && match(d) {
			last = d
		}
	}
	for _, d := range s.Attested {
		if d.Token != "" && match(d) && (last == nil || !d.At.Before(last.At)) {
			last = d
		}
	}
	return last
}

// SinceDecision is Since for a given decision.
func (v *View) SinceDecision(ctx context.Context, d *record.Decision) (*Since, error) {
	since := &Since{Decision: d}
	compare := v.compareLoop
	if v.Snapshot.Subject == verdict.WorkItem {
		compare = v.compareItem
	}
	if err := compare(ctx, since); err != nil {
		return nil, fmt.Errorf("compare %s with what %s decided on: %w", v.Loop.ID.Short(), d.By, err)
	}
	since.Same = len(since.Change) == 0 && since.Unknown == ""
	return since, nil
}

func (v *View) compareLoop(ctx context.Context, since *Since) error {
	now, err := v.ownChange(ctx)
	if err != nil {
		return err
	}
	var from, to gitstate.Edit
	to.Apply(now.files)
	decided := since.Decision.Change
	if decided == now.files.Digest() || !v.Loop.Landed() && v.Snapshot.IsChange(decided) {
		from.Apply(now.files)
	} else if err := v.carry(ctx, since, now, &from); err != nil {
		return err
	}
	if err := v.compareBriefs(since, &from, &to); err != nil {
		return err
	}
	if since.From, err = v.Loop.writeTree(ctx, now.base.Tree, &from); err != nil {
		return err
	}
	if since.To, err = v.Loop.writeTree(ctx, now.base.Tree, &to); err != nil {
		return err
	}
	since.Change, err = v.Loop.Repo.Diff(since.From, since.To)
	return err
}

// carry makes the edit that replays the decision's change on today's base.
func (v *View) carry(ctx context.Context, since *Since, now ownChange, edit *gitstate.Edit) error {
	earlier, listed, err := v.filesOf(since.Decision.Change)
	if err != nil {
		return err
	}
	if !listed {
		since.Unknown = "no record lists the files that were decided on"
		return nil
	}
	repo := v.Loop.Repo
	differing := now.files.Since(earlier)
	needed := slices.DeleteFunc(slices.Concat(earlier, now.files), func(f record.FileChange) bool {
		_, differs := slices.BinarySearch(differing, f.Path)
		return !differs
	})
	// Origin may have lost one too. Then each read fetches its own file, or finds it lost.
	_ = repo.FetchBlobs(ctx, diff.Blobs(needed))
	versions := func(file string) ([]record.ObjectID, error) { return repo.Versions(ctx, now.head.ID, file) }
	carried, err := replay.Carry(earlier, now.files, repo.ReplayBase(ctx, now.base), versions)
	if err != nil {
		return err
	}
	since.Conflicts, since.Lost = carried.Conflicts, carried.Lost
	for file, entry := range carried.Files {
		if data, made := carried.Made[entry.ID]; made {
			edit.Put(path.Dir(file), record.Files{path.Base(file): data})
		}
		edit.Set(file, gitstate.Entry(entry))
	}
	return nil
}

// filesOf returns the files of the change with a digest, from any record that lists them truly.
func (v *View) filesOf(digest record.Digest) (_ record.Change, listed bool, err error) {
	for _, files := range v.Snapshot.Bundle.Changes(v.Snapshot.Attested) {
		if files.Digest() == digest {
			return files, true, nil
		}
	}
	archived := maps.Clone(v.Records)
	maps.DeleteFunc(
		archived,
		func(name string, _ record.ObjectID) bool { return path.Base(name) != record.FileAttempt },
	)
	attempts, err := v.Loop.Repo.Read(archived, nil)
	if err != nil {
		return nil, false, fmt.Errorf("read the earlier attempts: %w", err)
	}
	for _, data := range attempts {
		a := record.ParseBundle(record.Files{record.FileAttempt: data}).Attempt
		if a != nil && a.Files.Digest() == digest {
			return a.Files, true, nil
		}
	}
	return nil, false, nil
}

// compareBriefs puts the brief on both sides if it has changed, since a decision is about that too.
func (v *View) compareBriefs(since *Since, from, to *gitstate.Edit) error {
	earlier, now := since.Decision.Brief, v.Snapshot.Binding.Brief
	if earlier == now || now == "" {
		return nil
	}
	file := v.Loop.Dir() + "/" + record.FileBriefText
	to.Set(file, gitstate.Entry{Mode: record.ModeFile, ID: now})
	_, found, err := v.Loop.Repo.FindBlob(earlier, 0)
	if found {
		from.Set(file, gitstate.Entry{Mode: record.ModeFile, ID: earlier})
	} else {
		since.Lost = append(since.Lost, file)
	}
	return err
}

func (v *View) compareItem(ctx context.Context, since *Since) (err error) {
	var earlier record.Change
	if !listsTruly(v.Snapshot, since.Decision) {
		since.Unknown = "more than the documents has changed since, such as the brief or the code of a loop"
		since.Sides, err = v.itemSides(ctx, nil)
		return err
	}
	for _, f := range since.Decision.Files {
		_, found, err := v.Loop.Repo.FindBlob(f.New, 0)
		if err != nil {
			return err
		}
		if found {
			earlier = append(earlier, f)
		} else {
			since.Lost = append(since.Lost, v.Snapshot.PathOf(f.Path))
		}
	}
	s, node := v.Snapshot, since.Decision.Nodes[0]
	if v.Graph().Before(verdict.NodeImplementation, node) {
		// Such an approval is also bound to the documents that it does not list, so they are as they were.
		listed := slices.Concat(since.Decision.Files, verdict.Approved(s, node)).Paths()
		for name, doc := range s.Item.Documents {
			if !slices.Contains(listed, name) {
				earlier = append(earlier, record.FileChange{Path: name, NewMode: record.ModeFile, New: doc.Blob})
			}
		}
	}
	since.Sides, err = v.itemSides(ctx, earlier)
	return err
}

// listsTruly reports whether today's work item, with the files that a decision lists, is what that was bound to.
// No signature covers the list itself.
func listsTruly(s *verdict.Snapshot, d *record.Decision) bool {
	if len(d.Nodes) != 1 || verdict.GraphOf(s.Graph).Node(d.Nodes[0]) == nil {
		return false
	}
	then, item := *s, *s.Item
	then.Item, item.Documents, item.Evidence = &item, maps.Clone(item.Documents), nil
	for _, f := range verdict.Approved(s, d.Nodes[0]) {
		delete(item.Documents, f.Path)
	}
	for _, f := range d.Files {
		if item.Folder.KindOf(f.Path) != nil {
			item.Documents[f.Path] = verdict.Document{Blob: f.New}
		} else {
			item.Evidence = append(item.Evidence, f)
		}
	}
	then.Binding.Change = item.Content(s.ID)
	return verdict.Approves(&then, d.Nodes[0]) == d.Binding &&
		slices.Equal(verdict.Approved(&then, d.Nodes[0]), d.Files)
}
