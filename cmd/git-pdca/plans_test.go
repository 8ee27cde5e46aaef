package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"

	"github.com/git-pdca/gh-pdca/specs"
)

func init() {
	scriptPrograms["task-builder"] = func() {
		if err := buildTask(os.Getenv("WORK")); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	scriptCommands["start-after"], scriptCommands["lines-fit"] = scriptStartAfter, scriptLinesFit
	scriptCommands["last-step"] = scriptLastStep
	scriptCommands["plan"], scriptCommands["tasks"], scriptCommands["builds"] = scriptPlan, scriptTasks, scriptBuilds
}

// buildTask is a builder for many loops at once: argv = ["task-builder"]. It adds
// the brief's slug, and any argument, to $WORK/builds. Then it runs
// $WORK/SLUG.sh if there is one, and otherwise adds a line to SLUG.txt.
func buildTask(work string) error {
	prompt, err := io.ReadAll(os.Stdin)
	slug := string(regexp.MustCompile(`Slug:\*\* (\S+)`).FindSubmatch(prompt)[1])
	build := exec.Command(
		"sh",
		"-ec",
		`echo $0 $1 >> "$WORK/builds"; if [ -f "$WORK/$0.sh" ]; then . "$WORK/$0.sh"; else echo $0 >> $0.txt; fi`,
		slug,
		strings.Join(os.Args[1:], " "),
	)
	build.Stderr = os.Stderr
	return cmp.Or(err, os.WriteFile(filepath.Join(work, slug+".prompt"), prompt, 0o666), build.Run(),
		os.WriteFile(os.Getenv("PDCA_OUTPUT"), []byte(`{"notes":"Built.","missing_dependencies":[]}`), 0o666))
}

// start-after ID OTHER begins a loop whose brief depends on another.
func scriptStartAfter(ts *testscript.TestScript, _ bool, args []string) {
	brief := filepath.Join(ts.Getenv("WORK"), args[0]+".md")
	scriptWrite(ts, []string{brief, "- **Depends on:** " + args[1]})
	scriptStart(ts, []string{args[0], "--brief", brief})
}

// lines-fit SCHEMA FILE asserts that each line of a file fits a schema.
func scriptLinesFit(ts *testscript.TestScript, _ bool, args []string) {
	for line := range strings.Lines(ts.ReadFile(args[1])) {
		ts.Check(specs.Validate(args[0], []byte(line)))
	}
}

// last-step FILE NAME runs the last step of a workflow's job, as a runner's shell would.
func scriptLastStep(ts *testscript.TestScript, _ bool, args []string) {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	ts.Check(yaml.Unmarshal([]byte(ts.ReadFile(args[0])), &workflow))
	steps := workflow.Jobs[args[1]].Steps
	ts.Check(ts.Exec("bash", "-e", "-c", steps[len(steps)-1].Run))
}

// plan SLUG WAVE... writes a plan. Each WAVE lists its tasks, as in "a,b".
func scriptPlan(ts *testscript.TestScript, _ bool, args []string) {
	lines := []string{
		"docs/plans/" + args[0] + ".jsonl",
		fmt.Sprintf(`{"type":"meta","slug":%q,"base_branch":"main","gate0_mode":"strict","preset":"default"}`, args[0]),
	}
	for i, wave := range args[1:] {
		for id := range strings.SplitSeq(wave, ",") {
			lines = append(
				lines,
				fmt.Sprintf(
					`{"type":"task","id":%q,"wave":%d,"seat":"coder","tier":"medium","desc":"Do %[1]s.","requires_decision":null}`,
					id,
					i+1,
				),
			)
		}
	}
	scriptWrite(ts, lines)
}

// tasks ID:STATUS... asserts the tasks of the JSON in stdout.
func scriptTasks(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(specs.Validate("run", []byte(ts.ReadFile("stdout"))))
	scriptJSON(ts, []string{`[.tasks[] | .id + ":" + .status] | join(" ")`, strings.Join(args, " ")})
}

// builds SLUG... asserts what task-builder has built since the last time, in any order.
func scriptBuilds(ts *testscript.TestScript, _ bool, args []string) {
	file := filepath.Join(ts.Getenv("WORK"), "builds")
	data, _ := os.ReadFile(file)
	got := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
	if slices.Sort(got); !slices.Equal(got, args) {
		ts.Fatalf("built %q, want %q", got, args)
	}
	ts.Check(os.RemoveAll(file))
}
