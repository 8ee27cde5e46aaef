package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/orchestrate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
	"github.com/git-pdca/gh-pdca/internal/testenv"
	"github.com/git-pdca/gh-pdca/specs"
)

// planWorld is a repository whose builder is task-builder.
type planWorld struct {
	*testing.T
	*rand.Rand
	work, programs string
	env            []string
}

func newPlanWorld(t *testing.T, seed uint64) *planWorld {
	t.Helper()
	path := scratchPath(t)
	w := &planWorld{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), work: t.TempDir(), programs: path[0]}
	home := filepath.Join(w.work, "home")
	if err := testenv.MakeHome(home); err != nil {
		t.Fatal(err)
	}
	w.env = append(testenv.ThriftyVars(home, path...), "WORK="+w.work)
	binding := "runner = \"command\"\nargv = [\"task-builder\"]\n"
	w.write(
		"repo/pdca.toml",
		"[roles.builder]\n"+binding+"[presets.default.coder.medium]\n"+binding+"[driver]\nlanes = 3\n",
	)
	if _, err := sign.Generate(filepath.Join(w.work, "key"), "", ""); err != nil {
		t.Fatal(err)
	}
	w.git("init", "-q", "-b", "main")
	w.pdca("init", "--yes", "--key", filepath.Join(w.work, "key"))
	return w
}

func (w *planWorld) write(file, text string) {
	file = filepath.Join(w.work, file)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil {
		w.Fatal(err)
	}
}

func (w *planWorld) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = filepath.Join(w.work, "repo"), w.env
	return cmd
}

func (w *planWorld) git(args ...string) string {
	w.Helper()
	out, err := w.command("git", args...).CombinedOutput()
	if err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

type planOutput struct {
	orchestrate.Result
	Dependents []record.LoopID
	code       int
}

// pdca runs a command that may be held, but must not fail.
func (w *planWorld) pdca(args ...string) planOutput {
	w.Helper()
	out := w.pdcaMayFail(args...)
	if out.code == 3 {
		w.Fatalf("git pdca %v: exit 3: %s", args, out.Reason)
	}
	return out
}

// pdcaMayFail runs a command whose runners may fail.
func (w *planWorld) pdcaMayFail(args ...string) (out planOutput) {
	w.Helper()
	cmd := w.command(filepath.Join(w.programs, "git-pdca"), append(args, "--json")...)
	data, _ := cmd.Output()
	if out.code = cmd.ProcessState.ExitCode(); json.Unmarshal(data, &out) != nil || out.code == 2 {
		w.Fatalf("git pdca %v: exit %d\n%s", args, out.code, data)
	}
	if err := specs.Validate("run", data); err != nil && out.Tasks != nil {
		w.Fatal(err)
	}
	return out
}

// kill starts a command and kills it at a random moment. It reports whether that was before it ended.
func (w *planWorld) kill(within time.Duration, args ...string) bool {
	cmd := w.command(filepath.Join(w.programs, "git-pdca"), args...)
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	timer := time.AfterFunc(time.Duration(w.Int64N(int64(within))), func() { _ = cmd.Process.Kill() })
	_ = cmd.Wait()
	return !timer.Stop()
}

// code maps each .txt file of a commit to its blob.
func (w *planWorld) code(rev string) map[string]string {
	w.Helper()
	files := map[string]string{}
	for line := range strings.Lines(w.git("ls-tree", rev)) {
		if f := strings.Fields(line); strings.HasSuffix(f[3], ".txt") {
			files[f[3]] = f[2]
		}
	}
	return files
}

// builds returns what has been built since the last time.
func (w *planWorld) builds() []string {
	data, _ := os.ReadFile(filepath.Join(w.work, "builds"))
	w.write("builds", "")
	return strings.Fields(string(data))
}

// twelveTasks writes a plan of four waves. Each task's code is made from that of the wave before.
func (w *planWorld) twelveTasks() {
	plan := `{"type":"meta","slug":"p"}` + "\n"
	for i := range 12 {
		plan += fmt.Sprintf(
			`{"type":"task","id":"t%d","wave":%d,"desc":"Acceptance: test -s w%[2]d-t%[1]d.txt. Commit only: w%[2]d-t%[1]d.txt."}`+"\n",
			i,
			1+i/3,
		)
		w.write(
			fmt.Sprintf("p-t%d.sh", i),
			fmt.Sprintf("{ echo t%d; cat w%d-*.txt || true; } > w%d-t%[1]d.txt", i, i/3, 1+i/3),
		)
	}
	w.write("repo/docs/plans/p.jsonl", plan)
}

func TestAKilledPlanEndsTheSameAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	calm := newPlanWorld(t, 0)
	calm.twelveTasks()
	started := time.Now()
	if out := calm.pdca("run", "p"); out.code != 8 || len(calm.builds()) != 12 {
		t.Fatalf("exit %d: %s", out.code, out.Reason)
	}
	whole, want := time.Since(started), calm.code("pdca/line/p")
	for kills, round := 0, uint64(1); kills < 50; round++ {
		w := newPlanWorld(t, round)
		w.twelveTasks()
		var finished []string
		for running := true; running; {
			// The last tasks must be reached too, and a resumed run first reads the finished ones.
			if running = kills < 50 && len(finished) < 12 &&
				w.kill(whole*time.Duration(4+len(finished))/48, "run", "p", "--resume"); running {
				kills++
			} else if out := w.pdca(
				"run",
				"p",
				"--resume",
			); out.code != 8 {
				t.Fatalf("exit %d after %d kills: %s", out.code, kills, out.Reason)
			}
			for _, task := range w.builds() {
				if slices.Contains(finished, task) {
					t.Fatalf("%s was built again after kill %d", task, kills)
				}
			}
			finished = finished[:0]
			for line := range strings.Lines(w.git("for-each-ref", "--format=%(refname:short) %(subject)", "refs/heads/p-*")) {
				if branch, subject, _ := strings.Cut(
					strings.TrimSpace(line),
					" ",
				); !strings.HasSuffix(
					subject,
					": start",
				) {
					finished = append(finished, branch)
				}
			}
		}
		if got := w.code("pdca/line/p"); len(got) != 12 || !maps.Equal(got, want) {
			t.Fatalf("round %d ended with %v, want %v", round, got, want)
		}
	}
}

