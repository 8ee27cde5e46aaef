package schedule

import "container/heap"

// vertices is a heap, from which take removes the least.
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
