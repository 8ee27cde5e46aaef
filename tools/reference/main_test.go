package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-pdca/gh-pdca/internal/cli"
)

func TestThePagesAreCurrent(t *testing.T) {
	for file, want := range pages() {
		if got, err := os.ReadFile(filepath.Join("..", "..", file)); err != nil || string(got) != want {
			t.Errorf("%s is not current; run: %s", file, regenerate)
		}
	}
}

func TestNothingIsLeftOut(t *testing.T) {
	root := cli.Root()
	for _, cmd := range runnable(root) {
		if !strings.Contains(commandsPage(root), "\n## "+name(cmd)+"\n") {
			t.Errorf("%s is in no group, so it has no entry", name(cmd))
		}
	}
	for entry, want := range map[string]bool{"act": true, "handoff": true, "graph advance": true, "graph": false} {
		if got := strings.Contains(commandsPage(root), "\n## "+entry+"\n"); got != want {
			t.Errorf("%s has an entry: %t, want %t", entry, got, want)
		}
	}
	for line := range strings.Lines(configPage()) {
		if strings.HasSuffix(line, "|  |\n") {
			t.Errorf("a key has no doc tag: %s", line)
		}
	}
}
