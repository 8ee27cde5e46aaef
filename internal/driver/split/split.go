// Package split replaces a loop by smaller ones, all or nothing.
package split

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/driver"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/intake"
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
func Run(ctx context.Context, l *driver.Loop, req Request) (v *driver.View, s *Outcome, err error) {
	s = &Outcome{Children: []*Child{}, Repointed: []record.LoopID{}, Stranded: []record.LoopID{}}
	err = l.Drive(ctx, func() error {
		if v, err = l.LoadBriefed(ctx); err != nil {
			return err
		}
		pending := len(lineage(v).Children) == 0
		if pending {
			if v, err = planSplit(ctx, l, v, req, s); err != nil {
				return err
			}
		}
		dependents, err := dependents(ctx, l, s)
		if err != nil || !req.Accept {
			return err
		}
		return driveAll(ctx, dependents, func() error {
			if pending {
				if v, err = makeChildren(ctx, l, v, req, s.Children); err != nil {
					return err
				}
			}
			for _, d := range dependents {
				if err := repoint(context.WithoutCancel(ctx), d, l.ID, lineage(v).Children); err != nil {
					return fmt.Errorf("%s is split, and %s still names it: %w; then run %s", l.ID, d.ID, err, v.Snapshot.Command("split --accept"))
				}
			}
			return nil
		})
	})
	return v, s, err
}

func driveAll(ctx context.Context, loops []*driver.Loop, work func() error) error {
	if len(loops) == 0 {
		return work()
	}
	return loops[0].Drive(ctx, func() error { return driveAll(ctx, loops[1:], work) })
}

// planSplit makes the children's briefs, and refuses whatever would stop the split half way.
func planSplit(ctx context.Context, l *driver.Loop, v *driver.View, req Request, s *Outcome) (_ *driver.View, err error) {
	switch depth := lineage(v).Depth; {
	case v.State == record.Discontinued:
		return v, fault.Heldf("%s was %s", l.ID, v.Reason)
	case v.Done():
		return v, fault.Heldf("%s is accepted; to split it all the same, first send it back with %s", l.ID, v.Snapshot.Command("signoff --iterate-plan --reason WHY"))
	case depth >= l.Config.Policy.Sizing.MaxSplits && !req.Force:
		return v, fault.Heldf("%s comes of %s already; rethink the plan, or pass --force", l.ID, verdict.Count(depth, "split"))
	}
	if s.Proposal = req.ProposalName; req.Proposal == nil {
		if req.Proposal, s.Proposal, v, err = proposal(ctx, l, v); err != nil {
			return v, err
		}
	}
	children, err := children(v, req.Proposal)
	if err != nil {
		return v, fault.Heldf("%s: %w", s.Proposal, err)
	}
	branches, err := l.Repo.Branches(ctx)
	if err != nil {
		return v, err
	}
	for _, c := range children {
		if err := checkChild(ctx, l, c, childIDs(children), verdict.Prerequisites(v.Snapshot.Brief), branches); err != nil {
			return v, err
		}
	}
	s.Children = children
	return v, nil
}

func checkChild(ctx context.Context, l *driver.Loop, c *Child, siblings, inherited []record.LoopID, branches []gitstate.Branch) error {
	for _, id := range c.DependsOn {
		if slices.Contains(siblings, id) || slices.Contains(inherited, id) {
			continue
		}
		if _, err := l.Find(ctx, id); errors.Is(err, driver.ErrNoLoop) {
			return fault.Heldf("%s depends on %s, which is neither a sibling nor a loop", c.ID, id.Short())
		} else if err != nil {
			return err
		}
	}
	if _, err := l.Find(ctx, c.ID); err == nil {
		return fault.Heldf("there is a loop %s already; give that child another heading", c.ID)
	} else if !errors.Is(err, driver.ErrNoLoop) {
		return err
	}
	// Git has no room for both a and a/b.
	if i := slices.IndexFunc(branches, func(b gitstate.Branch) bool { return strings.HasPrefix(b.Name+"/", c.Branch+"/") }); i >= 0 {
		return fault.Heldf("the branch %s exists; give that child another heading", branches[i].Name)
	}
	return nil
}

// dependents returns the open loops that name this one and can be repointed.
func dependents(ctx context.Context, l *driver.Loop, s *Outcome) (loops []*driver.Loop, err error) {
	err = l.EachOpen(ctx, func(_ driver.OpenBranch, v *driver.View, err error) {
		// One that cannot be read is held, and says so itself.
		if err != nil || v.Loop.ID == l.ID || v.State == record.Discontinued || v.Snapshot.Brief == nil {
			return
		}
		switch d, b := v.Loop, v.Snapshot.Brief; {
		case !slices.Contains(slices.Concat(b.DependsOn, b.StacksOn, b.ConflictsWith), l.ID):
		case !d.Branch.IsLocal() || slices.Contains(d.Under, l.ID):
			s.Stranded = append(s.Stranded, d.ID)
		default:
			loops, s.Repointed = append(loops, d), append(s.Repointed, d.ID)
		}
	})
	return loops, err
}

