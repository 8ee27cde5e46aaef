package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

const (
	// maxStretch bounds the commits of one loop on a line, and maxBefore those of them that precede its first record.
	maxStretch = 1000
	maxBefore  = 200
)

// stretch is a loop that a squash, a rebase or a fast-forward left on the line.
type stretch struct {
	Landing
	// steps go back from its head to the commit after its base, or to its first record if it merged its base.
	steps []gitstate.Step
	root  string
	// matched says that the change from the base is one that the loop recorded.
	matched bool
}

// loopEndingAt returns the loop whose last commit this is, or nil. That is usually
// one of its records. It can also be a merge of the target, or more work on its branch.
func (w *walk) loopEndingAt(head gitstate.Step, root string, in scope) (*stretch, error) {
	if id := cmp.Or(stepOf(head, root, in), w.merges[head.ID]); id != "" {
		return w.measure(id, root, head, in)
	}
	last, onlyMerges, err := w.lastRecord(head, root, in)
	if last.ID == "" {
		return nil, err
	}
	id := stepOf(last, root, in)
	// Nothing that follows a merge was on the loop's branch. Nor is a merge that follows a squash.
	whole := slices.Contains(loopsAdded(root, last.Change), id)
	if whole && (last.IsMerge() || onlyMerges && in.has(head.Parents[1])) {
		return nil, nil
	}
	if !onlyMerges && !in.merged && !w.Trails(id, last.ID) {
		return nil, nil
	}
	found, err := w.measure(id, root, head, in)
	if found == nil || onlyMerges && found.Join == "" {
		return nil, err
	}
	return found, nil
}

// lastRecord goes back from head to a loop's record, over commits that may be that loop's
// too, and reports whether they were all merges. It returns the zero Step if it meets another.
func (w *walk) lastRecord(head gitstate.Step, root string, in scope) (_ gitstate.Step, onlyMerges bool, err error) {
	s, onlyMerges := head, true
	for range maxBefore {
		mayBelong := in.merged || w.Trails != nil
		if s.IsMerge() {
			mayBelong = !in.has(s.Parents[1]) || len(loopsAdded(root, s.Change)) == 0
		}
		if !mayBelong || !in.has(s.Parent()) || w.merges[s.Parent()] != "" {
			break
		}
		onlyMerges = onlyMerges && s.IsMerge()
		if s, err = w.step(s.Parent()); err != nil {
			return gitstate.Step{}, false, err
		}
		if stepOf(s, root, in) != "" {
			return s, onlyMerges, nil
		}
	}
	return gitstate.Step{}, false, nil
}

// stepOf is recordedBy for a commit. The records in a merge of the target are no step of any loop.
func stepOf(s gitstate.Step, root string, in scope) record.LoopID {
	if s.IsMerge() && !in.has(s.Parents[1]) {
		return ""
	}
	return recordedBy(root, s.Change)
}

// recordedBy returns the one PR loop that a change starts or takes a step of, or "".
// Any other edit of a loop's records is no work of the loop's.
func recordedBy(root string, change record.Change) record.LoopID {
	var (
		id               record.LoopID
		decides, records bool
		onlyRecords      = true
	)
	for _, f := range change {
		of, name := recordOf(root, f.Path)
		switch {
		case of == "":
			onlyRecords = false
			continue
		case id != "" && of != id:
			return startedBy(root, change)
		case name == record.FileGraphState || strings.HasPrefix(name, record.DirDecisions+"/"):
			decides = decides || f.Old == ""
		default:
			records = records || f.New != "" && strings.HasSuffix(name, ".json")
		}
		id = of
	}
	if decides || records && onlyRecords {
		return id
	}
	return ""
}

// startedBy returns the loop that a change brings, if it brings just one.
func startedBy(root string, change record.Change) record.LoopID {
	if ids := loopsAdded(root, change); len(ids) == 1 {
		return ids[0]
	}
	return ""
}

// recordOf returns the PR loop that a file is a record of, and its name there.
func recordOf(root, file string) (record.LoopID, string) {
	const loops = "/" + record.LoopsDir + "/"
	below, inRoot := strings.CutPrefix(file, root+"/")
	item, rest, inLoops := strings.Cut(below, loops)
	loop, name, _ := strings.Cut(rest, "/")
	if !inRoot || !inLoops || !record.IsRecordFile(name) {
		return "", ""
	}
	id, _ := record.LoopAt(root, root+"/"+item+loops+loop+"/"+record.FileGraphState)
	return id, name
}

// measure finds the commit that a loop was built on, which a fast-forward does not
// record, and judges the change from there. It returns nil if the loop landed earlier.
//
//	B---x---start---a1---M---head       M merges the target into the loop's branch
//	 \                  /
//	  `-----------T----'
//
// The base is the first of T, x and B from which the change is one that the loop
// recorded. If there is none, it is x, and the verdict says what differs.
func (w *walk) measure(id record.LoopID, root string, head gitstate.Step, in scope) (*stretch, error) {
	steps, err := w.sinceStart(id, root, head, in)
	if len(steps) == 0 {
		return nil, err
	}
	for _, s := range steps {
		base, diff, err := w.mergedBase(s, head.ID, root, id)
		if err != nil {
			return nil, err
		}
		if base == "" {
			continue
		}
		found, err := w.try(id, root, steps, base, diff, in)
		if err != nil {
			return nil, err
		}
		if found.matched {
			found.Join = s.ID
			return found, nil
		}
	}
	return w.measureOnLine(id, root, steps, in)
}

