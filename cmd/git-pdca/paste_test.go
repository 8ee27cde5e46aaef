//go:build unix

package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// A journey is a person who, after the set-up, types nothing but what the output tells them to.
type journey struct {
	// policy is pdca.toml after the gate, and setup a script that ends with the command to begin from.
	name, policy, setup string
	// loop is the one to watch. By default it is fix.
	loop   string
	pastes []paste
	// end is where the loop is left.
	end string
}

// A paste is one Next line.
type paste struct {
	// told is what the output must say, and first is the person doing it.
	told, first string
	// at is where the loop stands then, and next is the line as a regular expression.
	at, next string
	// dialogue alternates between a prompt and its answer.
	dialogue []string
	// prepares marks a line that leaves the loop where it is. The line that follows it must differ.
	prepares bool
	// says is what the line must print, where that is the proof that it worked.
	says string
	// look is run afterwards, for a line that is git's and so prints no Next line itself.
	look string
}

// TestEveryNextLineMovesTheLoopOn pastes each line into a shell on a terminal, as a user of gh.
func TestEveryNextLineMovesTheLoopOn(t *testing.T) {
	t.Parallel()
	base := newSandbox(t, pasteGate)
	writeGH(base)
	var reached sync.Map
	t.Run("journeys", func(t *testing.T) {
		for _, j := range journeys() {
			t.Run(j.name, func(t *testing.T) {
				t.Parallel()
				j.walk(base.fork(t), func(place string) { reached.Store(place, true) })
				reached.Store(j.name, true)
			})
		}
	})
	for _, j := range journeys() {
		if _, walked := reached.Load(j.name); !walked {
			return // It failed, or -run left it out.
		}
	}
	// A ticket that was settled on a forge ends a loop, so nothing comes next; the github scripts reach it.
	reached.Store(string(record.Resolved), true)
	var places []string
	for _, state := range record.States {
		places = append(places, string(state))
	}
	for _, graph := range []record.GraphName{record.PRLoop, record.WorkItemLoop} {
		for _, node := range verdict.GraphOf(graph).NodeIDs() {
			places = append(places, string(graph)+" "+string(node))
		}
	}
	for _, place := range places {
		if _, ok := reached.Load(place); !ok {
			t.Errorf("no journey reaches %s; add one to journeys", place)
		}
	}
}

// writeGH puts a gh on the PATH that runs us as gh runs an extension.
func writeGH(s *sandbox) {
	dir := s.t.TempDir()
	const script = "#!/bin/sh\n[ \"$1\" = pdca ] && shift && GH_EXTENSION=1 exec git-pdca \"$@\"\n"
	if err := os.WriteFile(filepath.Join(dir, "gh"), []byte(script), 0o777); err != nil {
		s.t.Fatal(err)
	}
	s.path = append([]string{dir}, s.path...)
}

func (j journey) walk(s *sandbox, reach func(place string)) {
	reviewer, err := roles.Load(record.Reviewer, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	s.env = []string{"TERM=dumb", "REVIEW=" + string(reviewer.Stub)}
	if j.policy != "" {
		s.env = append(s.env, "POLICY="+j.policy)
		s.sh(`printf '%s\n' "$POLICY" >>pdca.toml && git commit -qam policy`)
	}
	// standing says where the loop stands and why. The state and the node must be want, if that is given.
	standing := func(want string) string {
		const query = `.loops[0] // {} | "\(.graph)|\(.state)|\(.node)|\(.id) \(.landed) \(.reason)"`
		_, out := s.try("git pdca status " + cmp.Or(j.loop, "fix") + " --jq '" + query + "' 2>/dev/null")
		parts := strings.SplitN(out, "|", 4)
		s.require(len(parts) == 4, "status said: "+out)
		place := strings.ReplaceAll(parts[1]+" "+parts[2], "null null", "nowhere")
		s.require(want == "" || place == want, "want "+want+", got "+out)
		reach(parts[1])
		reach(parts[0] + " " + parts[2])
		return out
	}
	shown := s.typeIn(pasteHelpers + j.setup)
	for _, p := range j.pastes {
		line := nextLine(shown)
		s.require(regexp.MustCompile("^"+p.next+"$").MatchString(line), "want Next: "+p.next+", in:\n"+shown)
		s.require(strings.Contains(shown, p.told), "it does not say "+p.told+", in:\n"+shown)
		s.require(!strings.Contains(shown, "git pdca"), "it says git pdca under gh:\n"+shown)
		if p.first != "" {
			s.sh(pasteHelpers + p.first)
		}
		before := standing(p.at)
		shown = s.typeIn(line, p.dialogue...)
		if p.look != "" {
			shown += s.typeIn(pasteHelpers + p.look)
		}
		s.require(strings.Contains(shown, p.says), "it does not say "+p.says+", in:\n"+shown)
		leadsOn := p.prepares && nextLine(shown) != "" && nextLine(shown) != line
		moved := standing("") != before || leadsOn || p.says != ""
		s.require(moved, "the loop stays at "+before+":\n"+shown)
	}
	standing(j.end)
}

// nextLine returns the last command that the output suggests, or "".
func nextLine(output string) (command string) {
	for line := range strings.Lines(output) {
		if rest, ok := strings.CutPrefix(line, "Next: "); ok {
			command = strings.TrimSpace(rest)
		}
	}
	return command
}

// typeIn runs a script on a terminal, answers its prompts, and returns all that it showed.
func (s *sandbox) typeIn(script string, dialogue ...string) string {
	s.t.Helper()
	cmd := s.command(script)
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	if err != nil {
		s.t.Fatal(err)
	}
	defer tty.Close()
	giveUp := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	defer giveUp.Stop()
	var shown []byte
	answered, buf := 0, make([]byte, 4096)
	for err == nil {
		var n int
		n, err = tty.Read(buf)
		shown = append(shown, buf[:n]...)
		if len(dialogue) > 0 && strings.Contains(string(shown[answered:]), dialogue[0]) {
			_, err = tty.WriteString(dialogue[1] + "\r")
			answered, dialogue = len(shown), dialogue[2:]
		}
	}
	_ = cmd.Wait() // Where the loop stands is the test, not the exit code.
	text := strings.ReplaceAll(ansi.Strip(string(shown)), "\r\n", "\n")
	s.require(len(dialogue) == 0, "it never asked "+strings.Join(dialogue, ", ")+":\n"+text)
	return text
}
