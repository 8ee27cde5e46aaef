//go:build unix

package main

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["terminal"] = scriptTerminal }

// terminal CODE ARG... [-- PROMPT ANSWER]... runs git pdca on a terminal. It
// waits for each prompt, then types the answer and Enter; "down" is the arrow
// key. An answer in angle brackets is typed with no Enter, and one that begins
// with "$ " is run by a shell instead. All that was shown, escapes included, is
// left in stdout. TERMINAL_TYPE sets TERM.
func scriptTerminal(ts *testscript.TestScript, _ bool, args []string) {
	words, dialogue, _ := strings.Cut(strings.Join(args[1:], "\x00"), "\x00--\x00")
	turns := regexp.MustCompile("([^\x00]+)\x00([^\x00]*)\x00?").FindAllStringSubmatch(dialogue, -1)
	program, err := exec.LookPath("git-pdca")
	ts.Check(err)
	cmd := exec.Command(program, strings.Split(words, "\x00")...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), []string{"TERM=" + cmp.Or(ts.Getenv("TERMINAL_TYPE"), "xterm")}
	for name := range strings.FieldsSeq("HOME PATH WORK NO_COLOR GORACE GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL") {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 120})
	ts.Check(err)
	defer tty.Close()
	giveUp := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Signal(os.Kill) })
	defer giveUp.Stop()

	// A program that fills the screen redraws only what changes, so its prompts are looked for on an emulated one.
	screen := vt.NewEmulator(120, 50)
	replies, _ := screen.InputPipe().(io.Closer)
	ts.Check(replies.Close())
	var shown []byte
	answered, buf := 0, make([]byte, 4096)
	prompted := func(prompt string) bool {
		if screen.IsAltScreen() {
			return strings.Contains(screen.String(), prompt)
		}
		return strings.Contains(ansi.Strip(string(shown[answered:])), prompt)
	}
	for err == nil {
		var n int
		n, err = tty.Read(buf)
		shown = append(shown, buf[:n]...)
		_, _ = screen.Write(buf[:n])
		for err == nil && len(turns) > 0 && prompted(turns[0][1]) {
			answer := turns[0][2]
			turns = turns[1:]
			if script, ok := strings.CutPrefix(answer, "$ "); ok {
				ts.Check(ts.Exec("sh", "-c", script))
				continue
			}
			_, err = tty.WriteString(keysOf(answer))
			answered = len(shown)
			break
		}
	}
	_, _ = ts.Stdout().Write(shown)
	if err := cmd.Wait(); len(turns) > 0 || strconv.Itoa(cmd.ProcessState.ExitCode()) != args[0] {
		ts.Fatalf("want exit code %s, got %v, with these prompts unseen: %q\n%s", args[0], err, turns, screen)
	}
}

func keysOf(answer string) string {
	if keys, ok := strings.CutPrefix(answer, "<"); ok {
		return strings.ReplaceAll(strings.TrimSuffix(keys, ">"), "^C", "\x03")
	}
	return strings.ReplaceAll(answer, "down", "\x1b[B") + "\r"
}
