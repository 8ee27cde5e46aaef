package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/cli/go-gh/v2/pkg/jq"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/git-pdca/gh-pdca/internal/sign"
	"github.com/git-pdca/gh-pdca/specs"
)

func init() {
	for name, run := range map[string]func(*testscript.TestScript, []string){
		"repo": scriptRepo, "keygen": scriptKeygen, "start": scriptStart, "accepted": scriptAccepted, "git": scriptGit,
		"write": scriptWrite, "commit": scriptCommit, "pdca": scriptPDCA, "state": scriptState, "json": scriptJSON, "capture": scriptCapture,
	} {
		scriptCommands[name] = func(ts *testscript.TestScript, neg bool, args []string) {
			if neg {
				ts.Fatalf("%s cannot be negated", name)
			}
			run(ts, args)
		}
	}
}

// repo commits the script's repo/ directory on main, sets it up with the key
// $WORK/key, and enters it.
func scriptRepo(ts *testscript.TestScript, _ []string) {
	ts.Check(os.MkdirAll(ts.MkAbs("repo"), 0o777))
	scriptKeygen(ts, []string{"key"})
	key := ts.MkAbs("key")
	ts.Check(ts.Chdir("repo"))
	scriptGit(ts, []string{"init", "-q", "-b", "main"})
	scriptGit(ts, []string{"add", "-A"})
	scriptGit(ts, []string{"commit", "-q", "--allow-empty", "-m", "first"})
	scriptPDCA(ts, []string{"0", "init", "--yes", "--key", key})
}

// keygen FILE makes an SSH key with no passphrase.
func scriptKeygen(ts *testscript.TestScript, args []string) {
	_, err := sign.Generate(ts.MkAbs(args[0]), "", "")
	ts.Check(err)
}

// start [ID [FLAG...]] begins a loop, fix by default, with a complete brief.
func scriptStart(ts *testscript.TestScript, args []string) {
	if len(args) == 0 {
		args = []string{"fix"}
	}
	scriptPDCA(
		ts,
		slices.Concat([]string{"0", "start"}, args,
			[]string{"--defect", "It is broken", "--success", "It works", "--scope", "This only"}),
	)
}

// accepted [ID] takes a new loop that adds the file ID.txt as far as COMPLETE.
func scriptAccepted(ts *testscript.TestScript, args []string) {
	scriptStart(ts, args)
	scriptCommit(ts, []string{append(args, "fix")[0] + ".txt", "fixed"})
	scriptPDCA(ts, []string{"8", "next"})
	scriptPDCA(ts, []string{"0", "signoff", "--accept"})
}

// git ARG... runs git, which must succeed.
func scriptGit(ts *testscript.TestScript, args []string) { ts.Check(ts.Exec("git", args...)) }

// write FILE LINE... writes a file.
func scriptWrite(ts *testscript.TestScript, args []string) {
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(args[0])), 0o777))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Join(args[1:], "\n")+"\n"), 0o666))
}

// commit [FILE LINE...] writes a file and commits it. Alone, it commits everything.
func scriptCommit(ts *testscript.TestScript, args []string) {
	path := "."
	if len(args) > 0 {
		scriptWrite(ts, args)
		path = args[0]
	}
	scriptGit(ts, []string{"add", "-A", "--", path})
	scriptGit(ts, []string{"commit", "-q", "-m", "edit " + path})
}

// pdca CODE ARG... runs git pdca, which must exit with CODE. What --json
// prints must fit the schema.
func scriptPDCA(ts *testscript.TestScript, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	if err := ts.Exec("git-pdca", args[1:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
	if slices.Contains(args, "--json") {
		ts.Check(specs.Validate("output", []byte(ts.ReadFile("stdout"))))
	}
}

// state STATE [NODE] asserts where this branch's loop stands, and leaves the JSON in stdout.
func scriptState(ts *testscript.TestScript, args []string) {
	scriptPDCA(ts, []string{"0", "status", "--json"})
	scriptJSON(ts, []string{".loops[0].state", args[0]})
	if len(args) > 1 {
		scriptJSON(ts, []string{".loops[0].node", args[1]})
	}
}

func query(ts *testscript.TestScript, expr string) string {
	var out bytes.Buffer
	ts.Check(jq.Evaluate(strings.NewReader(ts.ReadFile("stdout")), &out, expr))
	return strings.TrimSpace(out.String())
}

// json EXPR WANT asserts the value of a jq expression on stdout.
func scriptJSON(ts *testscript.TestScript, args []string) {
	if got := query(ts, args[0]); got != args[1] {
		ts.Check(fmt.Errorf("%s is %s, want %s", args[0], got, args[1]))
	}
}

// capture VAR [EXPR] sets a variable to stdout, or to a jq expression on it.
func scriptCapture(ts *testscript.TestScript, args []string) {
	value := strings.TrimSpace(ts.ReadFile("stdout"))
	if len(args) > 1 {
		value = query(ts, args[1])
	}
	ts.Setenv(args[0], value)
}
