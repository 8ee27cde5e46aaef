package history

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sort"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// recent is how many commits git searches one by one for a loop. Older ones are bisected.
	recent = 100
	// maxUpdates is how many merges that directly follow a loop's last record may be of its own branch.
	maxUpdates = 8
)

// Find returns the landing of one loop, whose records lie below root, or nil if tip's history has none.
// It starts the walk near that landing, so its cost grows only with the logarithm of the history.
func (b Branch) Find(ctx context.Context, tip record.ObjectID, root string, id record.LoopID) (*Landing, error) {
	w := newWalk(ctx, b, tip)
	var merged record.ObjectID
	report, err := w.forgeReport(id)
	if err != nil {
		return nil, err
	}
	if report != nil {
		if merged, err = w.ancestorOf(tip, report.Merge.Commit); err != nil {
			return nil, err
		}
		w.merges = map[record.ObjectID]record.LoopID{merged: id}
		delete(w.merges, "")
	}
	present, err := w.has(tip, root, id)
	if err != nil {
		return nil, err
	}
	if present {
		return w.findPresent(tip, root, id, merged)
	}
	recorded, err := w.has(merged, root, id)
	if err != nil {
		return nil, err
	}
	if merged != "" && !recorded {
		_, err := w.landingAt(merged, scope{})
		return w.landingOf(id), err
	}
	return w.findReverted(tip, root, id, merged)
}

// ancestorOf returns a commit if tip's history has it, and otherwise "".
func (w *walk) ancestorOf(tip, commit record.ObjectID) (record.ObjectID, error) {
	c, err := w.Repo.Resolve(string(commit))
	if errors.Is(err, gitstate.ErrNotFound) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	common, err := w.Repo.CommonAncestor(w.ctx, tip, c.ID)
	if common != commit {
		return "", err
	}
	return commit, nil
}

// findReverted finds a loop that tip no longer has.
func (w *walk) findReverted(
	tip record.ObjectID, root string, id record.LoopID, merged record.ObjectID,
) (*Landing, error) {
	removal, err := w.Repo.LastTouching(w.ctx, "", tip, id.Dir(root)+"/"+record.FileGraphState)
	if removal == "" {
		return nil, err
	}
	s, err := w.step(removal)
	if err != nil {
		return nil, err
	}
	l, err := w.findPresent(s.Parent(), root, id, merged)
	if l != nil {
		l.RevertedBy = removal
	}
	return l, err
}

// findPresent finds a loop that tip has. The last commit to change its directory
// is nearly always its landing's. If that is a later edit, the search goes on below it.
func (w *walk) findPresent(
	tip record.ObjectID, root string, id record.LoopID, merged record.ObjectID,
) (*Landing, error) {
	for {
		newer, err := w.downToLastChange(tip, id.Dir(root))
		if len(newer) == 0 {
			return nil, err
		}
		last := newer[len(newer)-1]
		from, err := w.startAbove(newer, root, id, merged)
		if err != nil {
			return nil, err
		}
		for slices.Contains(newer, from) && w.landingOf(id) == nil {
			if from, err = w.landingAt(from, scope{}); err != nil {
				return nil, err
			}
		}
		if l := w.landingOf(id); l != nil {
			return w.inContext(l, newer)
		}
		// The last change may have moved all records to today's root.
		then, err := w.policyAt(from)
		if err != nil {
			return nil, err
		}
		tip, root = from, then.root()
		if tip == "" || tip == last {
			return nil, nil
		}
	}
}

// startAbove returns the newest commit that can be a loop's. newer ends with the last to change its records.
func (w *walk) startAbove(
	newer []record.ObjectID, root string, id record.LoopID, merged record.ObjectID,
) (record.ObjectID, error) {
	i := len(newer) - 1
	if at := slices.Index(newer, merged); at >= 0 && at < i && i-at <= maxStretch {
		return merged, nil
	}
	last, err := w.step(newer[i])
	if err != nil {
		return "", err
	}
	if slices.Contains(loopsAdded(root, last.Change), id) {
		return last.ID, nil
	}
	for ; i > max(0, len(newer)-1-maxUpdates); i-- {
		c, err := w.commit(newer[i-1])
		if err != nil {
			return "", err
		}
		if len(c.Parents) < 2 {
			break
		}
	}
	return newer[i], nil
}

// inContext judges a loop that a merge seems to have forced once more, from further up. The merge may
// have been of the target into a later loop's branch, which only that loop's last commit shows.
func (w *walk) inContext(l *Landing, newer []record.ObjectID) (*Landing, error) {
	last, err := w.commit(newer[len(newer)-1])
	if err != nil {
		return nil, err
	}
	if l.Standing.Passes() || len(last.Parents) < 2 || len(newer) == 1 {
		return l, nil
	}
	again := newWalk(w.ctx, w.Branch, w.tip)
	again.merges = w.merges
	again.enough = func(record.ObjectID) bool { return again.landingOf(l.Loop) != nil }
	if err := again.all("", newer[max(0, len(newer)-1-recent)]); err != nil {
		return nil, err
	}
	return cmp.Or(again.landingOf(l.Loop), l), nil
}

// landingOf returns the newest landing of a loop that the walk has found, or nil.
func (w *walk) landingOf(id record.LoopID) *Landing {
	if i := slices.IndexFunc(w.found, func(l Landing) bool { return l.Loop == id }); i >= 0 {
		return &w.found[i]
	}
	return nil
}

// downToLastChange lists tip's first-parent line, down to the commit that made a directory what it is
// in tip. It is empty if tip lacks the directory. With the directory's version under each commit:
//
//	A---B---C---D---tip      it lists tip, D and C
//	-   1   2   2   2
func (w *walk) downToLastChange(tip record.ObjectID, dir string) ([]record.ObjectID, error) {
	var failure error
	versionIn := func(id record.ObjectID) record.ObjectID {
		c, err := w.commit(id)
		entry, lookupErr := w.Repo.Lookup(c.Tree, dir)
		failure = cmp.Or(failure, err, lookupErr)
		return entry.ID
	}
	today := versionIn(tip)
	if today == "" {
		return nil, failure
	}
	line, err := w.Repo.Line(w.ctx, "", tip, recent+1)
	if err != nil {
		return nil, err
	}
	var below record.ObjectID
	if len(line) > recent {
		below = line[recent]
	}
	last, err := w.Repo.LastTouching(w.ctx, below, tip, dir)
	if last != "" || below == "" {
		return line[:slices.Index(line, last)+1], err
	}
	same := recent
	for limit := 16 * recent; err == nil; limit *= 16 {
		line, err = w.Repo.Line(w.ctx, "", tip, limit)
		if len(line) < limit || versionIn(line[limit-1]) != today {
			break
		}
		same = limit - 1
	}
	if err != nil {
		return nil, err
	}
	n := same + sort.Search(len(line)-same, func(i int) bool { return versionIn(line[same+i]) != today })
	if failure != nil {
		return nil, failure
	}
	return line[:n], nil
}
