package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/internal/action"
	"github.com/git-pdca/gh-pdca/internal/action/actiontest"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/forge/github/githubtest"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/render"
)

func init() {
	scriptPrograms["pdca-action"] = func() { os.Exit(action.Main()) }
	scriptCommands["ci"] = scriptCI
	scriptCommands["job"] = scriptJob
	scriptCommands["verdict"] = scriptVerdict
	scriptCommands["queue"] = scriptQueue
}

// workflows is what a script's runs have left.
type workflows struct {
	last   githubtest.Event
	groups map[int]*githubtest.Group
}

var workflowsByScript sync.Map

func workflowsOf(ts *testscript.TestScript) *workflows {
	w, _ := workflowsByScript.LoadOrStore(ts, &workflows{groups: map[int]*githubtest.Group{}})
	return w.(*workflows)
}

func scriptRunner(ts *testscript.TestScript) actiontest.Runner {
	programs, _, _ := strings.Cut(ts.Getenv("PATH"), string(os.PathListSeparator))
	runner := actiontest.Runner{
		Repo:    githubtest.ScriptRepo(ts),
		Program: filepath.Join(programs, "pdca-action"),
		Dir:     ts.Getenv("TMPDIR"),
	}
	for _, name := range []string{
		"PATH", "HOME", "WORK", "GIT_CONFIG_NOSYSTEM", "GIT_CEILING_DIRECTORIES", "GOCOVERDIR", "GORACE", "GOMAXPROCS", "GOGC",
	} {
		runner.Env = append(runner.Env, name+"="+ts.Getenv(name))
	}
	return runner
}

func scriptNumber(ts *testscript.TestScript, word string) int {
	n, err := strconv.Atoi(word)
	ts.Check(err)
	return n
}

// scriptEvent returns an event of a pull request. A workflow_run follows the
// last job, "requested" is the one that comes before a run of the gates, and
// "cancelled" the one that ends a run which never started.
func scriptEvent(ts *testscript.TestScript, name, number string) githubtest.Event {
	n := scriptNumber(ts, number)
	switch repo := githubtest.ScriptRepo(ts); name {
	case "issue_comment":
		return repo.Issue(n).CommentEvent()
	case "workflow_run":
		return workflowsOf(ts).last
	case "requested":
		gates, err := actiontest.Shipped(render.FileGatesWorkflow)
		ts.Check(err)
		requested, err := scriptRunner(ts).Request(gates, repo.Pull(n).Event("pull_request"))
		ts.Check(err)
		return requested
	case "cancelled":
		gates, err := actiontest.Shipped(render.FileGatesWorkflow)
		ts.Check(err)
		ended, err := scriptRunner(ts).File(gates, repo.Pull(n).Event("pull_request"), forge.Cancelled, "")
		ts.Check(err)
		return ended
	case "merge_group":
		return workflowsOf(ts).groups[n].Event()
	default:
		return repo.Pull(n).Event(name)
	}
}

// ci N [EVENT] runs the workflows that init writes, for a pull_request event by
// default, and prints their logs and how many jobs started. The verdict's job must succeed.
func scriptCI(ts *testscript.TestScript, _ bool, args []string) {
	jobs, err := scriptRunner(ts).Split(scriptEvent(ts, append(args, "pull_request")[1], args[0]))
	for _, job := range jobs {
		fmt.Fprint(ts.Stdout(), job.Log)
	}
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), "jobs:", len(jobs))
	if len(jobs) > 0 && jobs[len(jobs)-1].Exit != 0 {
		ts.Fatalf("the verdict's job exited %d", jobs[len(jobs)-1].Exit)
	}
}

// job CODE gates|verdict|one N EVENT [INPUT=VALUE | SCOPE:LEVEL | again | FILE.yml]...
// runs one job, which must exit with CODE. It prints the log, and on stderr the
// workflow commands that the runner obeyed, the outputs and the summary.
func scriptJob(ts *testscript.TestScript, _ bool, args []string) {
	job := actiontest.OneStep()
	if file, ok := map[string]string{"gates": render.FileGatesWorkflow, "verdict": render.FileVerdictWorkflow}[args[1]]; ok {
		var err error
		job, err = actiontest.Shipped(file)
		ts.Check(err)
	}
	for _, arg := range args[4:] {
		if name, value, ok := strings.Cut(arg, "="); ok {
			job.Inputs[name] = value
		} else if scope, level, ok := strings.Cut(arg, ":"); ok {
			job.Permissions[scope] = level
		} else if job.Again = arg == "again"; !job.Again {
			job.Workflow = arg
		}
	}
	result, err := scriptRunner(ts).Run(job, scriptEvent(ts, args[3], args[2]))
	fmt.Fprint(ts.Stdout(), result.Log)
	for _, c := range githubtest.Commands(result.Log) {
		fmt.Fprintf(ts.Stderr(), "command %s %v %s\n", c.Name, c.Properties, c.Message)
	}
	for name, value := range result.Outputs {
		fmt.Fprintf(ts.Stderr(), "output %s=%s\n", name, value)
	}
	fmt.Fprint(ts.Stderr(), result.Summary)
	if ts.Check(err); result.Exit != scriptNumber(ts, args[0]) {
		ts.Fatalf("exit code %d, want %s", result.Exit, args[0])
	}
	if args[1] != "verdict" {
		workflowsOf(ts).last = result.Next
	}
}

// verdict N STATE asserts the status on a pull request's head, prints it with
// the Action's one comment, and sets $SEAL to what that asks a command to name.
func scriptVerdict(ts *testscript.TestScript, _ bool, args []string) {
	pull := githubtest.ScriptRepo(ts).Pull(scriptNumber(ts, args[0]))
	status, comments := pull.Verdict(), pull.Comments(githubtest.Bot)
	fmt.Fprintln(ts.Stdout(), status.Description+"\n"+strings.Join(comments, "\n"))
	if string(status.State) != args[1] || len(comments) > 1 {
		ts.Fatalf("the status is %q, with %d comments", status.State, len(comments))
	}
	for _, comment := range comments {
		for word := range strings.FieldsSeq(comment) {
			if record.IsSeal(word) {
				ts.Setenv("SEAL", word)
			}
		}
	}
}

// [!] queue add N [BEHIND] puts a pull request in the merge queue, and
// [!] queue land N merges it from there. With "!", GitHub must refuse.
func scriptQueue(ts *testscript.TestScript, neg bool, args []string) {
	repo, groups, n := githubtest.ScriptRepo(ts), workflowsOf(ts).groups, scriptNumber(ts, args[1])
	var refused error
	if repo.UseQueue(); args[0] == "add" {
		groups[n], refused = repo.Pull(n).Enqueue("acme", groups[scriptNumber(ts, append(args, "0")[2])])
	} else {
		fmt.Fprintln(ts.Stdout(), repo.Status(groups[n].Branch, forge.LoopContext).Description)
		refused = groups[n].Land()
	}
	if neg != (refused != nil) {
		ts.Fatalf("GitHub's refusal is %v", refused)
	}
}
