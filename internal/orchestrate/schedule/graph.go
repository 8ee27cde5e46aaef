// Package schedule orders loops by what they depend on, and says which may
// start. It does no I/O.
package schedule

import (
	"cmp"
	"container/heap"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Loop is what the scheduler knows of one loop.
type Loop struct {
	ID record.LoopID
	// Needs must all be in the graph. Conflicts that are not in it are ignored.
	Needs, Conflicts []record.LoopID
	// Wave, if above 0, makes the loop need every loop of a lower Wave.
	Wave int
}

// Graph is an acyclic order of loops.
type Graph struct {
	// The vertices are the loops and then, between each two waves, a barrier
	// with no id. So a plan has a number of edges in proportion to its tasks.
	ids           []record.LoopID
	index         map[record.LoopID]int
	needs, serves [][]int
	// order has every vertex after its needs, and rank is its inverse.
	order, rank []int
}

// New orders loops. Two that conflict go one after the other: as their needs
// have it, and otherwise by id. An unknown need or a cycle is a refusal.
func New(loops []Loop) (*Graph, error) {
	loops = slices.SortedFunc(slices.Values(loops), func(a, b Loop) int { return Compare(a.ID, b.ID) })
	g := &Graph{index: make(map[record.LoopID]int, len(loops))}
	for _, l := range loops {
		g.index[l.ID] = g.add(l.ID)
	}
	var staged []int
	for i, l := range loops {
		for _, id := range l.Needs {
			j, ok := g.index[id]
			if !ok {
				return nil, fault.Heldf("%s depends on %s, and there is no such loop; start it, or correct the brief", l.ID.Short(), id.Short())
			}
			g.link(j, i)
		}
		if l.Wave > 0 {
			staged = append(staged, i)
		}
	}
	slices.SortStableFunc(staged, func(a, b int) int { return cmp.Compare(loops[a].Wave, loops[b].Wave) })
	for barrier, from, i := -1, 0, 0; i < len(staged); i++ {
		if loops[staged[i]].Wave != loops[staged[from]].Wave {
			for barrier = g.add(""); from < i; from++ {
				g.link(staged[from], barrier)
			}
		}
		if barrier >= 0 {
			g.link(barrier, staged[i])
		}
	}
	if err := g.sort(); err != nil {
		return nil, err
	}
	// An edge that agrees with the order cannot close a cycle.
	for i, l := range loops {
		for _, id := range l.Conflicts {
			if j, ok := g.index[id]; ok && g.rank[j] < g.rank[i] {
				g.link(j, i)
			} else if ok && j != i {
				g.link(i, j)
			}
		}
	}
	return g, nil
}

func (g *Graph) add(id record.LoopID) int {
	g.ids, g.needs, g.serves = append(g.ids, id), append(g.needs, nil), append(g.serves, nil)
	return len(g.ids) - 1
}

func (g *Graph) link(need, to int) {
	g.needs[to], g.serves[need] = append(g.needs[to], need), append(g.serves[need], to)
}

func (g *Graph) sort() error {
	g.rank = make([]int, len(g.ids))
	ready := &vertices{less: func(a, b int) bool { return a < b }}
	unmet := g.unmet(ready)
	for ready.Len() > 0 {
		v := ready.take()
		g.rank[v], g.order = len(g.order), append(g.order, v)
		for _, w := range g.serves[v] {
			if unmet[w]--; unmet[w] == 0 {
				heap.Push(ready, w)
			}
		}
	}
	if len(g.order) == len(g.ids) {
		return nil
	}
	// Each vertex that is left needs another that is left.
	left := func(v int) bool { return unmet[v] > 0 }
	var path []int
	at := map[int]int{}
	v := slices.IndexFunc(unmet, func(n int) bool { return n > 0 })
	for ; at[v] == 0; v = g.needs[v][slices.IndexFunc(g.needs[v], left)] {
		path = append(path, v)
		at[v] = len(path)
	}
	var names []string
	for _, w := range slices.DeleteFunc(path[at[v]-1:], func(w int) bool { return g.ids[w] == "" }) {
		names = append(names, g.ids[w].Short())
	}
	if first := names[0]; len(names) > 8 {
		names = append(names[:8], "…", first)
	} else {
		names = append(names, first)
	}
	return fault.Heldf("%s depends on itself: %s; take one of these out of its brief", names[0], strings.Join(names, " → "))
}

// unmet counts each vertex's needs, and puts those with none in ready.
func (g *Graph) unmet(ready *vertices) []int {
	unmet := make([]int, len(g.ids))
	for v, needs := range g.needs {
		if unmet[v] = len(needs); len(needs) == 0 {
			heap.Push(ready, v)
		}
	}
	return unmet
}

// Order lists the loops, each after all that it needs.
func (g *Graph) Order() []record.LoopID { return g.named(g.order) }

func (g *Graph) named(vs []int) []record.LoopID {
	ids := make([]record.LoopID, 0, len(vs))
	for _, v := range vs {
		if g.ids[v] != "" {
			ids = append(ids, g.ids[v])
		}
	}
	return ids
}

// Needs lists, in order, the loops that one needs directly.
func (g *Graph) Needs(id record.LoopID) []record.LoopID {
	return g.reach(id, g.needs, func(v int) bool { return g.ids[v] == "" })
}

// Below lists, in order, all that a loop needs, directly or not.
func (g *Graph) Below(id record.LoopID) []record.LoopID {
	return g.reach(id, g.needs, func(int) bool { return true })
}

// Above lists, in order, all the loops that need one, directly or not.
func (g *Graph) Above(id record.LoopID) []record.LoopID {
	return g.reach(id, g.serves, func(int) bool { return true })
}

// Alone reports whether a loop neither needs another nor is needed.
func (g *Graph) Alone(id record.LoopID) bool {
	return len(g.needs[g.index[id]])+len(g.serves[g.index[id]]) == 0
}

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
			if seen[w], found = true, append(found, w); through(w) {
				stack = append(stack, w)
			}
		}
	}
	slices.SortFunc(found, func(a, b int) int { return g.rank[a] - g.rank[b] })
	return g.named(found)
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
		if g.ids[v] != "" {
			if after[v] == len(waves) {
				waves = append(waves, nil)
			}
			waves[after[v]] = append(waves[after[v]], g.ids[v])
			after[v]++
		}
	}
	return waves
}

// Compare orders ids as people count: t2 comes before t10.
func Compare(a, b record.LoopID) int {
	x, y := string(a), string(b)
	for x != "" && y != "" {
		m, n := digits(x), digits(y)
		if m == 0 || n == 0 {
			m, n = 1, 1
		}
		if c := cmp.Or(m-n, strings.Compare(x[:m], y[:n])); c != 0 {
			return c
		}
		x, y = x[m:], y[n:]
	}
	return len(x) - len(y)
}

func digits(s string) (n int) {
	for n < len(s) && '0' <= s[n] && s[n] <= '9' {
		n++
	}
	return n
}
