package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

// timeRow gives the median of a row's runs, and puts the repository back after each.
func (r *repo) timeRow(c row, setUp func(*repo)) time.Duration {
	if strings.Contains(c.args+c.before, "$signal") {
		expand := strings.NewReplacer("$signal", r.run("git-pdca", "act", "--jq", ".signals[0].id"))
		c.args, c.before = expand.Replace(c.args), expand.Replace(c.before)
	}
	restore := r.remember()
	return medianOf(func() time.Duration {
		defer restore()
		if setUp != nil {
			setUp(r)
		}
		r.run("sh", "-c", c.before)
		return r.median(timing{cmd: "git-pdca " + c.name + " " + c.args, exit: c.exit, runs: 1})
	})
}

func medianOf(run func() time.Duration) time.Duration {
	took := []time.Duration{run(), run(), run(), run(), run()}
	slices.Sort(took)
	return took[len(took)/2]
}

// remember returns a function that puts back the refs, the config and the checkout.
func (r *repo) remember() (restore func()) {
	refs := func() map[string]string {
		all := map[string]string{}
		for line := range strings.Lines(r.run("git", "for-each-ref", "--format=%(refname) %(objectname) %(symref)")) {
			if fields := strings.Fields(line); len(fields) == 2 {
				all[fields[0]] = fields[1]
			}
		}
		return all
	}
	was, branch, config := refs(), r.run("git", "branch", "--show-current"), must(
		os.ReadFile(filepath.Join(r.top, ".git", "config")),
	)
	return func() {
		r.write(".git/config", string(config))
		check(os.RemoveAll(filepath.Join(r.top, ".git", "hooks")))
		r.run("git", "checkout", "-q", "-f", "-B", branch, was["refs/heads/"+branch])
		r.run("git", "clean", "-q", "-f", "-d", "docs/design", "docs/plans")
		var updates strings.Builder
		now := refs()
		for ref := range now {
			if was[ref] == "" {
				fmt.Fprintln(&updates, "delete", ref)
			}
		}
		for ref, id := range was {
			if now[ref] != id {
				fmt.Fprintln(&updates, "update", ref, id)
			}
		}
		cmd := r.command([]string{"git", "update-ref", "--stdin"})
		cmd.Stdin = strings.NewReader(updates.String())
		must(proc.Output(context.Background(), cmd))
	}
}
