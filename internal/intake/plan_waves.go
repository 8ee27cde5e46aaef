package intake

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// The headings of the Wave Plan's columns start with these words.
const (
	waveColumn  = "wave"
	tasksColumn = "task"
)

// copyWaves gives each task the wave that the Wave Plan table, which must be there, gives it.
func copyWaves(lines []line, found []record.PlanTask) error {
	plan, _ := wavePlan(lines)
	order := &taskOrder{place: map[record.TaskID]int{}}
	for i, t := range found {
		order.place[t.Number] = i
		order.ids = append(order.ids, t.Number)
	}
	waveAt, tasksAt := plan.column(waveColumn), plan.column(tasksColumn)
	placed := map[record.TaskID]bool{}
	for _, row := range plan.rows {
		wave, ids, err := readWave(row.cells[waveAt], row.cells[tasksAt], order)
		if err != nil {
			return atLine(row.index, err)
		}
		for _, id := range ids {
			t := &found[order.place[id]]
			if placed[id] && t.Wave != wave {
				return atLine(row.index, fmt.Errorf("task %s is already in wave %d", id, t.Wave))
			}
			t.Wave, placed[id] = wave, true
		}
	}
	for _, t := range found {
		if !placed[t.Number] {
			return atLine(t.Line-1, fmt.Errorf("task %s is in no wave of the Wave Plan", t.Number))
		}
	}
	return nil
}

// wavePlan returns the first table that has both columns.
func wavePlan(lines []line) (table, bool) {
	for _, t := range tables(lines) {
		if t.column(waveColumn) >= 0 && t.column(tasksColumn) >= 0 {
			return t, true
		}
	}
	return table{}, false
}

// readWave reads a row such as "| **Wave 2** | Task 2 (slow), 4–6 |".
func readWave(waveCell, tasksCell string, order *taskOrder) (int, []record.TaskID, error) {
	number, _ := cutNumber(strings.TrimLeft(strings.ToLower(waveCell), " *_`wave"))
	wave, err := strconv.Atoi(string(number))
	if err != nil {
		return 0, nil, fmt.Errorf("cannot read %.40q as the number of a wave", waveCell)
	}
	var all []record.TaskID
	for _, part := range splitAtAny(withoutAsides(strings.ToLower(tasksCell)), ",;") {
		ids, err := order.expand(part)
		if err != nil {
			return 0, nil, fmt.Errorf("wave %d has %.40q, which is not a task or a range of tasks in this file",
				wave, strings.TrimSpace(part))
		}
		all = append(all, ids...)
	}
	return wave, all, nil
}
