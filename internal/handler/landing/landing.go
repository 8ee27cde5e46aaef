// Package landing judges the loops that a merge or a push would put on the default branch.
//
// Each loop gets the verdict that `check` gave on its own branch, so the work is to find that branch's head and base
// again. A merge keeps both, and a squash or a fast-forward leaves the loops in a line:
//
//	base---a1---a2-----------M   head
//	              \         /
//	               b1-----b2
//
// The search goes back from head. M brings loop b, which is judged at b2 against M's first parent, a2. No merge
// brings loop a, so it is judged at a2 against the commit that it was built on, here base.
package landing

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Guard refuses a move of the default branch that brings an incomplete
// loop. mergedHere says that the commits are the local default branch's.
func Guard(ctx context.Context, p *load.Project, from, to record.ObjectID, mergedHere bool) error {
	f := &finder{Project: p, mergedHere: mergedHere}
	views, err := f.list(ctx, from, to)
	// An incomplete loop is the more useful answer, even if the search failed further back.
	for _, v := range views {
		if v.Status() != verdict.Pass {
			return refusal(v, p.Default.Name)
		}
	}
	return err
}

// refusal says why a loop cannot go on a branch, and what to do next.
func refusal(v *load.View, branch string) error {
	lines := []string{fmt.Sprintf("%s is %s, so it cannot go on %s", v.Snapshot.ID.Short(), v.State(), branch)}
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
