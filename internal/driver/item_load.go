package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// loadItem reads a work item's snapshot: its directory, the target and the ledger.
func (l *Loop) loadItem(ctx context.Context, v *View) (err error) {
	s := v.Snapshot
	s.Graph, s.Item = record.WorkItemLoop, &verdict.Item{}
	s.Verify = checkedOnce(func(d *record.Decision) error { return l.verifyThen(ctx, v, d) })
	if s.Diff, err = l.Repo.Diff(l.MergeBase.Tree, l.Branch.Tip.Tree); err != nil {
		return err
	}
	if err := l.loadItemFiles(v); err != nil {
		return err
	}
	if err := l.loadInnerLoops(ctx, s); err != nil {
		return err
	}
	if err := l.loadReported(s); err != nil {
		return err
	}
	s.Binding.Change, s.Tree = s.Item.Content(l.ID), s.Item.Code(l.ID)
	s.Item.Settled = verdict.Settled(s)
	if l.loadItemGates(s); s.Item.Settled {
		return nil
	}
	if err := l.loadOutlines(s.Item); err != nil || len(s.Item.Repos()) == 0 {
		return err
	}
	url, err := l.Repo.Config("remote." + gitstate.OriginName + ".url")
	// An origin that is not on GitHub is no declared repository.
	if repo, elsewhere := l.connector.Locate(url); elsewhere == nil {
		s.Item.Repo = repo.String()
	}
	return err
}

// itemNotes says which of GitHub's words count, and on whose authority.
func (v *View) itemNotes() []string {
	if l := v.Loop; !l.IsItem() || l.item.asked || !slices.ContainsFunc(v.Snapshot.Attested, grants) {
		return l.item.notes
	}
	return []string{"reported: the approvals given on GitHub are as the ledger has them; check asks GitHub"}
}

// loadItemFiles lists the item's documents and evidence, and reads its records.
func (l *Loop) loadItemFiles(v *View) error {
	item := v.Snapshot.Item
	v.Records, item.Documents = gitstate.Listing{}, map[string]verdict.Document{}
	err := l.Repo.Walk(l.Tree(), l.Dir(), func(name string, e gitstate.Entry) bool {
		inEvidence := strings.HasPrefix(name+"/", record.DirEvidence+"/")
		switch {
		case e.Mode == record.ModeFile && record.IsRecordFile(name):
			v.Records[name] = e.ID
		case record.DocumentNamed(name) != nil && strings.HasPrefix(string(e.Mode), "100"):
			item.Documents[name] = verdict.Document{Blob: e.ID}
		case record.DocumentNamed(name) != nil:
			item.Documents[name] = verdict.Document{Blob: e.ID, Err: errors.New("it is not a regular file")}
		case inEvidence && !e.IsTree() && e.ID != gitstate.BlobID(nil):
			item.Evidence = append(item.Evidence, record.FileChange{Path: name, NewMode: e.Mode, New: e.ID})
		}
		return inEvidence || e.IsTree() && record.IsRecordDir(name)
	})
	if err != nil {
		return err
	}
	files, err := l.Repo.Read(v.Records, func(name string) bool { return l.decidesState(v.Records, name) })
	if err != nil {
		return fmt.Errorf("read the records of %s: %w", l.ID, err)
	}
	v.parse(files)
	return nil
}

func (l *Loop) loadOutlines(item *verdict.Item) error {
	listing := gitstate.Listing{}
	for name, doc := range item.Documents {
		if doc.Outline = l.item.outlines.get(doc.Blob); doc.Outline != nil && doc.Err == nil {
			item.Documents[name] = doc
		} else if doc.Err == nil {
			listing[name] = doc.Blob
		}
	}
	files, err := l.Repo.Read(listing, nil)
	if err != nil {
		return fmt.Errorf("read the documents of %s: %w", l.ID, err)
	}
	for name, data := range files {
		doc := item.Documents[name]
		doc.Outline, doc.Err = intake.Outline(data)
		l.item.outlines.put(doc.Blob, doc.Outline)
		item.Documents[name] = doc
	}
	return nil
}

// verifyThen also accepts a signer who was listed when the decision reached the
// default branch, because an item can outlast the people who approved it.
func (l *Loop) verifyThen(ctx context.Context, v *View, d *record.Decision) error {
	void := l.Signers.Verify(d)
	if void == nil {
		return nil
	}
	epochs, err := l.epochs(ctx)
	if err != nil {
		return errors.Join(void, err)
	}
	name := record.DecisionFile(slices.Index(v.Snapshot.Bundle.Decisions, d)+1, d.Kind)
	for _, epoch := range epochs {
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

// loadItemGates lists what verification must show: that the loops fit together,
// the policy's gates on them, the item's Acceptance command, and a row for each
// other repository. A settled item keeps those of its day.
func (l *Loop) loadItemGates(s *verdict.Snapshot) {
	add := func(g config.Gate) {
		digest := g.Definition()
		if g.ID != verdict.GateTogether {
			g.Needs = append(g.Needs, verdict.GateTogether)
		}
		s.Gates = append(s.Gates, verdict.Gate{Gate: g, Digest: digest})
	}
	add(config.NewGate(verdict.GateTogether, "merge the PR loops into one tree"))
	if s.Item.Settled {
		s.Config = config.Default()
		s.Config.Project = l.Config.Project
		for _, row := range s.Bundle.Gates.Rows {
			if row.ID != verdict.GateTogether {
				s.Gates = append(s.Gates, verdict.Gate{Gate: config.Gate{ID: row.ID, Cmd: row.Cmd, Tier: row.Tier, Gating: &row.Gating}, Digest: row.Definition})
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
func otherRepos(item *verdict.Item) []string {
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
