package driver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gates"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
	"github.com/git-pdca/gh-pdca/internal/workspace"
)

// verify runs a work item's gates on all its PR loops together, merged or not.
// Each other repository runs its own gates in the same way, and ours are told
// where those trees are.
func (l *Loop) verify(ctx context.Context, v *View, ids []record.GateID, opts RunOptions) (rows []gates.Row, err error) {
	s := v.Snapshot
	say := func(id record.GateID, result record.Result, evidence string) {
		rows = append(rows, gates.Row{GateResult: record.GateResult{ID: id, Result: result, Evidence: evidence}})
	}
	var unseen []string
	for _, repo := range otherRepos(s.Item) {
		other, err2 := l.verifyOther(ctx, s.Item, repo, opts)
		defer func() { err = errors.Join(err, other.release()) }()
		if err2 != nil {
			return nil, fmt.Errorf("verify %s: %w", repo, err2)
		}
		if say(repoGate(repo), other.result, other.evidence); other.tree == nil {
			unseen = append(unseen, repo)
			continue
		}
		opts.shared = append(opts.shared, checkoutVariable(repo)+"="+other.tree.Top)
	}
	ours := slices.DeleteFunc(slices.Clone(s.Gates), func(g verdict.Gate) bool {
		return g.ID == verdict.GateTogether || slices.ContainsFunc(rows, func(r gates.Row) bool { return r.ID == g.ID })
	})
	together, clash, err := l.combine(ctx, s.Item, "")
	switch {
	case err != nil:
		return nil, err
	case clash != "":
		say(verdict.GateTogether, record.Fail, clash)
		for _, g := range ours {
			say(g.ID, record.Blocked, "not run: the PR loops do not merge")
		}
	case len(ours) == 0:
		say(verdict.GateTogether, record.Unverifiable, record.FileConfig+" defines no gate to run on the PR loops")
	default:
		evidence := verdict.Count(len(loopsIn(s.Item, "")), "PR loop") + " in one tree"
		if len(unseen) > 0 {
			evidence += ", without " + verdict.List(unseen)
		}
		say(verdict.GateTogether, record.Pass, evidence)
		ran, err := together.runWhole(ctx, s, ours, ids, opts)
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

// loopsIn lists the loops whose changes are part of the item in a repository, "" being its own.
func loopsIn(item *verdict.Item, repo string) []record.InnerLoop {
	return slices.DeleteFunc(slices.Clone(item.Loops), func(l record.InnerLoop) bool { return l.Dropped() || l.ID.OtherRepo() != repo })
}

// combine returns a detached handle on the branch with the target and a
// repository's loops merged in, or else says which of them clashes.
func (l *Loop) combine(ctx context.Context, item *verdict.Item, repo string) (_ *Loop, clash string, err error) {
	together := &Loop{Project: l.Project, ID: l.ID, Branch: l.Branch, Onto: l.Target, Target: l.Target, MergeBase: l.MergeBase, detached: true}
	together.item.combined = true
	for _, inner := range append([]record.InnerLoop{{ID: record.LoopID(l.Target.Name), Head: l.Target.Tip.ID}}, loopsIn(item, repo)...) {
		// On the target itself, our own commits have left its tip behind.
		if inner.Head == "" || inner.Head == l.Target.Tip.ID && l.Branch.Ref == l.Target.Ref {
			continue
		}
		head, err := l.fetched(ctx, inner.Head)
		if errors.Is(err, gitstate.ErrNotFound) {
			return nil, "", fault.Heldf("commit %s of %s is not in %s or its origin; push the loop's branch, and run git pdca sync there", inner.Head.Short(), inner.ID, l.Repo.Top)
		} else if err != nil {
			return nil, "", err
		}
		merged, conflicts, err := l.Repo.Combine(ctx, together.Branch.Tip, head)
		// A loop may carry older copies of the item's own files, which no gate judges.
		conflicts = slices.DeleteFunc(conflicts, func(file string) bool { return l.ID != "" && l.IsRecord(file) })
		if err != nil || len(conflicts) > 0 {
			return nil, fmt.Sprintf("%s conflicts with the rest in %s", inner.ID, verdict.List(conflicts)), err
		}
		if merged.Tree != l.Branch.Tip.Tree {
			together.Branch.Ref = ""
		}
		together.Branch.Tip = merged
	}
	return together, "", nil
}

// runWhole runs those of all that ids select on the handle's tree. An item's rows settle the rest.
func (l *Loop) runWhole(ctx context.Context, item *verdict.Snapshot, all []verdict.Gate, ids []record.GateID, opts RunOptions) ([]gates.Row, error) {
	v := l.newView()
	s := v.Snapshot
	s.Bundle.Gates = &record.Gates{}
	for _, g := range all {
		g.Needs = slices.DeleteFunc(slices.Clone(g.Needs), func(id record.GateID) bool { return id == verdict.GateTogether })
		s.Gates = append(s.Gates, g)
	}
	var err error
	if s.Tree, err = l.Repo.TreeDigest(l.Branch.Tip.Tree, l.scope()); err != nil {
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
	return l.RunGates(ctx, v, ids, opts)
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

// verifyOther never touches the user's files or branches in that checkout. The caller releases the result.
func (l *Loop) verifyOther(ctx context.Context, item *verdict.Item, repo string, opts RunOptions) (o *otherRepo, err error) {
	o = &otherRepo{result: record.Unverifiable, evidence: fmt.Sprintf("no checkout of %s is named under [items.checkouts]", repo)}
	named := l.checkoutOf(repo)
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
	p, err := Open(o.repo, Options{Program: l.program, Progress: l.progress, Connector: l.connector})
	if err != nil {
		return o, err
	}
	tip := gitstate.Branch{Name: p.Default.Name, Tip: p.Default.Tip}
	together, clash, err := (&Loop{Project: p, Branch: tip, Target: tip, MergeBase: tip.Tip}).combine(ctx, item, repo)
	if err != nil || clash != "" {
		o.result, o.evidence = record.Fail, clash
		return o, err
	}
	var theirs []verdict.Gate
	for _, g := range wholeTreeGates(p.Config.Gates.Checks) {
		theirs = append(theirs, verdict.Gate{Gate: g, Digest: g.Definition()})
	}
	opts.shared = nil
	rows, err := together.runWhole(ctx, nil, theirs, nil, opts)
	if err != nil {
		return o, err
	}
	o.result, o.evidence = sumUp(rows)
	o.tree, err = p.Worktree(ctx, gatePool, together.Branch.Tip.ID)
	return o, err
}

// sumUp gives the worst result among a repository's rows.
func sumUp(rows []gates.Row) (record.Result, string) {
	if len(rows) == 0 {
		return record.Unverifiable, "it defines no gate"
	}
	for _, result := range []record.Result{record.NoVerdict, record.Fail, record.Blocked, record.Unverifiable} {
		for _, row := range rows {
			if row.Result == result && (row.Gating || result == record.NoVerdict) {
				if result == record.Blocked {
					result = record.Fail
				}
				return result, fmt.Sprintf("gate %s: %s", row.ID, row.Evidence)
			}
		}
	}
	return record.Pass, verdict.Count(len(rows), "gate") + " run, none red"
}

// itemChange returns the item's code in this repository as one change, for reviewers.
func (v *View) itemChange(ctx context.Context) (base record.ObjectID, change record.Change, err error) {
	l := v.Loop
	if !verdict.GraphOf(v.Snapshot.Graph).Before(verdict.NodeImplementation, v.Node) {
		return l.Branch.Tip.Tree, nil, nil
	}
	together, clash, err := l.combine(ctx, v.Snapshot.Item, "")
	if err != nil || clash != "" {
		return "", nil, errors.Join(err, fault.Heldf("there is no one tree to review: %s", clash))
	}
	var files record.Change
	for _, inner := range loopsIn(v.Snapshot.Item, "") {
		attempt, err := together.attemptOf(inner.ID)
		if err != nil {
			return "", nil, err
		}
		files = append(files, attempt...)
	}
	// Each file goes back to the version that no loop of the item wrote.
	written := map[record.FileChange]bool{}
	for _, f := range files {
		written[record.FileChange{Path: f.Path, New: f.New}] = true
	}
	var undo gitstate.Edit
	for _, f := range files {
		if !written[record.FileChange{Path: f.Path, New: f.Old}] && !strings.HasPrefix(f.Path, l.Root()+"/") {
			undo.Set(f.Path, gitstate.Entry{Mode: f.OldMode, ID: f.Old})
		}
	}
	if base, err = l.Repo.WriteTree(ctx, together.Branch.Tip.Tree, &undo); err != nil {
		return "", nil, err
	}
	change, err = l.Repo.Diff(base, together.Branch.Tip.Tree)
	return base, change, err
}

// attemptOf returns the files that an inner loop's last report or its bundle says it changed.
func (l *Loop) attemptOf(id record.LoopID) (record.Change, error) {
	tree, file := l.Branch.Tip.Tree, id.Dir(l.Root())+"/"+record.FileAttempt
	if report, err := l.standing(id); err != nil {
		return nil, err
	} else if report != nil && (report.Merge != nil || report.Accepted) {
		tree, file = report.Tree, record.FileAttempt
	}
	var attempt record.Attempt
	data, err := l.Repo.ReadFile(tree, file, record.MaxSize)
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil, nil // It was merged before any attempt was recorded; its code is in the tree all the same.
	} else if err == nil {
		err = record.Decode(data, &attempt)
	}
	return attempt.Files, err
}
