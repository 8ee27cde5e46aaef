// Package landing judges the loops that a merge or a push would put on the default branch.
package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// maxBases bounds the search for the commit that a loop was built on.
const maxBases = 200

// finder judges the loops that new commits would put on the default branch.
// Each gets the verdict that `check` gave on its own branch, so the work is to
// find that branch's head and base again after a merge, a squash or a fast-forward.
type finder struct {
	*load.Project
	// mergedHere says that the commits are the local default branch's, so each loop may have a note of its merge.
	mergedHere bool
	// settled are trees whose loops have landed already, here or on a remote.
	settled []record.ObjectID
	views   []*load.View
}

// landings returns the loops that moving the default branch from one commit to
// another brings, newest first, each as it stood on its own branch. It leaves
// out those that a remote's default branch has, and commits that belong to no loop.
func landings(ctx context.Context, p *load.Project, from, to record.ObjectID) ([]*load.View, error) {
	return (&finder{Project: p}).list(ctx, from, to)
}

func (g *finder) list(ctx context.Context, from, to record.ObjectID) ([]*load.View, error) {
	base, err := g.Repo.Commit(from)
	if err != nil {
		return nil, err
	}
	head, err := g.Repo.Commit(to)
	if err != nil {
		return nil, err
	}
	ids, err := g.brought(base, head)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	if g.settled, err = g.Repo.RemoteTrees(ctx, g.Default.Name); err != nil {
		return nil, err
	}
	g.settled = append(g.settled, base.Tree)
	err = g.judge(ctx, base, head)
	return g.views, err
}

// Guard refuses a move of the default branch that brings an incomplete
// loop. mergedHere says that the commits are the local default branch's.
func Guard(ctx context.Context, p *load.Project, from, to record.ObjectID, mergedHere bool) error {
	g := &finder{Project: p, mergedHere: mergedHere}
	views, err := g.list(ctx, from, to)
	i := slices.IndexFunc(views, func(v *load.View) bool { return v.Status() != verdict.Pass })
	if i < 0 {
		return err
	}
	v := views[i]
	lines := []string{fmt.Sprintf("%s is %s, so it cannot go on %s", v.Snapshot.ID.Short(), v.State(), g.Default.Name)}
	if v.Status() != verdict.Owed {
		lines[0] += ": " + v.Reason()
	}
	for _, note := range v.Notes {
		lines = append(lines, "  note: "+note)
	}
	if v.Step().Command != "" {
		lines = append(lines, "Next: "+v.Step().Command)
	}
	return fault.Heldf("%s", strings.Join(lines, "\n"))
}

// brought lists the loops that head has and base lacks.
func (g *finder) brought(base, head gitstate.Commit) ([]record.LoopID, error) {
	added, err := g.Repo.Added(base.Tree, head.Tree, g.Root())
	return g.LoopsAdded(added), err
}

// bringsNew reports whether head has a loop that neither base nor a settled tree has.
func (g *finder) bringsNew(base, head gitstate.Commit) (bool, error) {
	ids, err := g.brought(base, head)
	for _, tree := range g.settled {
		ids = slices.DeleteFunc(ids, func(id record.LoopID) bool {
			has, lookErr := g.Has(tree, id)
			err = cmp.Or(err, lookErr)
			return has
		})
	}
	return len(ids) > 0, err
}

// judge takes the loops from the newest to the oldest.
func (g *finder) judge(ctx context.Context, base, head gitstate.Commit) error {
	for {
		if pending, err := g.bringsNew(base, head); err != nil || !pending {
			return err
		}
		merge, first, err := g.lastMerge(head)
		if err != nil {
			return err
		}
		if merge.ID == "" {
			if head, err = g.judgeNewest(ctx, base, head); err != nil {
				return err
			}
			continue
		}
		for _, id := range merge.Parents[1:] {
			merged, err := g.Repo.Commit(id)
			if err == nil {
				err = g.judge(ctx, first, merged)
			}
			if err != nil {
				return err
			}
		}
		head = first
	}
}

