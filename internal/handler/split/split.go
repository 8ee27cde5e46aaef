// Package split replaces a loop by smaller ones, all or nothing.
package split

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/drive"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/newloop"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Request asks what a split would do or, with Accept, does it.
type Request struct {
	// Proposal is a person's, and ProposalName what errors call it. Nil takes the one that waits, or drafts one.
	Proposal     []byte
	ProposalName string
	Accept       bool
	// Force splits work that has been split as often as the policy allows.
	Force bool
	// Issues files a sub-issue of the parent's ticket for each child.
	Issues bool
}

// Outcome is what a split does.
type Outcome struct {
	// Proposal names the file that was read. It is empty if the loop was split before.
	Proposal string   `json:"proposal"`
	Children []*Child `json:"children"`
	// Repointed are the dependents whose briefs name the children in place of
	// the parent. Stranded ones are not on a local branch, or are built on the parent's commits.
	Repointed []record.LoopID `json:"repointed"`
	Stranded  []record.LoopID `json:"stranded"`
}

// Run replaces the loop by children. Their branches appear and the parent ends
// in one ref transaction. Dependents follow, and a rerun repoints any that a kill left.
func Run(ctx context.Context, l *load.Loop, req Request) (*load.View, *Outcome, error) {
	s := &Outcome{Children: []*Child{}, Repointed: []record.LoopID{}, Stranded: []record.LoopID{}}
	v, err := drive.Run(ctx, l, func(t *drive.Txn) error {
		if err := drive.TakeInBrief(ctx, t); err != nil {
			return err
		}
		if err := t.View.RequireBrief(); err != nil {
			return err
		}
		if len(lineage(t.View).Children) == 0 {
			if err := planSplit(ctx, t, req, s); err != nil {
				return err
			}
		}
		above, err := dependents(ctx, l, s)
		if err != nil {
			return err
		}
		if !req.Accept {
			return nil
		}
		return inTransactions(ctx, above, nil, func(above []*drive.Txn) error { return apply(ctx, t, above, req, s) })
	})
	return v, s, err
}

// planSplit makes the children's briefs, and refuses whatever would stop the split half way.
func planSplit(ctx context.Context, t *drive.Txn, req Request, s *Outcome) (err error) {
	l, v := t.Loop, t.View
	switch depth := lineage(v).Depth; {
	case v.State() == record.Discontinued:
		return fault.Heldf("%s was %s", l.ID.Short(), v.Reason())
	case v.Done():
		return fault.Heldf("%s is accepted; to split it all the same, first send it back with %s",
			l.ID.Short(), v.Snapshot.Command("signoff --iterate-plan --reason WHY"))
	case depth >= l.Project.Config.Policy.Sizing.MaxSplits && !req.Force:
		return fault.Heldf("%s comes of %s already; rethink the plan, or pass --force",
			l.ID.Short(), phrase.Count(depth, "split"))
	}
	s.Proposal = req.ProposalName
	if req.Proposal == nil {
		if req.Proposal, s.Proposal, err = proposal(ctx, t); err != nil {
			return err
		}
	}
	children, err := children(v, req.Proposal)
	if err != nil {
		return fault.Heldf("%s: %w", s.Proposal, err)
	}
	branches, err := l.Repo.Branches(ctx)
	if err != nil {
		return err
	}
	for _, c := range children {
		if err := checkChild(
			ctx,
			l,
			c,
			childIDs(children),
			verdict.Prerequisites(v.Snapshot.Brief),
			branches,
		); err != nil {
			return err
		}
	}
	s.Children = children
	return nil
}

