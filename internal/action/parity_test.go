package action_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/specs"
)

// The gate does what the file src/app says.
const parityConfig = `
[[gates.checks]]
id = "test"
cmd = ". src/app"
[[gates.checks]]
id = "after"
cmd = 'test -s "$PDCA_BUNDLE/brief.md"'
needs = ["test"]
`

// scratch is a generated test with directories of its own.
type scratch struct{ *rapid.T }

func (s scratch) TempDir() string {
	dir, err := os.MkdirTemp("", "parity")
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// history is a pull request that things happen to.
type history struct {
	*world
	t       *rapid.T
	pull    *githubtest.Pull
	bundled bool
	serial  int
	last    output.Loop
	states  map[record.State]int
}

func (h *history) edit() {
	h.serial++
	h.commit(
		"src/app",
		fmt.Sprintf("exit %s # %d\n", rapid.SampledFrom([]string{"0", "1", "0", "77"}).Draw(h.t, "exit"), h.serial),
	)
}

func (h *history) onMain(file, text string) {
	h.git("switch", "-q", "main")
	h.commit(file, text)
	h.git("push", "-q", "origin", "main")
	h.git("switch", "-q", "work")
}

func (h *history) seal() string {
	for word := range strings.FieldsSeq(strings.Join(h.pull.Comments(githubtest.Bot), " ")) {
		if record.IsSeal(word) {
			return word
		}
	}
	return ""
}

// anyStep draws one thing that a person might do.
func (h *history) anyStep() string {
	steps := []string{
		"let through",
		"edit",
		"approve",
		"rebase",
		"describe",
		"workflow",
		"policy",
		"accept",
		"object",
		"dismiss",
		"send back",
	}
	if h.bundled {
		steps = append(steps, "sign back", "next", "sign")
	}
	return rapid.SampledFrom(steps).Draw(h.t, "step")
}

func (h *history) do(step string) {
	switch h.serial++; step {
	case "edit":
		h.edit()
	case "workflow":
		h.commit(".github/workflows/other.yml", "on: push\n")
	case "rebase":
		h.onMain("other", fmt.Sprint(h.serial))
		h.git("rebase", "-q", "main")
	case "policy":
		h.onMain("pdca.toml", fmt.Sprintf("%stimeout_secs = %d\n", parityConfig, 100+h.serial))
	case "describe":
		h.pull.Edit(
			description + rapid.SampledFrom([]string{"", "More.", "- Acceptance: `test -f other`"}).Draw(h.t, "more"),
		)
	case "approve":
		h.pull.Review("acme", forge.Approved, "")
	case "object":
		h.pull.Review("acme", forge.ChangesRequested, "No")
	case "dismiss":
		h.pull.Review("acme", forge.Dismissed, "")
	case "accept":
		h.pull.Comment("acme", "/pdca accept "+h.seal())
	case "let through":
		for _, f := range h.last.Findings {
			h.pull.Comment("acme", fmt.Sprintf("/pdca clear %s %s fine", h.seal(), f.ID))
		}
		h.pull.Comment("acme", fmt.Sprintf("/pdca clear %s test,after known\n/pdca accept %[1]s", h.seal()))
	case "send back":
		h.pull.Comment("acme", "/pdca iterate-do again")
	case "next":
		h.pdca("next")
	case "sign":
		h.pdca("next")
		h.pdca("signoff", "--accept")
	case "sign back":
		h.pdca("signoff", "--iterate-do", "--reason", "again")
	}
}

// compare pushes, lets CI run, and asks `check --rerun` the same question.
func (h *history) compare() {
	h.git("push", "-q", "--force", "origin", "work")
	jobs, err := h.runner.Split(h.pull.Event("pull_request"))
	h.ok(err)
	job := jobs[len(jobs)-1]
	out, code := h.pdca("check", "--rerun", "--json")
	var action, check output.Result
	if err := json.Unmarshal([]byte(job.Outputs["json"]), &action); err != nil || job.Exit != 0 {
		h.Fatalf("the Action exited %d: %s", job.Exit, job.Log)
	}
	h.ok(specs.Validate("output", []byte(job.Outputs["json"])))
	h.ok(json.Unmarshal([]byte(out), &check))
	verdict := func(r output.Result) []any {
		l := r.Loops[0]
		var gates []string
		for _, g := range l.Gates {
			gates = append(gates, fmt.Sprint(g.ID, g.Result))
		}
		return []any{r.Outcome, l.ID, l.State, l.Node, l.Status, l.Reason, l.Change, l.Findings, gates}
	}
	if diff := cmp.Diff(verdict(check), verdict(action)); diff != "" {
		h.Fatalf("check --rerun (-) and the Action (+) differ:\n%s", diff)
	}
	if status := h.pull.Verdict(); (status.State == forge.Success) != (code == 0) {
		h.Fatalf("check --rerun exited %d, and the status is %+v", code, status)
	}
	h.last = check.Loops[0]
	h.states[h.last.State]++
}

// A history takes seconds, so few are generated unless -rapid.checks asks for more.
func TestCheckRerunAndTheActionAgree(t *testing.T) {
	for name, value := range map[string]string{"rapid.checks": "2", "rapid.seed": "7", "rapid.nofailfile": "true"} {
		if flag.Lookup(name).Value.String() == flag.Lookup(name).DefValue {
			if err := flag.Set(name, value); err != nil {
				t.Fatal(err)
			}
		}
	}
	states := map[record.State]int{}
	rapid.Check(t, func(t *rapid.T) {
		h := &history{
			world:   newWorld(scratch{t}, parityConfig, "acme/gh-pdca@v1"),
			t:       t,
			states:  states,
			bundled: rapid.Bool().Draw(t, "bundled"),
		}
		h.git("switch", "-q", "-c", "work")
		if h.bundled {
			h.pdca("start", "fix", "--defect", "d", "--success", "s", "--scope", "p")
		}
		h.edit()
		h.git("push", "-q", "origin", "work")
		h.repo.Grant("author", githubtest.Write)
		h.pull = h.repo.OpenPull("author", forge.NewPull{Title: "Fix", Head: "work", Base: "main", Body: description})
		for h.compare(); h.serial < 7; h.compare() {
			h.do(h.anyStep())
		}
		h.do("let through")
		h.compare()
	})
	t.Logf("compared in the states %v", states)
	if !t.Failed() && (states[record.Complete] == 0 || len(states) < 2) {
		t.Errorf("the histories reached only %v", states)
	}
}