// stackModel is what should be true of some loops, after what has been done to them.
type stackModel struct {
	*planWorld
	names []string
	needs map[string][]string
	// attempts counts the builds that each loop is due, and owed marks those that lack the last.
	attempts                                  map[string]int
	owed, accepted, landed, reverted, dropped map[string]bool
	line                                      string
}

// PDCA_CASES runs more histories than the few that suit every run of the tests.
func TestStacksHoldTheirInvariants(t *testing.T) {
	t.Parallel()
	cases, _ := strconv.Atoi(os.Getenv("PDCA_CASES"))
	for seed := range uint64(cmp.Or(cases, 3)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := newStackModel(newPlanWorld(t, seed))
			for range 6 {
				m.flow()
				for range 1 + m.IntN(3) {
					m.disturb()
				}
			}
			m.flow()
		})
	}
}

func newStackModel(w *planWorld) *stackModel {
	m := &stackModel{
		planWorld: w,
		names:     []string{"a", "b", "c", "d", "e"},
		needs:     map[string][]string{},
		attempts:  map[string]int{},
		owed:      map[string]bool{},
		accepted:  map[string]bool{},
		landed:    map[string]bool{},
		reverted:  map[string]bool{},
		dropped:   map[string]bool{},
	}
	m.Shuffle(len(m.names), func(i, j int) { m.names[i], m.names[j] = m.names[j], m.names[i] })
	for i, name := range m.names {
		m.needs[name] = slices.DeleteFunc(slices.Clone(m.names[:i]), func(string) bool { return m.IntN(2) == 0 })
		m.attempts[name], m.owed[name] = 1, true
		m.write(
			"brief.md",
			"- Defect: x\n- Success criterion: y\n- Scope: z\n- Depends on: "+cmp.Or(
				strings.Join(m.needs[name], ", "),
				"none",
			)+"\n",
		)
		m.pdca("start", name, "--brief", filepath.Join(m.work, "brief.md"))
		m.git("switch", "-q", "main")
	}
	m.Log(m.needs)
	return m
}

func (m *stackModel) status(name string) record.TaskStatus {
	switch {
	case m.reverted[name] || m.dropped[name]:
		return record.TaskHeld
	case m.landed[name]:
		return record.TaskLanded
	case slices.ContainsFunc(m.needs[name], func(need string) bool { return m.status(need) == record.TaskHeld }):
		return record.TaskHeld
	}
	return record.TaskDone
}

