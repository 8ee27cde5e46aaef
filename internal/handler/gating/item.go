package gating

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

// verifyItem runs a work item's gates on all its PR loops together, merged or not.
// Each other repository runs its own gates in the same way, and ours are told
// where those trees are.
func verifyItem(
	ctx context.Context,
	l *load.Loop,
	v *load.View,
	ids []record.GateID,
	opts Options,
) (rows []gates.Row, err error) {
	s := v.Snapshot
	addRow := func(id record.GateID, result record.Result, evidence string) {
		rows = append(rows, gates.Row{GateResult: record.GateResult{ID: id, Result: result, Evidence: evidence}})
	}
	var unseen []string
	for _, repo := range load.OtherRepos(s.Item) {
		other, otherErr := verifyOther(ctx, l, s.Item, repo, opts)
		defer func() { err = errors.Join(err, other.release()) }()
		if otherErr != nil {
			return nil, fmt.Errorf("verify %s: %w", repo, otherErr)
		}
		addRow(load.RepoGate(repo), other.result, other.evidence)
		if other.tree == nil {
			unseen = append(unseen, repo)
			continue
		}
		opts.shared = append(opts.shared, checkoutVariable(repo)+"="+other.tree.Top)
	}
	ours := slices.DeleteFunc(slices.Clone(s.Gates), func(g verdict.Gate) bool {
		return g.ID == verdict.GateTogether || slices.ContainsFunc(rows, func(r gates.Row) bool { return r.ID == g.ID })
	})
	together, clash, err := l.Combine(ctx, s.Item, "")
	switch {
	case err != nil:
		return nil, err
	case clash != "":
		addRow(verdict.GateTogether, record.Fail, clash)
		for _, g := range ours {
			addRow(g.ID, record.Blocked, "not run: the PR loops do not merge")
		}
	case len(ours) == 0:
		addRow(verdict.GateTogether, record.Unverifiable, record.FileConfig+" defines no gate to run on the PR loops")
	default:
		evidence := phrase.Count(len(load.LoopsIn(s.Item, "")), "PR loop") + " in one tree"
		if len(unseen) > 0 {
			evidence += ", without " + phrase.List(unseen)
		}
		addRow(verdict.GateTogether, record.Pass, evidence)
		ran, err := runWhole(ctx, together, s, ours, ids, opts)
		if err != nil {
			return nil, err
		}
		rows = append(rows, ran...)
	}
	for i := range rows {
		g := s.Gates[slices.IndexFunc(s.Gates, func(g verdict.Gate) bool { return g.ID == rows[i].ID })]
		r := &rows[i].GateResult
		r.Tier, r.Gating, r.Cmd, r.Definition, r.Tree, r.Inputs = g.Tier, g.IsGating(), g.Cmd, g.Digest, s.Tree, ""
	}
	return rows, nil
}

// checkoutVariable gives PDCA_REPO_ACME_WEB for acme/web.
func checkoutVariable(repo string) string {
	return "PDCA_REPO_" + strings.ToUpper(strings.NewReplacer("/", "_", "-", "_", ".", "_").Replace(repo))
}

// runWhole runs gates on the whole of l's tree. With an item, it runs those that ids name, and the item's rows settle
// the rest. With none, it runs all.
func runWhole(
	ctx context.Context,
	l *load.Loop,
	item *verdict.Snapshot,
	all []verdict.Gate,
	ids []record.GateID,
	opts Options,
) ([]gates.Row, error) {
	s := &verdict.Snapshot{Bundle: &record.Bundle{Gates: &record.Gates{}}}
	for _, g := range all {
		g.Needs = slices.DeleteFunc(
			slices.Clone(g.Needs),
			func(id record.GateID) bool { return id == verdict.GateTogether },
		)
		s.Gates = append(s.Gates, g)
	}
	var err error
	if s.Tree, err = l.Repo.TreeDigest(l.Branch.Tip.Tree, l.Scope()); err != nil {
		return nil, err
	}
	for _, g := range all {
		if item == nil {
			ids = append(ids, g.ID)
		} else if row := item.Row(g); row != nil {
			here := *row
			here.Tree = s.Tree
			s.Bundle.Gates.Rows = append(s.Bundle.Gates.Rows, here)
		}
	}
	return onHead(ctx, l, s, ids, opts)
}

// otherRepo is another repository's share of a verification.
type otherRepo struct {
	result   record.Result
	evidence string
	repo     *gitstate.Repo
	// tree holds that repository's loops together. It is nil if they could not be seen.
	tree *workspace.Worktree
}

func (o *otherRepo) release() (err error) {
	if o.tree != nil {
		err = o.tree.Release()
	}
	if o.repo != nil {
		err = errors.Join(err, o.repo.Close())
	}
	return err
}

// verifyOther runs another repository's gates on the item's loops there. It never touches the user's files or
// branches in that checkout. The caller releases the result, even after an error.
func verifyOther(
	ctx context.Context,
	l *load.Loop,
	item *verdict.Item,
	repo string,
	opts Options,
) (o *otherRepo, err error) {
	o = &otherRepo{
		result:   record.Unverifiable,
		evidence: fmt.Sprintf("no checkout of %s is named under [items.checkouts]", repo),
	}
	named := load.CheckoutOf(l.Project, repo)
	if named == "" {
		return o, nil
	}
	dir := filepath.FromSlash(named)
	if !filepath.IsAbs(dir) {
		dir = l.Repo.Path(named)
	}
	if _, err := os.Stat(filepath.Join(dir, ".git")); errors.Is(err, fs.ErrNotExist) {
		o.evidence = fmt.Sprintf("there is no checkout of %s at %s", repo, named)
		return o, nil
	}
	if o.repo, err = gitstate.OpenDir(ctx, dir); err != nil {
		return o, err
	}
	p, err := load.Open(
		o.repo,
		load.Options{Program: l.Project.Program, Progress: l.Project.Progress, Connector: l.Project.Connector},
	)
	if err != nil {
		return o, err
	}
	tip := gitstate.Branch{Name: p.Default.Name, Tip: p.Default.Tip}
	together, clash, err := p.Handle(verdict.NoLoop, "", tip, tip, tip.Tip).Combine(ctx, item, repo)
	if err != nil {
		return o, err
	}
	if clash != "" {
		o.result, o.evidence = record.Fail, clash
		return o, nil
	}
	var theirs []verdict.Gate
	for _, g := range load.WholeTreeGates(p.Config.Gates.Checks) {
		theirs = append(theirs, verdict.Gate{Gate: g, Digest: g.Definition()})
	}
	opts.shared = nil
	rows, err := runWhole(ctx, together, nil, theirs, nil, opts)
	if err != nil {
		return o, err
	}
	o.result, o.evidence = verdict.SumUp(gates.Results(rows))
	o.tree, err = Worktree(ctx, p, gatePool, together.Branch.Tip.ID)
	return o, err
}
