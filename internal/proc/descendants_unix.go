//go:build unix

package proc

import "os"

// process tells one process from a later one with the same id.
type process struct {
	pid     int
	started int64
}

// processRow is a row of the process table.
type processRow struct {
	process
	parent, group int
	// resident is its memory in bytes; 0 is unknown.
	resident int64
}

// descendants lists the job's living processes. It remembers them for the next
// call: where orphans go to init, one that left our group has no other tie to us.
func (k *keeper) descendants() []processRow {
	var found []processRow
	children := map[int][]processRow{}
	for _, p := range processTable() {
		mayBeOurOrphan := !inheritsOrphans && p.group == k.leader
		if p.parent == os.Getpid() || k.known[p.process] || mayBeOurOrphan {
			found = append(found, p)
		} else {
			children[p.parent] = append(children[p.parent], p)
		}
	}
	clear(k.known)
	// found grows as it is walked, by the children of each process in it.
	for i := 0; i < len(found); i++ {
		k.known[found[i].process] = true
		found = append(found, children[found[i].pid]...)
	}
	return found
}
