package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/github"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/machine"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// loadItem reads a work item's snapshot: its directory, the target and the ledger.
func (l *Loop) loadItem(ctx context.Context, v *View) (err error) {
	s := v.Snapshot
	s.Graph, s.Item, s.Verify = record.WorkItemLoop, &machine.Item{}, func(d *record.Decision) error { return l.verifyThen(ctx, v, d) }
	if s.Diff, err = l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree); err != nil {
		return err
	}
	if err := l.loadDocuments(v); err != nil {
		return err
	}
	if err := l.loadInnerLoops(ctx, s.Item); err != nil {
		return err
	}
	if err := l.loadReported(s); err != nil {
		return err
	}
	if len(s.Item.Repos()) > 0 {
		url, err := l.Repo.Config("remote." + gitstate.OriginName + ".url")
		if err != nil {
			return err
		}
		// An origin that is not on GitHub is no declared repository.
		if _, repo, err := github.Locate(url); err == nil {
			s.Item.Repo = repo.String()
		}
	}
	s.Binding.Change, s.Tree = s.Item.Content(l.ID), s.Item.Code(l.ID)
	l.loadItemGates(s)
	return nil
}

// itemNotes says which of GitHub's words count, and on whose authority.
func (v *View) itemNotes() []string {
	if l := v.Loop; !l.IsItem() || l.item.asked || !slices.ContainsFunc(v.Snapshot.Attested, grants) {
		return l.item.notes
	}
	return []string{"reported: the approvals given on GitHub are as the ledger has them; check asks GitHub"}
}

// loadDocuments reads the item's records and documents in one exchange.
func (l *Loop) loadDocuments(v *View) error {
	item, wanted := v.Snapshot.Item, gitstate.Listing{}
	v.Records, item.Documents = gitstate.Listing{}, map[string]machine.Document{}
	err := l.Repo.Walk(l.Tree(), l.Dir(), func(name string, e gitstate.Entry) bool {
		inEvidence := strings.HasPrefix(name+"/", record.DirEvidence+"/")
		switch {
		case e.Mode == record.ModeFile && record.IsRecordFile(name):
			v.Records[name], wanted[name] = e.ID, e.ID
		case record.DocumentNamed(name) != nil:
			if item.Documents[name] = (machine.Document{Blob: e.ID, Err: errors.New("it is not a regular file")}); strings.HasPrefix(string(e.Mode), "100") {
				wanted[name] = e.ID
			}
		case inEvidence && !e.IsTree() && e.ID != gitstate.BlobID(nil):
			item.Evidence = append(item.Evidence, record.FileChange{Path: name, NewMode: e.Mode, New: e.ID})
		}
		return inEvidence || e.IsTree() && record.IsRecordDir(name)
	})
	if err != nil {
		return err
	}
	files, err := l.Repo.Read(wanted, func(name string) bool { return v.Records[name] == "" || l.decidesState(v.Records, name) })
	if err != nil {
		return fmt.Errorf("read the files of %s: %w", l.ID, err)
	}
	for name, doc := range item.Documents {
		if data, ok := files[name]; ok {
			doc.Outline, doc.Err = intake.Outline(data)
			item.Documents[name] = doc
		}
	}
	v.parse(files)
	return nil
}

// verifyThen also accepts a signer who was listed when the decision reached the
// default branch, because an item can outlast the people who approved it.
func (l *Loop) verifyThen(ctx context.Context, v *View, d *record.Decision) error {
	void := l.Signers.Verify(d)
	if void == nil {
		return nil
	}
	h := &l.signerHistory
	if h.once.Do(func() { h.epochs, h.err = l.readEpochs(ctx) }); h.err != nil {
		return errors.Join(void, h.err)
	}
	name := record.DecisionFile(slices.Index(v.Snapshot.Bundle.Decisions, d)+1, d.Kind)
	for _, epoch := range h.epochs {
		then, err := l.Repo.Lookup(epoch.tree, l.Dir()+"/"+name)
		if err != nil {
			return errors.Join(void, err)
		}
		if then.ID != "" && then.ID == v.Records[name] {
			return epoch.signers.Verify(d)
		}
	}
	return void
}

// loadInnerLoops finds the item's PR loops in its tree, on the target and in the ledger.
func (l *Loop) loadInnerLoops(ctx context.Context, item *machine.Item) error {
	ledger, err := l.Ledger()
	if err != nil {
		return err
	}
	reported, err := ledger.Loops(l.ID)
	if err != nil {
		return err
	}
	if len(reported) > 0 {
		item.Ledger = ledger.Commits()
	}
	loops := map[record.LoopID]record.InnerLoop{}
	for _, id := range slices.DeleteFunc(reported, record.LoopID.IsItem) {
		report, err := ledger.Standing(id)
		if err != nil {
			return err
		} else if report != nil {
			loops[id] = innerLoop(id, &report.Report)
		}
	}
	landed, err := l.loopsBelow(l.Target.Tip.Tree)
	if err != nil {
		return err
	}
	for _, id := range landed {
		inner := loops[id]
		// A report of the merge saw the content that was merged, which the bundle cannot know.
		if inner.Standing != record.LoopMerged && inner.Standing != record.LoopForced {
			on := l.landedLoop(id)
			on.Target = l.Target
			v, err := on.Load(ctx)
			if err != nil {
				return err
			}
			inner.ID, inner.Standing, inner.Change, inner.Reason = id, record.LoopMerged, v.Snapshot.Binding.Change, ""
			if v.Forced {
				inner.Standing, inner.Reason = record.LoopForced, v.Reason
			}
		}
		inner.Head = ""
		loops[id] = inner
	}
	carried, err := l.loopsBelow(l.Branch.Tip.Tree)
	for _, id := range carried {
		if _, known := loops[id]; !known {
			loops[id] = record.InnerLoop{ID: id, Standing: record.LoopOpen, Reason: "it has not landed, and nothing has reported it"}
		}
	}
	item.Loops = slices.SortedFunc(maps.Values(loops), func(a, b record.InnerLoop) int { return cmp.Compare(a.ID, b.ID) })
	return err
}

