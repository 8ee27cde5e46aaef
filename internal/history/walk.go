package history

import (
	"context"
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/ledger"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// walk is one reading of a branch's history.
type walk struct {
	Branch
	ctx context.Context
	steps
	policies map[policyFiles]*policy
	// current is the commit that the walk has got to, with its policy.
	current struct {
		commit record.ObjectID
		policy *policy
	}
	// merges are the forge's reports that the walk knows of, by the commit that each names.
	merges map[record.ObjectID]record.LoopID
	// reported lists every report of a merge, in a walk that has read them all.
	reported []ledger.Merged
	// formerNames remembers which of the targets that accepts name no longer exist.
	formerNames map[string]bool
	// tip is the newest commit of the branch, and elsewhere holds the decisions that it lacks, by root.
	tip       record.ObjectID
	elsewhere map[string]decisionFiles

	// found is the landings so far, newest first.
	found []Landing
	// enough, if set, ends the walk before a commit of the branch's own line.
	enough func(next record.ObjectID) bool
}

func newWalk(ctx context.Context, b Branch, tip record.ObjectID) *walk {
	return &walk{
		Branch: b, ctx: ctx, steps: newSteps(b.Repo), tip: tip, elsewhere: map[string]decisionFiles{},
		policies: map[policyFiles]*policy{}, formerNames: map[string]bool{},
	}
}

// scope is the part of history that a walk is in.
type scope struct {
	// commits are those to judge. Nil is all.
	commits map[record.ObjectID]bool
	// judge is the policy that the target had before any of them came, and fork
	// the one that they were begun under. Both are nil in a walk over everything.
	judge, fork *policy
	// merged says that the commits came all at once, by a merge.
	merged bool
}

func (s scope) has(id record.ObjectID) bool { return id != "" && (s.commits == nil || s.commits[id]) }

// all judges what tip has and base lacks.
func (w *walk) all(base, tip record.ObjectID) error {
	var in scope
	if base != "" {
		var err error
		if in, _, err = w.scopeOf(base, tip, in); err != nil {
			return err
		}
	}
	if err := w.readAhead(w.ctx, base, tip); err != nil {
		return err
	}
	defer w.close()
	return w.back(tip, in)
}

// scopeOf returns the part of outer that tip has and base lacks, and the commit where the two forked, or "".
func (w *walk) scopeOf(base, tip record.ObjectID, outer scope) (in scope, fork record.ObjectID, err error) {
	span, err := w.Repo.Between(w.ctx, base, tip)
	if err != nil {
		return in, "", err
	}
	in.commits = map[record.ObjectID]bool{}
	for _, id := range span.Commits {
		in.commits[id] = outer.has(id)
	}
	if len(span.MergeBases) > 0 {
		fork = span.MergeBases[0]
	}
	if in.fork, err = w.policyAt(fork); err != nil {
		return in, "", err
	}
	in.judge, err = w.judgeOf(base, outer, true)
	return in, fork, err
}

// back judges a first-parent line, from a commit to the end of the scope or the arrival of the policy.
func (w *walk) back(from record.ObjectID, in scope) error {
	for in.has(from) {
		if !in.merged && w.enough != nil && w.enough(from) {
			return nil
		}
		first := len(w.found)
		next, err := w.landingAt(from, in)
		if err != nil {
			return err
		}
		if !in.merged {
			for i := first; i < len(w.found); i++ {
				w.found[i].From = from
			}
			w.forgetBefore(next)
		}
		from = next
	}
	return nil
}

// landingAt judges the landing that ends at a commit, and returns the commit to go on from.
func (w *walk) landingAt(id record.ObjectID, in scope) (next record.ObjectID, _ error) {
	s, err := w.step(id)
	if err != nil {
		return "", err
	}
	then, err := w.policyBefore(s)
	if err != nil {
		return "", err
	}
	root, managed := then.root(), true
	if then.absent {
		if managed, err = w.hadPolicy(s.Parent()); err != nil {
			return "", err
		}
	}
	if !managed {
		return "", w.arrival(s, in)
	}
	brought := loopsAdded(root, s.Change)
	// Such a merge brings nothing new: it is git pull's, or it updated a loop's branch.
	ofTarget := s.IsMerge() && !in.has(s.Parents[1])
	switch {
	case ofTarget:
	case s.IsMerge() && len(brought) > 0:
		return s.Parent(), w.mergeOf(s, root, brought, in)
	case len(brought) > 1:
		return s.Parent(), w.squashOfMany(s, root, brought, in)
	}
	found, err := w.loopEndingAt(s, root, in)
	if err != nil {
		return "", err
	}
	if found != nil {
		return w.addStretch(found, in)
	}
	if ofTarget || s.IsMerge() && w.merges[s.Parents[1]] != "" {
		return s.Parent(), w.join(s, in)
	}
	return s.Parent(), w.loose(s, in)
}

// arrival judges the commit that brought the policy, if it brought a loop too. Otherwise nothing judged it.
func (w *walk) arrival(s gitstate.Step, in scope) error {
	own, err := w.policyAt(s.ID)
	if err != nil {
		return err
	}
	if own.absent {
		return nil
	}
	root := own.root()
	return w.judgeEach(s, root, loopsAdded(root, s.Change), in, func(l Landing, _ bool) { w.add(l, in, s.ID) })
}

// loose judges a commit that belongs to no PR loop.
func (w *walk) loose(s gitstate.Step, in scope) error {
	then, err := w.judgeOf(s.Parent(), in, s.IsMerge())
	if err != nil {
		return err
	}
	change := verdict.Loose{Config: then.config, Change: s.Change}
	item, err := w.itemOf(s, then.root())
	if err != nil {
		return err
	}
	change.Item, change.Folder = item.ID, item.Folder
	if change.Exclusions, err = w.exclusions(s.Change, then.root()); err != nil {
		return err
	}
	if change.FinishesSetUp, err = w.finishesSetUp(s, change.BesideExclusions(), in); err != nil {
		return err
	}
	if len(then.signers) == 0 && !then.absent && then.flaw == nil {
		parent, err := w.commit(s.Parent())
		if err != nil {
			return err
		}
		inUse, err := w.hasRecords(parent.Tree, then.root())
		if err != nil {
			return err
		}
		change.Unfinished = !inUse
	}
	l := Landing{Landing: verdict.OfLoose(change), Base: s.Parent(), Head: s.ID, Policy: then.tree, Root: then.root()}
	w.add(l, in, s.ID)
	return nil
}

// add notes a landing that is made of some commits. One of them that an earlier landing has is not listed twice.
func (w *walk) add(l Landing, in scope, commits ...record.ObjectID) {
	l.Commits = slices.DeleteFunc(commits, func(id record.ObjectID) bool {
		return in.merged || !in.has(id) || !w.claim(id)
	})
	w.found = append(w.found, l)
}

// has reports whether a commit holds a started loop.
func (w *walk) has(commit record.ObjectID, root string, id record.LoopID) (bool, error) {
	c, err := w.commit(commit)
	if err != nil {
		return false, err
	}
	entry, err := w.Repo.Lookup(c.Tree, id.Dir(root)+"/"+record.FileGraphState)
	return entry.ID != "", err
}

// loopsAdded lists the PR loops that a change brings.
func loopsAdded(root string, change record.Change) []record.LoopID {
	var ids []record.LoopID
	for _, f := range change {
		id, ok := record.LoopAt(root, f.Path)
		if ok && !id.IsItem() && f.Old == "" && f.NewMode == record.ModeFile {
			ids = append(ids, id)
		}
	}
	return ids
}
