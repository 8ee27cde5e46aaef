// Package landing is what the hooks ask of a merge or a push that moves the default branch.
// The answers are those of package history, for commits that are not on the branch yet.
package landing

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Guard refuses a move of the default branch that would force a loop, and returns a note if it
// brings uncovered commits. mergedHere says that the commits are the local default branch's.
func Guard(ctx context.Context, p *load.Project, from, to record.ObjectID, mergedHere bool) ([]string, error) {
	var book *ledger.Ledger
	if mergedHere {
		var err error
		if book, err = p.Ledger(); err != nil {
			return nil, err
		}
	}
	// What follows a fast-forward came with the loop, unless the hook saw it merged without.
	trails := func(id record.LoopID, last record.ObjectID) bool { return book == nil || !notedAt(book, id, last) }
	landings, err := incoming(ctx, p, from, to, trails)
	if err != nil {
		return nil, err
	}
	loops, err := unsettled(ctx, p, landings)
	if err != nil {
		return nil, err
	}
	for _, l := range loops {
		if l.Standing == verdict.Forced {
			return nil, refusal(l, p.Default.Name)
		}
		d, err := p.RefusalLeftBehind(ctx, l.Loop, l.Head)
		if err != nil {
			return nil, err
		}
		if d != nil {
			const format = "%s cannot go on %s: its branch, here or as fetched, has a later decision by %s (%s): %s"
			return nil, fault.Heldf(format, l.Loop.Short(), p.Default.Name, d.By, d.Token, d.Reason)
		}
	}
	var uncovered []string
	for _, l := range landings {
		if l.Standing != verdict.Uncovered {
			continue
		}
		if l.Join != "" && len(loops) > 0 {
			return nil, fault.Heldf("%s, which nobody accepted, so it cannot go on %s", l.Reason, p.Default.Name)
		}
		uncovered = append(uncovered, l.Head.Short())
	}
	if len(uncovered) == 0 {
		return nil, nil
	}
	const format = "no loop covers commit %s; %s audit will call that uncovered"
	return []string{fmt.Sprintf(format, phrase.List(uncovered), p.Program)}, nil
}

// notedAt reports whether the ledger has a loop's merge at a commit. A ledger that cannot be read has none.
func notedAt(book *ledger.Ledger, id record.LoopID, commit record.ObjectID) bool {
	report, _ := book.Standing(id)
	return report != nil && report.Merge != nil && report.Merge.Commit == commit
}

// incoming judges what moving the default branch would bring. No hook asks the forge, so no approval there counts.
func incoming(
	ctx context.Context, p *load.Project, from, to record.ObjectID, trails func(record.LoopID, record.ObjectID) bool,
) ([]history.Landing, error) {
	return history.Branch{Repo: p.Repo, Name: p.Default.Name, Incoming: true, Trails: trails}.Landings(ctx, from, to)
}

// unsettled picks the landings of loops that no remote's default branch has yet.
func unsettled(ctx context.Context, p *load.Project, landings []history.Landing) ([]history.Landing, error) {
	loops := slices.DeleteFunc(slices.Clone(landings), func(l history.Landing) bool { return l.Loop == "" })
	if len(loops) == 0 {
		return nil, nil
	}
	trees, err := p.Repo.RemoteTrees(ctx, p.Default.Name)
	for _, tree := range trees {
		loops = slices.DeleteFunc(loops, func(l history.Landing) bool {
			has, failure := p.Has(tree, l.Loop)
			err = cmp.Or(err, failure)
			return has
		})
	}
	return loops, err
}

// refusal says why a loop cannot go on a branch, and what to do next.
func refusal(l history.Landing, branch string) error {
	text := fmt.Sprintf("%s is %s, so it cannot go on %s: %s", l.Loop.Short(), l.State.Words(), branch, l.Reason)
	if l.Next != "" {
		text += "\nNext: " + l.Next
	}
	return fault.Heldf("%s", text)
}
