package history

import (
	"slices"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/replay"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// mergeOf judges a merge that brings loops. Most bring one, whose change is all that the merge does.
func (w *walk) mergeOf(s gitstate.Step, root string, brought []record.LoopID, in scope) error {
	if len(brought) > 1 {
		return w.join(s, in)
	}
	one := candidate{id: brought[0], root: root, base: s.Parent(), head: s.ID, diff: s.Change, byMerge: true}
	whole, matched, err := w.judge(one, in)
	if err != nil {
		return err
	}
	if !matched {
		// The loop may have landed well on the merged line, beside other commits.
		first := len(w.found)
		if err := w.join(s, in); err != nil {
			return err
		}
		passes := func(l Landing) bool { return l.Loop == one.id && l.Standing.Passes() }
		if w.found[first].Standing.Passes() && slices.ContainsFunc(w.found[first:], passes) {
			return nil
		}
		w.found = w.found[:first]
		delete(w.claimed, s.ID)
	}
	w.add(whole, in, s.ID)
	return nil
}

// join judges a merge by its parts: each landing on the lines that it merges,
// and whether it is just what merging those lines gives.
//
//	fork---P-----------M
//	    \             /
//	     a1---a2---b1---b2      the loops a and b, as in a stack
//
// A loop whose files M edits is forced, since what landed is not what was accepted.
func (w *walk) join(s gitstate.Step, in scope) error {
	then, err := w.judgeOf(s.Parent(), in, true)
	if err != nil {
		return err
	}
	own := len(w.found)
	w.add(Landing{Base: s.Parent(), Head: s.ID, Join: s.ID, Policy: then.tree}, in, s.ID)
	merged := netChange{}
	for _, tip := range slices.Backward(s.Parents[1:]) {
		side, fork, err := w.scopeOf(s.Parent(), tip, in)
		if err != nil {
			return err
		}
		side.merged = true
		if err := w.back(tip, side); err != nil {
			return err
		}
		change, err := w.diff(fork, tip)
		if err != nil {
			return err
		}
		merged.precede(change)
	}
	edited, err := w.editedBy(s, merged.change())
	if err != nil {
		return err
	}
	w.found[own].Landing = verdict.OfJoin(edited)
	if len(edited) == 0 {
		return nil
	}
	return w.overrule(w.found[own+1:], edited)
}

// editedBy lists the files that a merge leaves otherwise than replaying the merged change would.
func (w *walk) editedBy(s gitstate.Step, merged record.Change) ([]string, error) {
	clean, err := w.replays(merged, s.Change, s.Parent())
	if err != nil {
		return nil, err
	}
	if clean {
		return nil, nil
	}
	differing := s.Change.Since(merged)
	var edited []string
	for _, file := range differing {
		clean, err := w.replays(only(merged, file), only(s.Change, file), s.Parent())
		if err != nil {
			return nil, err
		}
		if !clean {
			edited = append(edited, file)
		}
	}
	if len(edited) == 0 {
		return differing, nil
	}
	return edited, nil
}

// only returns what a change does to one file.
func only(change record.Change, file string) record.Change {
	if i := slices.IndexFunc(change, func(f record.FileChange) bool { return f.Path == file }); i >= 0 {
		return change[i : i+1]
	}
	return nil
}

// overrule forces each loop that changed one of the files which its merge edited.
func (w *walk) overrule(landings []Landing, edited []string) error {
	for i, l := range landings {
		if l.Loop == "" || !l.Standing.Passes() {
			continue
		}
		change, err := w.diff(l.Base, l.Head)
		if err != nil {
			return err
		}
		files := slices.DeleteFunc(change.Paths(), func(file string) bool { return !slices.Contains(edited, file) })
		if len(files) > 0 {
			landings[i].Landing = l.Overruled("the merge that brought it changes " + phrase.List(files))
		}
	}
	return nil
}

// replays reports whether landed is exactly what replaying an earlier change on base gives.
func (w *walk) replays(earlier, landed record.Change, base record.ObjectID) (bool, error) {
	c, err := w.commit(base)
	if err != nil {
		return false, err
	}
	return replay.Gives(earlier, landed, w.Repo.ReplayBase(w.ctx, c))
}