// loopsBelow lists the item's PR loops that have started in a tree.
func (l *Loop) loopsBelow(tree record.ObjectID) ([]record.LoopID, error) {
	var ids []record.LoopID
	dir := l.Dir() + "/" + record.LoopsDir
	err := l.Repo.Walk(tree, dir, func(name string, _ gitstate.Entry) bool {
		if id, ok := record.LoopAt(l.Root(), dir+"/"+name); ok {
			ids = append(ids, id)
		}
		first, _, _ := strings.Cut(name, "/")
		return first == name || strings.Contains(first, "__") && strings.Count(name, "/") == 1
	})
	return ids, err
}

func innerLoop(id record.LoopID, r *record.Report) record.InnerLoop {
	inner := record.InnerLoop{ID: id, Standing: record.LoopOpen, Repo: cmp.Or(id.OtherRepo(), r.Repo), PR: r.PR, Change: r.Change, Head: r.Head, Reason: r.Reason}
	switch {
	case r.Merge != nil && r.Accepted:
		inner.Standing, inner.Head, inner.Reason = record.LoopMerged, r.Merge.Commit, ""
	case r.Merge != nil:
		inner.Standing, inner.Head, inner.Reason = record.LoopForced, r.Merge.Commit, "merged by "+r.Merge.By+" without being accepted"
	case r.Event == record.EventClosed:
		inner.Standing, inner.Reason = record.LoopAbandoned, "closed without a merge"
	case r.State == record.Discontinued || r.State == record.Resolved:
		inner.Standing = record.LoopAbandoned
	case r.Accepted:
		inner.Standing = record.LoopAccepted
	}
	return inner
}

// loadItemGates lists what verification must show: that the loops fit together,
// the policy's gates on them, the item's Acceptance command, and a row for each
// other repository. An item that a person has approved keeps those of its day.
func (l *Loop) loadItemGates(s *machine.Snapshot) {
	add := func(g config.Gate) {
		digest := g.Definition()
		if g.ID != machine.GateTogether {
			g.Needs = append(g.Needs, machine.GateTogether)
		}
		s.Gates = append(s.Gates, machine.Gate{Gate: g, Digest: digest})
	}
	add(config.NewGate(machine.GateTogether, "merge the PR loops into one tree"))
	final := machine.Approves(s, machine.NodeHumanApproval)
	decided := slices.Concat(s.Bundle.Decisions, s.Attested)
	if s.Bundle.Gates != nil && !slices.ContainsFunc(decided, func(d *record.Decision) bool { return d.Kind == record.KindForce }) &&
		slices.ContainsFunc(decided, func(d *record.Decision) bool { return d.Token == record.TokenAccept && d.Binding == final }) {
		s.Config = config.Default()
		s.Config.Project = l.Config.Project
		for _, row := range s.Bundle.Gates.Rows {
			if row.ID != machine.GateTogether {
				s.Gates = append(s.Gates, machine.Gate{Gate: config.Gate{ID: row.ID, Cmd: row.Cmd, Tier: row.Tier, Gating: &row.Gating}, Digest: row.Definition})
			}
		}
		return
	}
	for _, g := range wholeTreeGates(l.Config.Gates.Checks) {
		add(g)
	}
	if s.Brief != nil && s.Brief.Acceptance != "" {
		add(config.NewGate(record.AcceptanceGate, s.Brief.Acceptance))
	}
	for _, repo := range otherRepos(s.Item) {
		add(config.NewGate(repoGate(repo), strings.TrimSuffix("the gates of "+repo+" in "+l.checkoutOf(repo), " in ")))
	}
}

// wholeTreeGates leaves out the built-in gates, which judge one change against its base.
func wholeTreeGates(checks []config.Gate) []config.Gate {
	checks = slices.DeleteFunc(slices.Clone(checks), func(g config.Gate) bool { return g.Builtin != "" })
	ids := config.GateIDs(checks)
	for i := range checks {
		checks[i].Needs = slices.DeleteFunc(slices.Clone(checks[i].Needs), func(id record.GateID) bool { return !slices.Contains(ids, id) })
	}
	return checks
}

// otherRepos lists the other repositories that hold part of the item's code.
func otherRepos(item *machine.Item) []string {
	var repos []string
	for _, inner := range item.Loops {
		if repo := inner.ID.OtherRepo(); repo != "" && !inner.Dropped() && !slices.Contains(repos, repo) {
			repos = append(repos, repo)
		}
	}
	return repos
}

func repoGate(repo string) record.GateID { return record.GateID(strings.Replace(repo, "/", "__", 1)) }

// checkoutOf returns where the policy says that a repository is checked out, or "".
func (p *Project) checkoutOf(repo string) string {
	for _, name := range slices.Sorted(maps.Keys(p.Config.Items.Checkouts)) {
		if strings.EqualFold(name, repo) {
			return p.Config.Items.Checkouts[name]
		}
	}
	return ""
}
