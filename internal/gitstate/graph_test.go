package gitstate

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/testenv/property"
)

func TestAShortStraightLineIsReadWithoutAProcess(t *testing.T) {
	r := emptyRepo(t)
	line := []record.ObjectID{ok(r.WriteCommit(t.Context(), EmptyTree, nil, "root")).ID}
	for i := range longestLine + 1 {
		line = append(line, ok(r.WriteCommit(t.Context(), EmptyTree, line[i:], fmt.Sprint(i))).ID)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel() // No process can start under it.
	if got := ok(r.Between(ended, line[0], line[longestLine])); len(got.Commits) != longestLine {
		t.Errorf("the short line has %d commits", len(got.Commits))
	}
	if got := ok(r.Between(t.Context(), line[0], line[longestLine+1])); len(got.Commits) != longestLine+1 {
		t.Errorf("the long line has %d commits", len(got.Commits))
	}
}

func TestHistoryAgreesWithGit(t *testing.T) {
	r := emptyRepo(t)
	commits := []record.ObjectID{ok(r.WriteCommit(t.Context(), EmptyTree, nil, "root")).ID}
	for i := 1; i < 14; i++ {
		// Mostly a line, with some forks and merges.
		parents := []record.ObjectID{commits[i-1]}
		if i%5 == 0 {
			parents[0] = commits[i/2]
		} else if i%6 == 0 {
			parents = append(parents, commits[i-2])
		}
		commits = append(commits, ok(r.WriteCommit(t.Context(), EmptyTree, parents, fmt.Sprint(i))).ID)
	}
	property.Check(t, func(rt *rapid.T) {
		base, head := rapid.SampledFrom(commits).Draw(rt, "base"), rapid.SampledFrom(commits).Draw(rt, "head")
		got := ok(r.Between(t.Context(), base, head))
		want := Range{
			Commits:    objectIDs(ok(r.Git.Lines(t.Context(), "rev-list", string(head), "^"+string(base)))),
			MergeBases: objectIDs(ok(r.Git.Lines(t.Context(), "merge-base", "--all", string(base), string(head)))),
		}
		for _, ids := range [][]record.ObjectID{got.Commits, want.Commits} {
			slices.Sort(ids)
		}
		if !slices.Equal(got.Commits, want.Commits) || !slices.Equal(got.MergeBases, want.MergeBases) {
			rt.Fatalf("got %v, git says %v", got, want)
		}

		revList := func(options ...string) []record.ObjectID {
			args := slices.Concat([]string{"rev-list"}, options, revisions(base, head))
			return objectIDs(ok(r.Git.Lines(t.Context(), args...)))
		}
		line := ok(r.Line(t.Context(), base, head, 3))
		if want := revList("--first-parent", "--max-count=3"); !slices.Equal(line, want) {
			rt.Fatalf("the line is %v, git says %v", line, want)
		}
		var own []record.ObjectID
		for _, c := range ok(r.OwnCommits(t.Context(), base, head)) {
			own = append(own, c.ID)
		}
		if want := revList("--reverse", "--topo-order", "--no-merges"); !slices.Equal(own, want) {
			rt.Fatalf("the own commits are %v, git says %v", own, want)
		}
	})
}
