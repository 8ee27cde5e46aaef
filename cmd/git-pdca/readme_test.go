//go:build unix

package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// leapProject has the demo's bug, and no trace of git pdca.
const leapProject = `rm -rf .git .pdca pdca.toml docs a b && git init -qb main
mkdir tests
printf '%s\n' '# Succeeds if $1 is a leap year.' '[ $(($1 % 4)) = 0 ]' >leap.sh
printf '%s\n' 'sh leap.sh 2024 || exit 1' >tests/leap_test.sh
printf 'test:\n\t@sh tests/leap_test.sh\n' >Makefile
git add -A && git commit -qm first`

// leapFix passes its test, and is wrong.
const leapFix = `printf '%s\n' '# Succeeds if $1 is a leap year.' '[ $(($1 % 4)) = 0 ] && [ $1 != 1900 ]' >leap.sh
echo 'if sh leap.sh 1900; then echo "FAIL: 1900 leaps"; exit 1; fi' >>tests/leap_test.sh`

// The README's commands run on a terminal as they stand, and its picture is the screen of its signoff.
func TestTheReadmesCommandsLeadToItsPicture(t *testing.T) {
	t.Parallel()
	const file = "../../docs/signoff.svg"
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	s := newSandbox(t, "")
	s.path = pathWithMake(t)
	s.sh(leapProject)
	var picture string
	draw := func(screen *vt.Emulator) { picture = drawScreen(screen) }
	dialogues := map[string][]keystrokes{
		"git pdca init": {
			{once: "Which commands", keys: "\r"},
			{once: "Which SSH key", keys: "\r"},
			{once: "Passphrase for the new key", keys: "secret\r"},
			{once: "passphrase again", keys: "secret\r"},
		},
		"git pdca signoff": {
			{once: "A accept", keys: "/!= 1900\rcWhat about 2100?"},
			{once: "What about 2100", keys: "\r"},
			// The keys are on the last line, so the whole screen has been drawn.
			{once: `(?s)You: What about 2100.*A accept.*\? help`, keys: "A", look: draw},
			{once: "y sign it", keys: "y"},
			{once: "Passphrase", keys: "secret\r"},
		},
	}
	block := regexp.MustCompile("(?s)<!-- tested -->\n```sh\n(.*?)\n```").FindSubmatch(readme)
	for line := range strings.Lines(string(block[1])) {
		if strings.HasPrefix(line, "git commit") {
			s.sh(leapFix)
		}
		command, _, _ := strings.Cut(line, "#")
		s.onTerminal(line, dialogues[strings.TrimSpace(command)])
	}
	s.require(strings.HasPrefix(s.log[len(s.log)-1], "git pdca check"), "the README does not end at the verdict")

	if *update {
		if err := os.WriteFile(file, []byte(picture), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	shown, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if steady(string(shown)) != steady(picture) {
		t.Errorf("%s is not today's screen; -update draws it again, as:\n%s", file, picture)
	}
}

// keystrokes are typed once the screen matches a pattern, and look has seen it.
type keystrokes struct {
	once, keys string
	look       func(*vt.Emulator)
}

// onTerminal runs a script that must succeed, on a terminal of the picture's size.
func (s *sandbox) onTerminal(script string, dialogue []keystrokes) {
	s.t.Helper()
	cmd := s.command(script)
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: pictureRows, Cols: pictureColumns})
	if err != nil {
		s.t.Fatal(err)
	}
	defer tty.Close()
	giveUp := time.AfterFunc(time.Minute, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
	defer giveUp.Stop()
	screen := vt.NewEmulator(pictureColumns, pictureRows)
	if replies, ok := screen.InputPipe().(io.Closer); ok {
		_ = replies.Close() // Nobody reads the emulator's answers, and it would wait for that.
	}
	// The read fails once the script has ended.
	for buf := make([]byte, 1<<16); err == nil; {
		var n int
		n, err = tty.Read(buf)
		_, _ = screen.Write(buf[:n])
		if len(dialogue) > 0 && regexp.MustCompile(dialogue[0].once).MatchString(screen.String()) {
			if dialogue[0].look != nil {
				dialogue[0].look(screen)
			}
			_, err = tty.WriteString(dialogue[0].keys)
			dialogue = dialogue[1:]
		}
	}
	err = cmd.Wait()
	s.require(len(dialogue) == 0, fmt.Sprintf("%d prompts were not seen:\n%s", len(dialogue), screen))
	s.require(err == nil, fmt.Sprintf("%v:\n%s", err, screen))
}
