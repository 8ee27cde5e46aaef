package schedule

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Queue hands out each loop of a graph once, as soon as all that it needs has
// finished. The loop with the longest chain waiting on it goes first.
type Queue struct {
	graph *Graph
	ready *vertices
	// unmet counts the needs of a vertex that have not finished.
	unmet []int
	// blocker is the first loop below a vertex that did not pass.
	blocker []record.LoopID
}

// Queue starts a pass over the graph.
func (g *Graph) Queue() *Queue {
	// height is the length of the longest chain that waits on a vertex.
	height := make([]int, len(g.ids))
	for _, v := range slices.Backward(g.order) {
		for _, w := range g.neededBy[v] {
			height[v] = max(height[v], height[w]+1)
		}
	}
	ready := &vertices{less: func(a, b int) bool { return cmp.Or(height[b]-height[a], a-b) < 0 }}
	return &Queue{graph: g, ready: ready, unmet: g.countNeeds(ready), blocker: make([]record.LoopID, len(g.ids))}
}

// Next takes a loop whose needs have all finished. If one of them did not
// pass, blocker is the loop that is to blame, and this one must not start.
func (q *Queue) Next() (id, blocker record.LoopID, ok bool) {
	if q.ready.Len() == 0 {
		return "", "", false
	}
	v := q.ready.take()
	return q.graph.ids[v], q.blocker[v], true
}

// Retry hands a loop that was taken out again.
func (q *Queue) Retry(id record.LoopID) { heap.Push(q.ready, q.graph.index[id]) }

// Finish ends a loop that was taken. One that has a blocker never passes.
func (q *Queue) Finish(id record.LoopID, passed bool) {
	v := q.graph.index[id]
	if !passed {
		q.blocker[v] = cmp.Or(q.blocker[v], id)
	}
	q.release(v)
}

// release tells all that wait on v that it has finished. A barrier finishes as soon as it is ready.
func (q *Queue) release(v int) {
	for _, w := range q.graph.neededBy[v] {
		q.blocker[w] = q.earlier(q.blocker[v], q.blocker[w])
		q.unmet[w]--
		if q.unmet[w] > 0 {
			continue
		}
		if q.graph.isBarrier(w) {
			q.release(w)
		} else {
			heap.Push(q.ready, w)
		}
	}
}

// earlier picks between two blockers, of which either may be empty, by the
// graph's order. So the blame does not depend on which loop ended first.
func (q *Queue) earlier(a, b record.LoopID) record.LoopID {
	if a == "" || b == "" {
		return cmp.Or(a, b)
	}
	if g := q.graph; g.rank[g.index[a]] < g.rank[g.index[b]] {
		return a
	}
	return b
}
