package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

func grants(d *record.Decision) bool { return d.Token == record.TokenAccept || d.Token == "" }

// ticketNumber returns the item's ticket, or 0 if it has none in the hub's repository.
func (v *View) ticketNumber(hub forge.Forge) int {
	repo, number := intake.Ticket(v.Snapshot.Brief.Get(record.FieldTicket))
	if repo != "" && !hub.Repo().Is(repo) {
		return 0
	}
	return number
}

// AskAboutItem reads what people decided on GitHub: on the item's ticket, and on
// every pull request that has held its documents. With no GitHub it does nothing.
func (l *Loop) AskAboutItem(ctx context.Context) error {
	hub, err := l.itemHub(ctx)
	if hub == nil {
		return err
	}
	l.Attested, l.item.asked, l.item.notes, l.item.hub = nil, true, nil, hub
	v, err := l.Load(ctx)
	if err != nil {
		return err
	}
	reports, err := l.ownReports()
	if err != nil {
		return err
	}
	words, err := l.wordsOnItem(ctx, v, hub, reports)
	for _, w := range words {
		if err != nil {
			return err
		}
		var decisions []*record.Decision
		if decisions, err = v.itemDecisions(ctx, w, reports); len(decisions) > 0 {
			l.Attested = append(l.Attested, decisions...)
			v.Snapshot.Attested = l.Attested
			v.judge()
		}
	}
	return err
}

// itemHub finds the hub once for all of a project's items.
func (l *Loop) itemHub(ctx context.Context) (forge.Forge, error) {
	if l.Pull != nil {
		return l.Pull.Hub, nil
	}
	h := &l.itemsHub
	h.once.Do(func() { h.hub, h.err = l.hubIfAny(ctx) })
	return h.hub, h.err
}

// itemWord is a Word with the commit that its pull request is measured from.
type itemWord struct {
	Word
	base record.ObjectID
}

func (l *Loop) wordsOnItem(ctx context.Context, v *View, hub forge.Forge, reports []*ledger.Report) ([]itemWord, error) {
	var words []itemWord
	hear := func(c *Conversation, base record.ObjectID) {
		for _, w := range c.Words {
			words = append(words, itemWord{w, base})
		}
		l.item.notes = append(l.item.notes, c.Ignored...)
	}
	if number := v.ticketNumber(hub); number > 0 {
		c, err := l.Listen(ctx, hub, number, nil, nil)
		if err != nil {
			return nil, err
		}
		hear(c, "")
	}
	var numbers []int
	for _, r := range reports {
		numbers = append(numbers, r.PR)
	}
	if published := v.Snapshot.Bundle.Publish; published != nil {
		numbers = append(numbers, published.PR)
	}
	if l.Pull != nil {
		l.item.pull = l.Pull.Number
		hear(l.Pull.Conversation, l.MergeBase.ID)
	} else if !l.item.visiting && l.Branch.Name != "" && l.Branch.Name != l.Default.Name {
		pr, err := l.findPull(ctx, hub, nil, hub.Repo().Owner)
		if err != nil {
			return nil, err
		} else if pr != nil {
			l.item.pull, numbers = pr.Number, append(numbers, pr.Number)
		}
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		if number == 0 || l.Pull != nil && number == l.Pull.Number {
			continue
		}
		pr, err := hub.Pull(ctx, number)
		if err != nil {
			return nil, err
		}
		reviews, err := hub.Reviews(ctx, number)
		if err != nil {
			return nil, err
		}
		c, err := l.Listen(ctx, hub, number, pr, reviews)
		if err != nil {
			return nil, err
		}
		hear(c, pr.Base.Commit)
	}
	slices.SortStableFunc(words, func(a, b itemWord) int { return a.At.Compare(b.At) })
	return words, nil
}

