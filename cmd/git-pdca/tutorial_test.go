package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/testenv"
)

// A session is the console blocks of a page, as one person types them into one shell.
type session struct {
	page  string
	turns []turn
}

// A turn is a command, and the part of the page that shows its output.
type turn struct {
	command  string
	from, to int
}

func readSession(page string) session {
	s := session{page: page}
	block := regexp.MustCompile("(?sm)^```console\n(.*?)^```$")
	// A command goes on after a backslash, and through a here-document.
	command := regexp.MustCompile(`(?m)^\$ (.*<<'EOF'\n(?s:.*?)^EOF|(?:.*\\\n)*.*)\n`)
	for _, b := range block.FindAllStringSubmatchIndex(page, -1) {
		start, end := b[2], b[3]
		for i, c := range command.FindAllStringSubmatchIndex(page[start:end], -1) {
			if i > 0 {
				s.turns[len(s.turns)-1].to = start + c[0]
			}
			s.turns = append(s.turns, turn{command: page[start+c[2] : start+c[3]], from: start + c[1], to: end})
		}
	}
	return s
}

// play runs the commands in a new home directory, and returns what each printed.
func (s session) play(t *testing.T) []string {
	t.Helper()
	const divider = "-- end of output --\n"
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err = errors.Join(err, testenv.MakeHome(home)); err != nil {
		t.Fatal(err)
	}
	// The page says who commits, and may ask for the last command's exit code.
	var script strings.Builder
	script.WriteString("unset GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL\n")
	for _, turn := range s.turns {
		script.WriteString(turn.command + "\ncode=$?; printf %s '" + divider + "'; (exit $code)\n")
	}
	cmd := exec.Command("sh", "-c", script.String())
	cmd.Dir = home
	cmd.Env = append(testenv.Vars(home, pathWithMake(t)...), "GORACE="+os.Getenv("GORACE"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	return strings.Split(strings.ReplaceAll(string(out), home, "/home/dev"), divider)
}

// pathWithMake is the scratch PATH with make, for which init proposes a gate that needs no other toolchain.
func pathWithMake(t *testing.T) []string {
	t.Helper()
	program, err := exec.LookPath("make")
	if err != nil {
		t.Skip("make is not installed")
	}
	dir := t.TempDir()
	if err := os.Symlink(program, filepath.Join(dir, "make")); err != nil {
		t.Fatal(err)
	}
	return append(scratchPath(t), dir)
}

// steady masks what differs between runs and machines: fingerprints, hashes, times, and make's own complaint.
func steady(output string) string {
	varying := regexp.MustCompile(
		`SHA256:\S+|\b[0-9a-f]{7,}\b|\d{4}-\d\d-\d\d([T ][\d:]+Z?)?|\b[\d.]+ ?m?s\b|make: \*\*\* .*`)
	return varying.ReplaceAllString(output, "…")
}

func TestTheTutorialShowsRealOutput(t *testing.T) {
	t.Parallel()
	const file = "../../docs/tutorial.md"
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	s := readSession(string(page))
	outputs := s.play(t)
	if len(s.turns) == 0 || len(outputs) != len(s.turns)+1 {
		t.Fatalf("%d commands gave %d outputs", len(s.turns), len(outputs)-1)
	}
	// Without this, -update would write down a story that has gone wrong.
	if last := outputs[len(s.turns)-1]; strings.Count(last, "\taccepted\t") != 3 {
		t.Errorf("the tutorial does not end with an audit of three accepted changes:\n%s", last)
	}

	// If anything differs, all is rewritten, so that a hash is the same wherever the page shows it.
	var fresh strings.Builder
	copied, stale := 0, false
	for i, turn := range s.turns {
		fresh.WriteString(s.page[copied:turn.from] + outputs[i])
		copied = turn.to
		shown := s.page[turn.from:turn.to]
		if steady(shown) == steady(outputs[i]) {
			continue
		}
		stale = true
		if !*update {
			t.Errorf("$ %s\nprints:\n%s\nThe page, which -update rewrites, has:\n%s", turn.command, outputs[i], shown)
		}
	}
	if stale && *update {
		if err := os.WriteFile(file, []byte(fresh.String()+s.page[copied:]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}
