// Package audit says what answers for each commit of a branch.
package audit

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/history"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Range is the commits that Tip has and Base lacks. With no Base, it goes back to the arrival of the policy.
type Range struct{ Base, Tip record.ObjectID }

// ParseRange reads "BASE..TIP", "BASE.." or "TIP". The tip that it leaves out is the given one.
func ParseRange(repo *gitstate.Repo, text string, tip record.ObjectID) (r Range, err error) {
	from, to, bounded := strings.Cut(text, "..")
	if !bounded {
		from, to = "", text
	}
	if bounded && from == "" || strings.HasPrefix(to, ".") {
		return r, fault.Usagef("%q is no range of commits; write BASE..TIP, BASE.. or TIP", text)
	}
	// A hook or a CI system gives zeros as the old tip of a new branch.
	if len(from) != len(tip) || strings.Trim(from, "0") != "" {
		if r.Base, err = resolve(repo, from, ""); err != nil {
			return r, err
		}
	}
	r.Tip, err = resolve(repo, to, tip)
	return r, err
}

func resolve(repo *gitstate.Repo, name string, otherwise record.ObjectID) (record.ObjectID, error) {
	if name == "" {
		return otherwise, nil
	}
	c, err := repo.Resolve(name)
	if errors.Is(err, gitstate.ErrNotFound) {
		return "", fault.Usagef("%w; fetch it, or check the name", err)
	}
	return c.ID, err
}

// Run returns each first-parent commit of a range with its standing, newest first.
func Run(ctx context.Context, b history.Branch, r Range) ([]output.Commit, error) {
	landings, err := b.Landings(ctx, r.Base, r.Tip)
	if err != nil {
		return nil, err
	}
	commits := history.Commits(landings)
	loopOf := make(map[record.ObjectID]record.LoopID, len(commits))
	for _, c := range commits {
		loopOf[c.ID] = c.Loop
	}
	results := make([]output.Commit, len(commits))
	for i, c := range commits {
		results[i] = result(c)
		if c.Standing == verdict.Uncovered {
			if err := describe(b.Repo, &results[i], loopOf); err != nil {
				return nil, err
			}
		}
	}
	return results, nil
}

func result(c history.Commit) output.Commit {
	r := output.Commit{
		Commit: c.ID, Standing: c.Standing, Loop: c.Loop, By: append([]string{}, c.By...),
		Reason: c.Reason, Reverts: c.Reverts, WaivedReviews: c.WaivedReviews,
	}
	if c.Source != c.ID && !c.Standing.Passes() {
		r.Reason = fmt.Sprintf("it merges %s: %s", c.Source.Short(), c.Reason)
	}
	return r
}

// describe adds what an uncovered commit says of itself: its subject, and what git revert wrote. That decides nothing.
func describe(repo *gitstate.Repo, c *output.Commit, loopOf map[record.ObjectID]record.LoopID) error {
	commit, err := repo.Commit(c.Commit)
	if err != nil {
		return err
	}
	c.Subject, _, _ = strings.Cut(commit.Message, "\n")
	_, reverted, _ := strings.Cut(commit.Message, "\nThis reverts commit ")
	if c.Reverts == "" && len(reverted) >= len(c.Commit) {
		id := record.ObjectID(reverted[:len(c.Commit)])
		c.Reverts, c.Reason = loopOf[id], fmt.Sprintf("it is a revert of %s, and %s", id.Short(), c.Reason)
	}
	return nil
}

// Push judges moving a branch from one commit to another, as a server must: by the commits
// alone, since whoever can push can write to the ledger too. from is empty for a new branch.
func Push(ctx context.Context, repo *gitstate.Repo, branch string, from, to record.ObjectID) ([]output.Commit, error) {
	return Run(ctx, history.Branch{Repo: repo, Name: branch, Incoming: true}, Range{Base: from, Tip: to})
}

// Err returns a hold if any commit is forced or uncovered.
func Err(commits []output.Commit) error {
	counts := Count(commits)
	var faults []string
	for _, standing := range verdict.Standings {
		if !standing.Passes() && counts[standing] > 0 {
			faults = append(faults, phrase.Count(counts[standing], string(standing)+" commit"))
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return &fault.Error{Kind: fault.Held, Err: &verdict.Stop{Reason: strings.Join(faults, " and ")}}
}

// Count counts the commits of each standing.
func Count(commits []output.Commit) map[verdict.Standing]int {
	counts := map[verdict.Standing]int{}
	for _, c := range commits {
		counts[c.Standing]++
	}
	return counts
}