// itemDecisions works out which nodes and which content a word was about.
func (v *View) itemDecisions(ctx context.Context, w itemWord, reports []*ledger.Report) ([]*record.Decision, error) {
	s := v.Snapshot
	at := func(s *verdict.Snapshot, node record.NodeID) *record.Decision {
		return &record.Decision{
			Header: record.Header{Format: record.Format}, Kind: record.KindApproval, Token: w.Token, Loop: s.ID, Target: v.Snapshot.Target,
			Nodes: []record.NodeID{node}, Binding: verdict.Approves(s, node), Files: verdict.Approved(s, node), Note: w.Note, URL: w.URL,
		}
	}
	// A refusal stays about what it was first taken to be about, so that a revision answers it.
	for _, r := range reports {
		if i := slices.IndexFunc(r.Attested, func(d *record.Decision) bool { return d.URL == w.URL && d.Token == w.Token }); i >= 0 && !w.Grants() {
			return r.Attested[i : i+1], nil
		}
	}
	switch {
	case w.Token == record.TokenDiscontinue:
		d := at(s, v.graph().Start)
		d.Kind, d.Nodes = record.KindSignoff, nil
		return []*record.Decision{d}, nil
	case w.Seal != "":
		for _, n := range v.graph().Nodes {
			if !n.Asks() || record.SealOf(s.ID, s.Target, verdict.Approves(s, n.ID)) != w.Seal {
				continue
			}
			d := at(s, n.ID)
			if w.Token == "" {
				v.asClearance(d, w.Names)
			}
			return []*record.Decision{d}, nil
		}
		if w.Token == "" && w.Seal == record.SealOf(s.ID, s.Target, s.Binding) {
			d := at(s, v.graph().Start)
			v.asClearance(d, w.Names)
			return []*record.Decision{d}, nil
		}
		v.Loop.item.notes = append(v.Loop.item.notes, fmt.Sprintf("a command by %s names other content than this", w.By))
		return nil, nil
	case w.Commit != "":
		then, nodes, err := v.reviewed(ctx, w)
		var decisions []*record.Decision
		for _, node := range nodes {
			decisions = append(decisions, at(then, node))
		}
		if n := len(decisions); err != nil || w.Grants() {
			return decisions, err
		} else if n > 0 && nodes[n-1] != v.graph().Start {
			return decisions[n-1:], nil
		}
	}
	if w.Grants() {
		return nil, nil
	}
	return []*record.Decision{at(s, v.approvalFor(w.Token))}, nil
}

func (v *View) asClearance(d *record.Decision, names []string) {
	d.Kind, d.Nodes, d.Files, d.Binding = record.KindClearance, nil, nil, v.Snapshot.Binding
	for _, name := range names {
		if slices.ContainsFunc(v.Snapshot.Gates, func(g verdict.Gate) bool { return string(g.ID) == name }) {
			d.Waives = append(d.Waives, record.GateID(name))
		} else {
			d.Clears = append(d.Clears, record.FindingID(name))
		}
	}
}

// reviewed returns the item at a reviewed commit, and the nodes whose files
// the pull request showed: a review says nothing of the others.
func (v *View) reviewed(ctx context.Context, w itemWord) (*verdict.Snapshot, []record.NodeID, error) {
	l := v.Loop
	var head, base gitstate.Branch
	var errs [2]error
	head.Tip, errs[0] = l.fetched(ctx, w.Commit)
	base.Tip, errs[1] = l.fetched(ctx, w.base)
	var then *Loop
	err := errors.Join(errs[:]...)
	if err == nil {
		then, err = l.LoopOn(ctx, head, base)
	}
	if errors.Is(err, gitstate.ErrNotFound) || fault.KindOf(err) == fault.Held || err == nil && then.ID != l.ID {
		l.item.notes = append(l.item.notes, fmt.Sprintf("the review by %s is of a commit that is gone, or that held more than this item", w.By))
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	then.Target, then.item.asked = l.Target, true
	was, err := then.Load(ctx)
	if err != nil {
		return nil, nil, err
	}
	return was.Snapshot, verdict.Shown(was.Snapshot), nil
}

// fetched returns a commit, from origin if need be: after a force push or a
// deleted branch, only its id reaches it.
func (p *Project) fetched(ctx context.Context, id record.ObjectID) (gitstate.Commit, error) {
	// The id may come from the ledger, and must not be read as a refspec or a revision.
	if !record.IsSeal(string(id)) {
		return gitstate.Commit{}, gitstate.ErrNotFound
	}
	c, err := p.Repo.Resolve(string(id))
	if errors.Is(err, gitstate.ErrNotFound) && p.Repo.Fetch(ctx, gitstate.OriginName, string(id)) == nil {
		return p.Repo.Resolve(string(id))
	}
	return c, err
}

// sealed returns what a command on GitHub must name at the item's node.
func (v *View) sealed() record.Binding {
	if v.Snapshot.Item != nil && v.graph().Node(v.Node).Asks() {
		return verdict.Approves(v.Snapshot, v.Node)
	}
	return v.Snapshot.Binding
}
