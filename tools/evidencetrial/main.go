// Command evidencetrial measures the base-tests gate on a real history. docs/design/evidence-trial.md has the method.
//
//	go run ./tools/evidencetrial [-commits N] [-rounds N] go|node|python REPOSITORY
//
// It prints a line for each real commit and for each seeded weakening. It works in a scratch clone, and runs the
// project's code, whose test runner and dependencies must be installed.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

func main() {
	proc.RunIfHelper()
	commits := flag.Int("commits", 100, "how many real commits to judge, newest first")
	rounds := flag.Int("rounds", 6, "how many commits to seed each kind of weakening into")
	flag.Parse()
	lang, ok := languages()[flag.Arg(0)]
	if flag.NArg() != 2 || !ok {
		fmt.Fprintln(os.Stderr, "usage: evidencetrial [-commits N] [-rounds N] go|node|python REPOSITORY")
		os.Exit(2)
	}
	if err := run(context.Background(), lang, flag.Arg(1), *commits, *rounds); err != nil {
		fmt.Fprintln(os.Stderr, "evidencetrial:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, lang language, source string, commits, rounds int) error {
	scratch, err := os.MkdirTemp("", "evidencetrial")
	if err != nil {
		return fmt.Errorf("make a scratch directory: %w", err)
	}
	defer os.RemoveAll(scratch)
	t := &trial{language: lang, scratch: scratch, dir: filepath.Join(scratch, "clone")}
	_, err = proc.Output(ctx, proc.Cmd{Argv: []string{"git", "clone", "--quiet", "--", source, t.dir}})
	if err != nil {
		return fmt.Errorf("clone %s: %w", source, err)
	}
	t.repo, err = gitstate.OpenDir(ctx, t.dir)
	if err != nil {
		return err
	}
	defer t.repo.Close()
	out, err := t.command(ctx, "git log --no-merges --min-parents=1 --format='%h %T %P'")
	if err != nil {
		return fmt.Errorf("list the commits: %w", err)
	}
	var history []commit
	for line := range strings.Lines(out) {
		words := strings.Fields(line)
		parent, err := t.repo.Commit(record.ObjectID(words[2]))
		if err != nil {
			return err
		}
		history = append(history, commit{name: words[0], tree: record.ObjectID(words[1]), parentTree: parent.Tree})
	}
	for _, c := range history[:min(commits, len(history))] {
		if err := t.judgeReal(ctx, c); err != nil {
			return fmt.Errorf("commit %s: %w", c.name, err)
		}
	}
	for _, c := range history[:min(rounds, len(history))] {
		if err := t.seed(ctx, c); err != nil {
			return fmt.Errorf("seed commit %s: %w", c.name, err)
		}
	}
	return nil
}
