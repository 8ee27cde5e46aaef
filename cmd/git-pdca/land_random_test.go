package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// landWorld is a random graph of loops that a builder makes and people then disturb.
type landWorld struct {
	*sandbox
	*rand.Rand
	open []string
	// byHand has the files that people have written on each loop's branch.
	byHand map[string][]string
	steps  int
}

// Whatever people do between runs, a restack moves a loop's own files and no
// other, and landing by any method brings exactly those to the target.
func TestRestacksAndLandingsKeepEachLoopsOwnWork(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2 * *soak) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := newLandWorld(t, seed)
			for len(w.open) > 0 {
				w.disturb()
				w.disturb()
				w.flow()
				w.landLowest()
			}
			forced := w.sh(`git pdca audit --jq '[.commits[] | select(.standing == "forced")] | length'; true`)
			w.require(forced == "0", "audit calls some landings forced: "+forced)
		})
	}
}

func newLandWorld(t *testing.T, seed uint64) *landWorld {
	t.Helper()
	w := &landWorld{
		sandbox: newSandbox(t, "[roles.builder]\nrunner = \"command\"\nargv = [\"task-builder\"]\n"),
		Rand:    rand.New(rand.NewPCG(seed, 0)),
		open:    []string{"p", "q", "r", "s"},
		byHand:  map[string][]string{},
	}
	for i, name := range w.open {
		needs := slices.DeleteFunc(slices.Clone(w.open[:i]), func(string) bool { return w.IntN(3) == 0 })
		if len(needs) == 0 {
			needs = []string{"none"}
		}
		w.sh(fmt.Sprintf("echo '- Depends on: %s' >../brief.md", strings.Join(needs, ", ")))
		w.sh("git pdca start " + name + " --brief ../brief.md --defect x --success y --scope z && git switch -q main")
	}
	w.flow()
	return w
}

// disturb has a person commit to a loop, or merge into it a file that the target then deletes.
func (w *landWorld) disturb() {
	w.steps++
	name, file := w.open[w.IntN(len(w.open))], fmt.Sprint("file-", w.steps)
	if w.IntN(2) == 0 {
		w.sh(fmt.Sprintf("git switch -q %s && touch %s && git add -A && git commit -qm Mine && git switch -q main",
			name, file))
		w.byHand[name] = append(w.byHand[name], file)
		return
	}
	w.sh(fmt.Sprintf("echo %s >%[1]s && git add -A && git commit -qm Add", file))
	// A stranded loop may conflict in the records of a lower one, and a person then gives up.
	w.sh(fmt.Sprintf("git switch -q %s && { git merge -q --no-edit main || git merge --abort; }", name))
	w.sh(fmt.Sprintf("git switch -q main && git rm -q %s && git commit -qm Drop", file))
}

func (w *landWorld) flow() {
	code, out := w.try("git pdca flow " + strings.Join(w.open, " "))
	w.require(code == 8, "flow does not end at sign-off: "+out)
}

func (w *landWorld) landLowest() {
	name, method := w.open[0], []string{"squash", "merge", "rebase"}[w.IntN(3)]
	w.open = w.open[1:]
	w.sh(
		fmt.Sprintf("git tag -f before && git pdca signoff %s --accept && git pdca land %[1]s --method %s", name,
			method),
	)
	got := strings.Fields(w.sh("git diff --name-only --no-renames before main -- . :!docs"))
	want := slices.Sorted(slices.Values(append(w.byHand[name], name+".txt")))
	w.require(slices.Equal(got, want), fmt.Sprintf("landing %s changed %v, want %v", name, got, want))
	w.sh("git pdca audit before..main")
}
