package schedule

import (
	"cmp"
	"container/heap"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// New orders loops. Two that conflict go one after the other: as their needs
// have it, and otherwise by id. An unknown need or a cycle is a refusal.
func New(loops []Loop) (*Graph, error) {
	loops = slices.SortedFunc(slices.Values(loops), func(a, b Loop) int { return Compare(a.ID, b.ID) })
	g := &Graph{index: make(map[record.LoopID]int, len(loops))}
	for _, l := range loops {
		g.index[l.ID] = g.add(l.ID)
	}
	if err := g.linkNeeds(loops); err != nil {
		return nil, err
	}
	g.linkWaves(loops)
	if err := g.sort(); err != nil {
		return nil, err
	}
	g.linkConflicts(loops)
	return g, nil
}

func (g *Graph) linkNeeds(loops []Loop) error {
	for v, l := range loops {
		for _, id := range l.Needs {
			need, ok := g.index[id]
			if !ok {
				return fault.Heldf("%s depends on %s, and there is no such loop; start it, or correct the brief",
					l.ID.Short(), id.Short())
			}
			g.link(need, v)
		}
	}
	return nil
}

// linkWaves puts a barrier between each wave and the next.
func (g *Graph) linkWaves(loops []Loop) {
	members := map[int][]int{}
	for v, l := range loops {
		if l.Wave > 0 {
			members[l.Wave] = append(members[l.Wave], v)
		}
	}
	waves := slices.Sorted(maps.Keys(members))
	// bypassed is the barrier before a wave in which no loop waits for it. The next barrier then does.
	var bypassed []int
	for i := 1; i < len(waves); i++ {
		barrier := g.add("")
		for _, v := range slices.Concat(bypassed, members[waves[i-1]]) {
			g.link(v, barrier)
		}
		bypassed = []int{barrier}
		for _, v := range members[waves[i]] {
			if !loops[v].OnlyNeeds {
				g.link(barrier, v)
				bypassed = nil
			}
		}
	}
}

// linkConflicts makes the later of two conflicting loops need the earlier. An
// edge that agrees with the order cannot close a cycle.
func (g *Graph) linkConflicts(loops []Loop) {
	for v, l := range loops {
		for _, id := range l.Conflicts {
			other, ok := g.index[id]
			if !ok || other == v {
				continue
			}
			if g.rank[other] < g.rank[v] {
				g.link(other, v)
			} else {
				g.link(v, other)
			}
		}
	}
}

// add makes a vertex with no edges.
func (g *Graph) add(id record.LoopID) int {
	g.ids = append(g.ids, id)
	g.needs = append(g.needs, nil)
	g.neededBy = append(g.neededBy, nil)
	return len(g.ids) - 1
}

// link makes v wait for need.
func (g *Graph) link(need, v int) {
	g.needs[v] = append(g.needs[v], need)
	g.neededBy[need] = append(g.neededBy[need], v)
}

// sort sets order and rank, by taking again and again the lowest vertex whose needs are all taken.
func (g *Graph) sort() error {
	g.rank = make([]int, len(g.ids))
	ready := &vertices{less: cmp.Less[int]}
	unmet := g.countNeeds(ready)
	for ready.Len() > 0 {
		v := ready.take()
		g.rank[v] = len(g.order)
		g.order = append(g.order, v)
		for _, w := range g.neededBy[v] {
			unmet[w]--
			if unmet[w] == 0 {
				heap.Push(ready, w)
			}
		}
	}
	if len(g.order) < len(g.ids) {
		return cycleError(g.loopsAmong(g.findCycle(unmet)))
	}
	return nil
}

// countNeeds counts each vertex's needs, and puts those with none in ready.
func (g *Graph) countNeeds(ready *vertices) []int {
	counts := make([]int, len(g.ids))
	for v, needs := range g.needs {
		counts[v] = len(needs)
		if len(needs) == 0 {
			heap.Push(ready, v)
		}
	}
	return counts
}

// findCycle returns a cycle among the vertices that sort could not take. Each
// of them needs another, so a walk along such needs must meet itself.
func (g *Graph) findCycle(unmet []int) []int {
	isStuck := func(v int) bool { return unmet[v] > 0 }
	var path []int
	placeInPath := map[int]int{}
	v := slices.IndexFunc(unmet, func(count int) bool { return count > 0 })
	for {
		if start, seen := placeInPath[v]; seen {
			return path[start:]
		}
		placeInPath[v] = len(path)
		path = append(path, v)
		v = g.needs[v][slices.IndexFunc(g.needs[v], isStuck)]
	}
}

func cycleError(cycle []record.LoopID) error {
	const maxShown = 8
	var names []string
	for _, id := range cycle[:min(len(cycle), maxShown)] {
		names = append(names, id.Short())
	}
	if len(cycle) > maxShown {
		names = append(names, "…")
	}
	names = append(names, names[0])
	return fault.Heldf("%s depends on itself: %s; take one of these out of its brief",
		names[0], strings.Join(names, " → "))
}
