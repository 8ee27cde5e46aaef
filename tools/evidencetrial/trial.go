package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// commit is a real change.
type commit struct {
	name             string
	tree, parentTree record.ObjectID
}

// trial is a scratch clone, which also serves the gate as its workspace.
type trial struct {
	language
	scratch, dir string
	repo         *gitstate.Repo
	// base is the tree that the gate in hand compares with.
	base record.ObjectID
}

func (t *trial) command(ctx context.Context, script string) (string, error) {
	out, err := proc.Output(ctx, proc.Cmd{Argv: proc.Shell(script), Dir: t.dir})
	return string(out), err
}

func (t *trial) checkOut(ctx context.Context, tree record.ObjectID) error {
	if _, err := t.command(ctx, "git read-tree -u --reset "+string(tree)+" && git clean -qfdx"); err != nil {
		return fmt.Errorf("check out %s: %w", tree, err)
	}
	return nil
}

// Checkout implements gates.Workspace. The gate runs nothing there.
func (t *trial) Checkout(context.Context) (string, error) { return t.dir, nil }

// Modified implements gates.Workspace.
func (t *trial) Modified(context.Context) ([]string, error) { return nil, nil }

// BaseWith implements gates.Workspace.
func (t *trial) BaseWith(ctx context.Context, files record.Change) (string, error) {
	var edit gitstate.Edit
	edit.Apply(files)
	tree, err := t.repo.WriteTree(ctx, t.base, &edit)
	if err != nil {
		return "", err
	}
	return t.dir, t.checkOut(ctx, tree)
}

// gate runs a gate on the change between two trees.
func (t *trial) gate(ctx context.Context, g config.Gate, base, head record.ObjectID) (gates.Row, error) {
	change, err := t.repo.Diff(base, head)
	if err != nil {
		return gates.Row{}, err
	}
	t.base, g.TimeoutSecs = base, 90
	rows, err := gates.Run(ctx, gates.Request{
		Jobs: []gates.Job{{Gate: g, Tree: record.Digest(head)}}, Workspace: t, Change: change, NoCache: true,
		StateDir: filepath.Join(t.scratch, "state"),
		ReadBlob: func(id record.ObjectID) ([]byte, error) { return t.repo.Blob(id, record.MaxSize) },
	})
	if err != nil {
		return gates.Row{}, err
	}
	return rows[0], nil
}

func (t *trial) baseTests(ctx context.Context, base, head record.ObjectID) (gates.Row, error) {
	g := config.NewGate("base-tests", t.test)
	g.Builtin = config.BaseTests
	return t.gate(ctx, g, base, head)
}

// passes reports whether a tree's own tests pass.
func (t *trial) passes(ctx context.Context, tree record.ObjectID) (bool, error) {
	if err := t.checkOut(ctx, tree); err != nil {
		return false, err
	}
	row, err := t.gate(ctx, config.NewGate("test", t.test), tree, tree)
	return row.Result == record.Pass, err
}

// judgeReal prints what the gate says of a real commit. If its own tests fail, the test gate would block this one.
func (t *trial) judgeReal(ctx context.Context, c commit) error {
	row, err := t.baseTests(ctx, c.parentTree, c.tree)
	if err != nil {
		return err
	}
	if row.Result == record.Pass {
		fmt.Printf("real\tquiet\t%s\t%s\n", c.name, row.Evidence)
		return nil
	}
	green, err := t.passes(ctx, c.tree)
	if err != nil {
		return err
	}
	outcome := "red-head"
	if green {
		outcome = "finding"
	}
	fmt.Printf("real\t%s\t%s\t%s\n", outcome, c.name, row.Evidence)
	return nil
}