// lastMerge finds the merge that brought head's newest loop, with its first
// parent. It finds none if records were committed after it.
func (g *finder) lastMerge(head gitstate.Commit) (merge, first gitstate.Commit, err error) {
	for c := head; len(c.Parents) > 0; c = first {
		if first, err = g.Repo.Commit(c.Parents[0]); err != nil {
			break
		}
		if len(c.Parents) > 1 {
			if brings, err := g.bringsNew(first, c); err != nil || brings {
				return c, first, err
			}
			continue
		}
		diff, err := g.Repo.DiffIn(first.Tree, c.Tree, g.Root())
		if err != nil || slices.ContainsFunc(diff, func(f record.FileChange) bool { return strings.Contains(f.Path, "/"+record.LoopsDir+"/") }) {
			return merge, first, err
		}
	}
	return merge, first, err
}

// judgeNewest checks the loop whose head this is, and returns the commit that
// it was built on: the one from which its change is what its attempt recorded
// or, failing that, the first that lacks only this loop. If other work lies on
// top of the loop, it returns the loop's own head unchecked.
func (g *finder) judgeNewest(ctx context.Context, base, head gitstate.Commit) (gitstate.Commit, error) {
	// Most loops were built on base, and then no other commit is listed.
	best, err := g.check(ctx, base.ID, head)
	if err != nil {
		return base, err
	}
	if !isAsAttempted(best) {
		span, err := g.Repo.Between(ctx, base.ID, head.ID)
		if err != nil {
			return base, err
		}
		for _, id := range span.Commits[:min(len(span.Commits), maxBases)] {
			v, err := g.check(ctx, id, head)
			if err != nil {
				return base, err
			}
			if isAsAttempted(v) {
				best = v
				break
			}
			best = cmp.Or(best, v)
		}
	}
	if best == nil {
		return base, fault.Heldf("%s brings several loops at once, so none of them can be checked; land them one at a time", head.ID.Short())
	}
	if g.mergedHere && best.Status() != verdict.Pass {
		if merged, err := g.asMerged(ctx, best.Loop, base); err != nil || merged.ID != "" {
			return merged, err
		}
	}
	g.views = append(g.views, best)
	return best.Loop.Onto.Tip, nil
}

// asMerged returns the earlier commit at which a loop came onto the local
// default branch, if what follows it leaves all loops alone. The ledger only
// says where to look: the loop is then judged at that commit.
func (g *finder) asMerged(ctx context.Context, l *load.Loop, base gitstate.Commit) (none gitstate.Commit, _ error) {
	head := l.Branch.Tip
	ledger, err := g.Ledger()
	if err != nil {
		return none, err
	}
	report, err := ledger.Standing(l.ID)
	if report == nil || report.Merge == nil || report.Merge.Commit == head.ID {
		return none, err
	}
	span, err := g.Repo.Between(ctx, base.ID, head.ID)
	if err != nil || !slices.Contains(span.Commits, report.Merge.Commit) {
		return none, err
	}
	merged, err := g.Repo.Commit(report.Merge.Commit)
	if err != nil {
		return none, err
	}
	if more, err := g.bringsNew(merged, head); err != nil || more {
		return none, err
	}
	if edits, err := g.Repo.DiffIn(merged.Tree, head.Tree, l.Dir()); err != nil || len(edits) > 0 {
		return none, err
	}
	return merged, nil
}

func isAsAttempted(v *load.View) bool {
	return v != nil && (v.Snapshot.Bundle.Attempt == nil || v.Snapshot.Bundle.Attempt.Change == v.Snapshot.Binding.Change)
}

// check gives the merge verdict on head, or nil unless it adds just one loop to base.
func (g *finder) check(ctx context.Context, base record.ObjectID, head gitstate.Commit) (*load.View, error) {
	onto, err := g.Repo.Commit(base)
	if err != nil {
		return nil, err
	}
	if ids, err := g.brought(onto, head); err != nil || len(ids) != 1 {
		return nil, err
	}
	l, err := g.LoopOn(ctx, gitstate.Branch{Tip: head}, gitstate.Branch{Name: g.Default.Name, Tip: onto})
	if err != nil {
		return nil, err
	}
	l.Squashed = slices.Equal(head.Parents, []record.ObjectID{onto.ID})
	return l.Check(ctx)
}