func (m *stackModel) needsAny(name, other string) bool {
	return slices.ContainsFunc(
		m.needs[name],
		func(need string) bool { return need == other || !m.dropped[need] && m.needsAny(need, other) },
	)
}

// disturb does one thing that people do between runs.
func (m *stackModel) disturb() {
	name := m.names[min(m.IntN(len(m.names)), m.IntN(len(m.names)))]
	// A loop may be held until the next run, so only what succeeds counts.
	did := func(args ...string) bool {
		ok := m.pdca(args...).code == 0
		m.Log(args, ok)
		return ok
	}
	switch roll := m.IntN(12); {
	case m.landed[name] && !m.reverted[name] && roll < 5:
		var want []record.LoopID
		for _, other := range slices.Sorted(slices.Values(m.names)) {
			if !m.dropped[other] && m.needsAny(other, name) {
				want = append(want, record.LoopID(other).PRLoop())
			}
		}
		rest := m.code("main")
		delete(rest, name+".txt")
		if got := m.pdca("revert", name).Dependents; !slices.Equal(got, want) {
			m.Fatalf("revert %s names %v, want %v", name, got, want)
		}
		m.pdca("next", "revert-"+name)
		m.reverted[name] = did("signoff", "revert-"+name, "--accept")
		if m.git("merge", "-q", "revert-"+name); !maps.Equal(m.code("main"), rest) {
			m.Fatalf("revert %s left %v, want %v", name, m.code("main"), rest)
		}
	case m.landed[name] || m.dropped[name] || m.owed[name]:
		m.git("commit", "-q", "--allow-empty", "-m", "Move on")
	case roll == 0:
		m.dropped[name] = did("signoff", name, "--discontinue", "--reason", "No")
	case roll < 4:
		if did("signoff", name, "--iterate-do", "--reason", "Again") {
			m.attempts[name]++
			m.owed[name], m.accepted[name] = true, false
		}
	case !did("signoff", name, "--accept"):
	case !did("check", name):
		m.accepted[name] = true
	case roll < 9:
		m.git("merge", "-q", "--squash", name)
		m.git("commit", "-q", "-m", "Squash "+name)
		m.landed[name] = true
	default:
		m.git("merge", "-q", "--no-edit", name)
		m.landed[name] = true
	}
}

func (m *stackModel) flow() {
	args := append([]string{"flow"}, m.names...)
	if m.IntN(2) == 0 {
		m.kill(400*time.Millisecond, args...)
	}
	out := m.pdca(args...)
	for _, name := range m.builds() {
		if !m.owed[name] {
			m.Fatalf("carry: %s was finished, and was built again", name)
		}
	}
	target, own := m.code("main"), map[string]string{}
	for _, task := range out.Tasks {
		if task.Status != m.status(task.ID) {
			m.Fatalf("%s is %s (%s), want %s", task.ID, task.Status, task.Reason, m.status(task.ID))
		}
		if task.Status != record.TaskDone {
			continue
		}
		file, got := task.ID+".txt", m.code(task.ID)
		own[file], m.owed[task.ID] = got[file], false
		if n := strings.Count(
			m.git("show", task.ID+":"+file)+"\n",
			"\n",
		); n != m.attempts[task.ID] ||
			task.Accepted != m.accepted[task.ID] {
			m.Fatalf("carry: %s has %d builds and accepted is %v, want %d and %v", task.ID, n, task.Accepted,
				m.attempts[task.ID], m.accepted[task.ID])
		}
		want := maps.Clone(target)
		for _, other := range m.names {
			if other == task.ID || m.needsAny(task.ID, other) && !m.landed[other] {
				want[other+".txt"] = own[other+".txt"]
			}
		}
		alone := len(m.needs[task.ID]) == 0 &&
			!slices.ContainsFunc(
				m.names,
				func(other string) bool { return !m.landed[other] && m.needsAny(other, task.ID) },
			)
		if !alone && !maps.Equal(got, want) {
			m.Fatalf("footing: %s has %v, want %v", task.ID, got, want)
		}
	}
	if maps.Copy(target, own); !maps.Equal(m.code(out.Line), target) {
		m.Fatalf("fold: the line has %v, want %v", m.code(out.Line), target)
	}
	m.git("merge-base", "--is-ancestor", cmp.Or(m.line, "main"), out.Line)
	m.line = m.git("rev-parse", out.Line)
}
