package hunk

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// project has a letter for each hunk, and a space between files. A test notices t, and none notices u.
// The tests do not build without b, and never end without h. The p of one file build only all together
// or not at all, and an i is needed for as long as any u is there.
type project string

func (p project) search(rounds int) (verdicts string, trials int) {
	var (
		hunks []Hunk
		kinds []rune
	)
	for n, file := range strings.Fields(string(p)) {
		for _, kind := range file {
			hunks = append(hunks, Hunk{File: record.FileChange{Path: string(rune('a' + n))}})
			kinds = append(kinds, kind)
		}
	}
	judge := func(g Group) Verdict {
		undoes := func(kind rune) bool { return slices.ContainsFunc(g, func(i int) bool { return kinds[i] == kind }) }
		for kept, kind := range kinds {
			isPartner := func(i int) bool { return kinds[i] == 'p' && hunks[i].File == hunks[kept].File }
			lacks := kind == 'u' && undoes('i') || kind == 'p' && slices.ContainsFunc(g, isPartner)
			if lacks && !slices.Contains(g, kept) {
				return NeededToBuild
			}
		}
		switch {
		case undoes('b'):
			return NeededToBuild
		case undoes('h'):
			return Unreached
		case undoes('t'):
			return Noticed
		}
		return Unnoticed
	}
	for _, v := range Search(hunks, func(round []Group) (answers []Verdict, more bool) {
		for _, g := range round {
			answers = append(answers, judge(g))
		}
		trials, rounds = trials+len(round), rounds-1
		return answers, rounds != 0
	}) {
		verdicts += string("?utb"[v])
	}
	return verdicts, trials
}

func TestSearch(t *testing.T) {
	for _, c := range []struct {
		project        project
		rounds, trials int
		want           string
	}{
		{project: ""},
		{project: "u", want: "u", trials: 1},
		{project: "tb", want: "tb", trials: 2},
		{project: "uuuu uuuu", want: "uuuuuuuu", trials: 1},
		{project: "tttttttttutttttt", want: "tttttttttutttttt", trials: 17},
		{project: "tpp", want: "tuu", trials: 5},
		{project: "pp b", want: "uub", trials: 5},
		{project: "iubt", want: "uubt", trials: 8},
		{project: "tpp", rounds: 2, want: "t??", trials: 4},
		{project: "thu", want: "t?u", trials: 4},
		{project: "tutttttttu", rounds: 2, want: "tutttttt??", trials: 9},
	} {
		got, trials := c.project.search(c.rounds)
		if got != c.want || trials != c.trials {
			t.Errorf("%q: got %q in %d trials, want %q in %d", c.project, got, trials, c.want, c.trials)
		}
	}
}

func TestGroupsSaveTrialsWhereLittleIsTested(t *testing.T) {
	want := strings.Repeat("u", 100) + "t" + strings.Repeat("u", 99)
	got, trials := project(want).search(0)
	if got != want || trials > 50 {
		t.Errorf("got %q in %d trials", got, trials)
	}
}

func TestSearchIsRightWheneverItStops(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		letters := "tbh" + strings.Repeat("u", r.IntN(30))
		kinds := make([]byte, r.IntN(60))
		for i := range kinds {
			kinds[i] = letters[r.IntN(len(letters))]
		}
		want := strings.ReplaceAll(string(kinds), "h", "?")
		got, trials := project(kinds).search(0)
		if got != want || trials > 2*len(kinds)+strings.Count(want, "b")+1 {
			t.Fatalf("%s: got %s in %d trials", kinds, got, trials)
		}
		early, _ := project(kinds).search(1 + r.IntN(4))
		for i := range early {
			if early[i] != '?' && early[i] != want[i] {
				t.Fatalf("%s: got %s when stopped early", kinds, early)
			}
		}
	}
}
