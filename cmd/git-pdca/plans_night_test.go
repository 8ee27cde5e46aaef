package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// What the builders of a generated plan do, beside writing a file of their own.
const (
	buildsPlainly = "true"
	crashesOnce   = `test -e "$WORK/$0.crashed" || { touch "$WORK/$0.crashed"; exit 1; }`
	alwaysCrashes = "exit 1"
	// addsToList conflicts with each other task that does.
	addsToList = "grep -sqx $0 list || echo $0 >> list"
	// takesTheLead is green alone, and red beside another leader. One that sees another steps down.
	takesTheLead = "rm -f $0.lead; ls *.lead || touch $0.lead"
)

const oneLeaderGate = `[[gates.checks]]
id = "one-leader"
cmd = "test $(ls | grep -c '[.]lead$') -lt 2"
`

// nightModel is a generated plan, and what people have done to it.
type nightModel struct {
	*planWorld
	tasks []record.PlanTask
	does  map[string]string
	// byHand has the files that a person committed to each task, and onTarget those committed to main.
	byHand   map[string][]string
	onTarget []string
	// done are the tasks that the last run finished, and that nobody has sent back.
	done []string
}

// Whatever crashes, conflicts or is red together, and whatever people do in between, a run finishes each task
// that can be finished, loses nobody's work, builds nothing twice for no cause, and leaves a green line.
// PDCA_CASES runs more plans than the few that suit every run of the tests.
func TestAGeneratedPlanKeepsGoing(t *testing.T) {
	t.Parallel()
	cases, _ := strconv.Atoi(os.Getenv("PDCA_CASES"))
	for seed := range uint64(cmp.Or(cases, 3)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := &nightModel{planWorld: newPlanWorld(t, seed), does: map[string]string{}, byHand: map[string][]string{}}
			m.write("repo/pdca.toml", m.git("show", "main:pdca.toml")+"\n"+oneLeaderGate)
			m.git("commit", "-qam", "Add a gate")
			for range 6 {
				m.addTask()
			}
			m.run()
			for range 2 {
				for _, disturb := range m.Perm(5)[:3] {
					[]func(){m.addTask, m.mendBuilders, m.editByHand, m.mergeTarget, m.sendBack}[disturb]()
				}
				m.run()
			}
		})
	}
}

func (m *nightModel) addTask() {
	t := record.PlanTask{ID: fmt.Sprint("t", len(m.tasks)), Wave: 1, Desc: "Build it.", DependsOn: []string{}}
	for _, other := range m.tasks {
		if m.IntN(4) == 0 {
			t.DependsOn, t.Wave = append(t.DependsOn, other.ID), max(t.Wave, other.Wave+1)
		}
	}
	m.tasks = append(m.tasks, t)
	kinds := []string{buildsPlainly, crashesOnce, alwaysCrashes, addsToList, addsToList, takesTheLead, takesTheLead}
	m.setBuilder(t.ID, kinds[m.IntN(len(kinds))])
	m.Log(t.ID, "needs", t.DependsOn, "and does", m.does[t.ID])

	plan := `{"type":"meta","slug":"p"}` + "\n"
	for _, t := range m.tasks {
		line, err := json.Marshal(t)
		if err != nil {
			m.Fatal(err)
		}
		plan += `{"type":"task",` + string(line[1:]) + "\n"
	}
	m.write("repo/docs/plans/p.jsonl", plan)
}

func (m *nightModel) setBuilder(id, does string) {
	m.does[id] = does
	m.write("p-"+id+".sh", does+"\necho $0 >> $0.txt\n")
}

func (m *nightModel) mendBuilders() {
	for id, does := range m.does {
		if does == alwaysCrashes {
			m.setBuilder(id, addsToList)
		}
	}
}

// onAFinishedTask does something to one of the tasks that are done, if there is one.
func (m *nightModel) onAFinishedTask(what string, do func(id string)) {
	if len(m.done) == 0 {
		return
	}
	id := m.done[m.IntN(len(m.done))]
	m.Log(what, id)
	do(id)
}

