package schedule

import (
	"cmp"
	"container/heap"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Queue hands out each loop of a graph once, as soon as all that it needs has
// finished. The loop with the longest chain waiting on it goes first.
type Queue struct {
	graph *Graph
	ready *vertices
	unmet []int
	// blocker is the first loop below a vertex that did not pass.
	blocker []record.LoopID
}

// Queue starts a pass over the graph.
func (g *Graph) Queue() *Queue {
	height := make([]int, len(g.ids))
	for i := range g.order {
		v := g.order[len(g.order)-1-i]
		for _, w := range g.serves[v] {
			height[v] = max(height[v], height[w]+1)
		}
	}
	ready := &vertices{less: func(a, b int) bool { return cmp.Or(height[b]-height[a], a-b) < 0 }}
	return &Queue{graph: g, ready: ready, unmet: g.unmet(ready), blocker: make([]record.LoopID, len(g.ids))}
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

func (q *Queue) release(v int) {
	g := q.graph
	for _, w := range g.serves[v] {
		// The blame must not depend on which lane ended first.
		if by, known := q.blocker[v], q.blocker[w]; by != "" && (known == "" || g.rank[g.index[by]] < g.rank[g.index[known]]) {
			q.blocker[w] = by
		}
		if q.unmet[w]--; q.unmet[w] > 0 {
			continue
		}
		if g.ids[w] == "" {
			q.release(w)
		} else {
			heap.Push(q.ready, w)
		}
	}
}

// vertices is a heap.
type vertices struct {
	all  []int
	less func(a, b int) bool
}

func (h *vertices) Len() int           { return len(h.all) }
func (h *vertices) Less(i, j int) bool { return h.less(h.all[i], h.all[j]) }
func (h *vertices) Swap(i, j int)      { h.all[i], h.all[j] = h.all[j], h.all[i] }
func (h *vertices) Push(v any)         { h.all = append(h.all, v.(int)) }
func (h *vertices) take() int          { return heap.Pop(h).(int) }

func (h *vertices) Pop() any {
	v := h.all[len(h.all)-1]
	h.all = h.all[:len(h.all)-1]
	return v
}
