// Package schedule orders loops by what they depend on, and says which may
// start. It does no I/O.
package schedule

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Loop is what the scheduler knows of one loop.
type Loop struct {
	ID record.LoopID
	// Needs must all be in the graph. Conflicts that are not in it are ignored.
	Needs, Conflicts []record.LoopID
	// Wave, if above 0, makes the loop need every loop of a lower Wave.
	Wave int
	// OnlyNeeds lets the loop start without waiting for lower waves. Higher ones still wait for it.
	OnlyNeeds bool
}

// Graph is an acyclic order of loops.
//
// Its vertices are the loops, sorted by id, and then a barrier between each two
// waves. A barrier has no id. With it, a plan's edges grow with its tasks and
// not with their square:
//
//	t1 --.             .--> t3
//	      >- barrier -<
//	t2 --'             '--> t4
type Graph struct {
	ids   []record.LoopID
	index map[record.LoopID]int
	// needs and neededBy hold each edge, from its two ends.
	needs, neededBy [][]int
	// order has every vertex after its needs, and rank is its inverse.
	order, rank []int
}

func (g *Graph) isBarrier(v int) bool { return g.ids[v] == "" }

// Order lists the loops, each after all that it needs.
func (g *Graph) Order() []record.LoopID { return g.loopsAmong(g.order) }

// loopsAmong returns the ids of vertices, and leaves out barriers.
func (g *Graph) loopsAmong(vs []int) []record.LoopID {
	ids := make([]record.LoopID, 0, len(vs))
	for _, v := range vs {
		if !g.isBarrier(v) {
			ids = append(ids, g.ids[v])
		}
	}
	return ids
}

// Needs lists, in order, the loops that one needs directly.
func (g *Graph) Needs(id record.LoopID) []record.LoopID {
	return g.reach(id, g.needs, g.isBarrier)
}

// Below lists, in order, all that a loop needs, directly or not.
func (g *Graph) Below(id record.LoopID) []record.LoopID {
	return g.reach(id, g.needs, func(int) bool { return true })
}

// Above lists, in order, all the loops that need one, directly or not.
func (g *Graph) Above(id record.LoopID) []record.LoopID {
	return g.reach(id, g.neededBy, func(int) bool { return true })
}

// Alone reports whether a loop neither needs another nor comes before one, if only by its wave.
func (g *Graph) Alone(id record.LoopID) bool {
	v := g.index[id]
	return len(g.needs[v]) == 0 && len(g.neededBy[v]) == 0
}

// reach lists, in order, the loops that edges lead to from id. It goes on past a vertex only if through says so.
func (g *Graph) reach(id record.LoopID, edges [][]int, through func(int) bool) []record.LoopID {
	var found []int
	seen := map[int]bool{}
	for stack := []int{g.index[id]}; len(stack) > 0; {
		v := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		for _, w := range edges[v] {
			if seen[w] {
				continue
			}
			seen[w] = true
			found = append(found, w)
			if through(w) {
				stack = append(stack, w)
			}
		}
	}
	slices.SortFunc(found, func(a, b int) int { return g.rank[a] - g.rank[b] })
	return g.loopsAmong(found)
}

// Waves groups the loops by the longest chain of needs below them.
func (g *Graph) Waves() [][]record.LoopID {
	var waves [][]record.LoopID
	// after is the first wave that may follow a vertex.
	after := make([]int, len(g.ids))
	for _, v := range g.order {
		for _, need := range g.needs[v] {
			after[v] = max(after[v], after[need])
		}
		if g.isBarrier(v) {
			continue
		}
		wave := after[v]
		if wave == len(waves) {
			waves = append(waves, nil)
		}
		waves[wave] = append(waves[wave], g.ids[v])
		after[v] = wave + 1
	}
	return waves
}