// commitFile commits a new file on the branch that is checked out.
func (m *nightModel) commitFile() string {
	file := fmt.Sprint("hand-", m.Uint32(), ".txt")
	m.write("repo/"+file, file)
	m.git("add", file)
	m.git("commit", "-qm", "Add "+file)
	return file
}

func (m *nightModel) editByHand() {
	m.onAFinishedTask("edit", func(id string) {
		m.git("switch", "-q", "p-"+id)
		m.byHand[id] = append(m.byHand[id], m.commitFile())
		m.git("switch", "-q", "main")
	})
}

func (m *nightModel) mergeTarget() {
	m.onTarget = append(m.onTarget, m.commitFile())
	m.onAFinishedTask("merge main into", func(id string) {
		m.git("switch", "-q", "p-"+id)
		m.git("merge", "-q", "--no-edit", "main")
		m.git("switch", "-q", "main")
	})
}

func (m *nightModel) sendBack() {
	m.onAFinishedTask("send back", func(id string) {
		// A task that has just been edited is not up for a decision yet.
		if m.pdca("signoff", "p/"+id, "--iterate-do", "--reason", "Again").code == 0 {
			m.done = slices.DeleteFunc(m.done, func(other string) bool { return other == id })
		}
	})
}

// statuses says where a run must leave each task.
func (m *nightModel) statuses() map[string]record.TaskStatus {
	want := map[string]record.TaskStatus{}
	for _, t := range m.tasks {
		switch {
		case slices.ContainsFunc(t.DependsOn, func(id string) bool { return want[id] != record.TaskDone }):
			want[t.ID] = record.TaskHeld
		case m.does[t.ID] == alwaysCrashes:
			want[t.ID] = record.TaskFailed
		default:
			want[t.ID] = record.TaskDone
		}
	}
	return want
}

func (m *nightModel) run() {
	out, want := m.pdcaMayFail("run", "p"), m.statuses()
	for _, built := range m.builds() {
		id := strings.TrimPrefix(built, "p-")
		if slices.Contains(m.done, id) && m.does[id] != addsToList && m.does[id] != takesTheLead {
			m.Fatalf("%s was done and is in nobody's way, and was built again", id)
		}
	}
	if len(out.Tasks) != len(m.tasks) {
		m.Fatalf("the run has %d tasks of %d: %s", len(out.Tasks), len(m.tasks), out.Reason)
	}
	m.done = nil
	for _, t := range out.Tasks {
		if t.Status != want[t.ID] {
			m.Fatalf("%s is %s (%s), want %s", t.ID, t.Status, t.Reason, want[t.ID])
		}
		if t.Status == record.TaskDone {
			m.done = append(m.done, t.ID)
		}
	}
	if len(m.done) > 0 {
		m.checkLine(out.Line)
	}
}

// checkLine requires the line to have the target, the work of each task that is done, and no more than one leader.
func (m *nightModel) checkLine(line string) {
	wantFiles, wantList := slices.Clone(m.onTarget), []string{}
	for _, id := range m.done {
		wantFiles = append(append(wantFiles, "p-"+id+".txt"), m.byHand[id]...)
		if m.does[id] == addsToList {
			wantList = append(wantList, "p-"+id)
		}
	}
	var files, list, leaders []string
	for _, file := range strings.Fields(m.git("ls-tree", "--name-only", line)) {
		switch {
		case strings.HasSuffix(file, ".txt"):
			files = append(files, file)
		case strings.HasSuffix(file, ".lead"):
			leaders = append(leaders, file)
		case file == "list":
			list = strings.Fields(m.git("show", line+":list"))
		}
	}
	sorted := func(names []string) string { return fmt.Sprint(slices.Sorted(slices.Values(names))) }
	if sorted(files) != sorted(wantFiles) || sorted(list) != sorted(wantList) || len(leaders) > 1 {
		m.Fatalf("the line has %v, the list %v and the leaders %v; want %v and %v", files, list, leaders, wantFiles,
			wantList)
	}
}