// measureOnLine tries the commits before a loop's first record as its base, newest first. It
// goes on past a replay, since a commit of the loop's own passes for one that the base has made too.
func (w *walk) measureOnLine(id record.LoopID, root string, steps []gitstate.Step, in scope) (*stretch, error) {
	net := netChange{}
	for _, s := range steps {
		net.precede(s.Change)
	}
	var (
		best       *stretch
		bestChange record.Change
	)
	for range maxBefore {
		base, change := steps[len(steps)-1].Parent(), net.change()
		found, err := w.try(id, root, steps, base, change, in)
		if err != nil {
			return nil, err
		}
		// Commits that cancel out add nothing to the loop's change, and are not the loop's.
		if best == nil || found.matched && !slices.Equal(change, bestChange) {
			best, bestChange = found, change
		}
		if best.matched && !best.replayed {
			break
		}
		earlier, ok, err := w.couldPrecede(base, root, in)
		if !ok {
			return best, err
		}
		steps = append(steps, earlier)
		net.precede(earlier.Change)
	}
	return best, nil
}

// try judges steps as a loop that was built on base.
func (w *walk) try(
	id record.LoopID, root string, steps []gitstate.Step, base record.ObjectID, diff record.Change, in scope,
) (*stretch, error) {
	l, matched, err := w.judge(candidate{id: id, root: root, base: base, head: steps[0].ID, diff: diff}, in)
	return &stretch{Landing: l, steps: steps, root: root, matched: matched}, err
}

// sinceStart returns the steps from head back to the loop's first record, or none if it landed before them.
// A loop whose brief was a pull request's description has no records, and gets only head.
func (w *walk) sinceStart(id record.LoopID, root string, head gitstate.Step, in scope) ([]gitstate.Step, error) {
	steps := []gitstate.Step{head}
	if w.merges[head.ID] == id && recordedBy(root, head.Change) != id {
		recorded, err := w.has(head.ID, root, id)
		if !recorded {
			return steps, err
		}
	}
	for s := head; len(steps) <= maxStretch; steps = append(steps, s) {
		brought := loopsAdded(root, s.Change)
		switch own := slices.Contains(brought, id); {
		case own && !s.IsMerge():
			return steps, nil
		case own, len(brought) > 0 && !s.IsMerge(), s.Parent() == "", in.merged && !in.has(s.Parent()):
			return nil, nil
		}
		var err error
		if s, err = w.step(s.Parent()); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// mergedBase returns the commit that a step merges, if that can be the loop's base, and the change from it to head.
func (w *walk) mergedBase(
	s gitstate.Step, head record.ObjectID, root string, id record.LoopID,
) (record.ObjectID, record.Change, error) {
	if len(s.Parents) != 2 || w.merges[s.ID] != "" {
		return "", nil, nil
	}
	ownBranch, err := w.has(s.Parents[1], root, id)
	if err != nil {
		return "", nil, err
	}
	if ownBranch {
		return "", nil, nil
	}
	diff, err := w.diff(s.Parents[1], head)
	return s.Parents[1], diff, err
}

// couldPrecede returns a commit's step, and whether it can be work that was done before the next loop began.
func (w *walk) couldPrecede(id record.ObjectID, root string, in scope) (gitstate.Step, bool, error) {
	if id == "" || w.merges[id] != "" || in.merged && !in.has(id) {
		return gitstate.Step{}, false, nil
	}
	s, err := w.step(id)
	if err != nil {
		return s, false, err
	}
	ofLoop := func(f record.FileChange) bool {
		of, _ := recordOf(root, f.Path)
		return of != "" || f.Path == record.FileConfig && f.Old == ""
	}
	return s, !slices.ContainsFunc(s.Change, ofLoop), nil
}

// addStretch notes a stretch, and returns its base.
func (w *walk) addStretch(found *stretch, in scope) (record.ObjectID, error) {
	if found.Join != "" {
		// The target's own line is the one that was merged, and all that it lacks is the loop's.
		commits, err := w.Repo.Line(w.ctx, found.Base, found.Head, 0)
		w.add(found.Landing, in, commits...)
		return found.Base, err
	}
	var (
		commits []record.ObjectID
		others  []gitstate.Step
	)
	for _, s := range found.steps {
		// A loop that fits no base must not hide the loops that were merged in between.
		if s.IsMerge() && found.Standing == verdict.Forced && len(loopsAdded(found.root, s.Change)) > 0 {
			others = append(others, s)
		} else {
			commits = append(commits, s.ID)
		}
	}
	w.add(found.Landing, in, commits...)
	for _, s := range others {
		if err := w.mergeOf(s, found.root, loopsAdded(found.root, s.Change), in); err != nil {
			return "", err
		}
	}
	return found.Base, nil
}

// netChange is what several commits change together, by path.
type netChange map[string]record.FileChange

// precede adds the change of the commit before those that it has.
func (n netChange) precede(change record.Change) {
	for _, f := range change {
		if later, ok := n[f.Path]; ok {
			f.NewMode, f.New = later.NewMode, later.New
		}
		n[f.Path] = f
	}
}

func (n netChange) change() record.Change {
	change := slices.SortedFunc(maps.Values(n), func(a, b record.FileChange) int {
		return strings.Compare(a.Path, b.Path)
	})
	return slices.DeleteFunc(change, func(f record.FileChange) bool { return f.Old == f.New && f.OldMode == f.NewMode })
}