// checkChild refuses a child that depends on no known loop, or whose id or branch is taken.
func checkChild(
	ctx context.Context, l *load.Loop, c *Child, siblings, inherited []record.LoopID, branches []gitstate.Branch,
) error {
	for _, id := range c.DependsOn {
		if slices.Contains(siblings, id) || slices.Contains(inherited, id) {
			continue
		}
		_, err := l.Project.Find(ctx, id)
		if errors.Is(err, load.ErrNoLoop) {
			return fault.Heldf("%s depends on %s, which is neither a sibling nor a loop", c.ID.Short(), id.Short())
		}
		if err != nil {
			return err
		}
	}
	_, err := l.Project.Find(ctx, c.ID)
	if err == nil {
		return fault.Heldf("there is a loop %s already; give that child another heading", c.ID.Short())
	}
	if !errors.Is(err, load.ErrNoLoop) {
		return err
	}
	// Git has no room for both a and a/b.
	if i := slices.IndexFunc(
		branches,
		func(b gitstate.Branch) bool { return strings.HasPrefix(b.Name+"/", c.Branch+"/") },
	); i >= 0 {
		return fault.Heldf("the branch %s exists; give that child another heading", branches[i].Name)
	}
	return nil
}

// apply makes the children, unless an earlier run has, and points the dependents at them.
func apply(ctx context.Context, t *drive.Txn, dependents []*drive.Txn, req Request, s *Outcome) error {
	if len(lineage(t.View).Children) == 0 {
		if err := makeChildren(ctx, t, req, s.Children); err != nil {
			return err
		}
	}
	for _, d := range dependents {
		if err := repoint(context.WithoutCancel(ctx), d, t.Loop.ID, lineage(t.View).Children); err != nil {
			return fmt.Errorf("%s is split, and %s still names it: %w; then run %s",
				t.Loop.ID.Short(), d.Loop.ID.Short(), err, t.View.Snapshot.Command("split --accept"))
		}
	}
	return nil
}

// makeChildren creates the children's branches and ends the parent, in one ref transaction.
func makeChildren(ctx context.Context, t *drive.Txn, req Request, children []*Child) error {
	l, v := t.Loop, t.View
	if req.Issues {
		if err := fileIssues(ctx, l, v, children); err != nil {
			return err
		}
	}
	ctx, base := context.WithoutCancel(ctx), l.Onto.Tip
	if len(l.Under) > 0 {
		base = l.MergeBase
	}
	var branches []gitstate.Branch
	for _, c := range children {
		req := newloop.Request{
			ID:     c.ID,
			Brief:  render.Brief(c.brief),
			Values: []intake.Value{{Field: record.FieldTicket, Text: c.Ticket}},
		}
		files, _, err := req.Bundle(l.Target.Name)
		if err != nil {
			return err
		}
		tip, err := lineageCommit(ctx, l, base, c.ID, files, childLineage(v), "start, split from "+l.ID.Short())
		if err != nil {
			return err
		}
		branches = append(branches, gitstate.Branch{Ref: gitstate.Heads + c.Branch, Tip: tip})
	}
	lineage := lineage(v)
	lineage.Children = childIDs(children)
	end, err := lineageCommit(ctx, l, l.Branch.Tip, l.ID, record.Files{}, &lineage, "split")
	if err != nil {
		return err
	}
	if err := l.Repo.Advance(ctx, l.Branch, end, l.IsRecord, branches...); err != nil {
		return err
	}
	l.Branch.Tip = end
	return t.Reload(ctx)
}

// lineageCommit writes a commit of a loop's files and lineage, and moves no ref.
func lineageCommit(
	ctx context.Context, l *load.Loop, parent gitstate.Commit, id record.LoopID, files record.Files,
	lineage *record.Lineage, what string,
) (gitstate.Commit, error) {
	if err := files.Put(record.FileLineage, lineage); err != nil {
		return gitstate.Commit{}, err
	}
	var edit gitstate.Edit
	edit.Put(id.Dir(l.Project.Root()), files)
	tree, err := l.Repo.WriteTree(ctx, parent.Tree, &edit)
	if err != nil {
		return gitstate.Commit{}, err
	}
	if err := drive.Admit(ctx, l.Project, parent.Tree, tree, false); err != nil {
		return gitstate.Commit{}, err
	}
	return l.Repo.WriteCommit(ctx, tree, []record.ObjectID{parent.ID}, drive.Message(l.Project, id, what))
}