func makeChildren(ctx context.Context, l *driver.Loop, v *driver.View, req Request, children []*Child) (*driver.View, error) {
	if req.Issues {
		if err := fileIssues(ctx, l, v, children); err != nil {
			return v, err
		}
	}
	ctx, base := context.WithoutCancel(ctx), l.Onto.Tip
	if len(l.Under) > 0 {
		base = l.MergeBase
	}
	var branches []gitstate.Branch
	for _, c := range children {
		req := driver.StartRequest{ID: c.ID, Brief: render.Brief(c.brief), Values: []intake.Value{{Field: record.FieldTicket, Text: c.Ticket}}}
		files, _, err := req.Bundle(l.Target.Name)
		if err != nil {
			return v, err
		}
		tip, err := lineageCommit(ctx, l, base, c.ID, files, childLineage(v), "start, split from "+l.ID.Short())
		if err != nil {
			return v, err
		}
		branches = append(branches, gitstate.Branch{Ref: gitstate.Heads + c.Branch, Tip: tip})
	}
	lineage := lineage(v)
	lineage.Children = childIDs(children)
	end, err := lineageCommit(ctx, l, l.Branch.Tip, l.ID, record.Files{}, &lineage, "split")
	if err == nil {
		err = l.Repo.Advance(ctx, l.Branch, end, l.IsRecord, branches...)
	}
	if err != nil {
		return v, err
	}
	l.Branch.Tip = end
	return l.Load(ctx)
}

// lineageCommit writes a commit of a loop's files and lineage, and moves no ref.
func lineageCommit(ctx context.Context, l *driver.Loop, parent gitstate.Commit, id record.LoopID, files record.Files, lineage *record.Lineage, what string) (gitstate.Commit, error) {
	if err := files.Put(record.FileLineage, lineage); err != nil {
		return gitstate.Commit{}, err
	}
	var edit gitstate.Edit
	edit.Put(id.Dir(l.Root()), files)
	tree, err := l.Repo.WriteTree(ctx, parent.Tree, &edit)
	if err != nil {
		return gitstate.Commit{}, err
	}
	return l.Repo.WriteCommit(ctx, tree, []record.ObjectID{parent.ID}, driver.RecordMessage(id, what))
}

// fileIssues gives each child a ticket. One that an earlier try filed is found by its title.
func fileIssues(ctx context.Context, l *driver.Loop, v *driver.View, children []*Child) error {
	hub, err := l.Hub(ctx)
	if err != nil {
		return err
	}
	repo, parent := intake.Ticket(v.Snapshot.Brief.Get(record.FieldTicket))
	if parent == 0 || repo != "" && !hub.Repo().Is(repo) {
		return fault.Heldf("sub-issues need a parent; name an issue of %s in the brief's %q, or leave out --issues", hub.Repo(), record.FieldTicket)
	}
	filed, err := hub.SubIssues(ctx, parent)
	if err != nil {
		return err
	}
	for _, c := range children {
		if c.Ticket != "" {
			continue
		}
		title := fmt.Sprintf("%s: %.200s", c.ID, render.Line(c.Defect))
		i := slices.IndexFunc(filed, func(issue forge.Issue) bool { return issue.Title == title })
		if i < 0 {
			issue, err := hub.CreateIssue(ctx, title, render.SubIssue(c.brief))
			if err == nil {
				err = hub.AddSubIssue(ctx, parent, issue)
			}
			if err != nil {
				return fmt.Errorf("file the issue of %s: %w; nothing is split yet", c.ID, err)
			}
			i, filed = len(filed), append(filed, *issue)
		}
		c.Ticket = fmt.Sprintf("#%d", filed[i].Number)
	}
	return nil
}

// repoint puts the children in the parent's place, in the fields of the brief that name it.
func repoint(ctx context.Context, l *driver.Loop, parent record.LoopID, children []record.LoopID) error {
	v, err := l.Load(ctx)
	if err == nil {
		v, err = l.TakeInBrief(ctx, v)
	}
	if err != nil || v.Snapshot.Brief == nil {
		return err
	}
	text := render.Brief(v.Snapshot.Brief)
	for field, ids := range links(v.Snapshot.Brief) {
		if i := slices.Index(ids, parent); i >= 0 {
			if text, err = intake.Replace(text, linkValue(field, slices.Concat(ids[:i], children, ids[i+1:]))); err != nil {
				return err
			}
		}
	}
	files, _, err := driver.BriefFiles(l.Dir()+"/"+record.FileBriefText, text)
	if err == nil {
		_, err = l.Record(ctx, v, "depend on the children of "+parent.Short(), files)
	}
	return err
}
