//go:build unix

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["terminal"] = scriptTerminal }

// terminal CODE ARG... [-- PROMPT ANSWER]... runs git pdca on a terminal. It
// waits for each prompt, then types the answer and Enter; "down" is the arrow
// key. All that was shown, escapes included, is left in stdout.
func scriptTerminal(ts *testscript.TestScript, _ bool, args []string) {
	words, dialogue, _ := strings.Cut(strings.Join(args[1:], "\x00"), "\x00--\x00")
	turns := regexp.MustCompile("([^\x00]+)\x00([^\x00]*)\x00?").FindAllStringSubmatch(dialogue, -1)
	program, err := exec.LookPath("git-pdca")
	ts.Check(err)
	cmd := exec.Command(program, strings.Split(words, "\x00")...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), []string{"TERM=xterm"}
	for name := range strings.FieldsSeq("HOME PATH WORK NO_COLOR GORACE GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL") {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 120})
	ts.Check(err)
	defer tty.Close()
	giveUp := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Signal(os.Kill) })
	defer giveUp.Stop()

	var shown []byte
	answered, buf := 0, make([]byte, 4096)
	for err == nil {
		var n int
		n, err = tty.Read(buf)
		shown = append(shown, buf[:n]...)
		if len(turns) > 0 && strings.Contains(ansi.Strip(string(shown[answered:])), turns[0][1]) {
			_, err = tty.WriteString(strings.ReplaceAll(turns[0][2], "down", "\x1b[B") + "\r")
			answered, turns = len(shown), turns[1:]
		}
	}
	_, _ = ts.Stdout().Write(shown)
	if err := cmd.Wait(); len(turns) > 0 || strconv.Itoa(cmd.ProcessState.ExitCode()) != args[0] {
		ts.Fatalf("want exit code %s, got %v, with these prompts unseen: %q", args[0], err, turns)
	}
}
