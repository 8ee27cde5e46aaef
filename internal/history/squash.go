package history

import (
	"fmt"
	"path"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// fewLoops is the most loops of one commit that are each compared with the whole of it, whatever they recorded.
const fewLoops = 16

// squashOfMany judges one commit that brings several loops. Nothing in it tells their changes apart.
func (w *walk) squashOfMany(s gitstate.Step, root string, brought []record.LoopID, in scope) error {
	return w.judgeEach(s, root, brought, in, func(l Landing, matched bool) {
		if !matched {
			l.Landing = l.Overruled(severalLoops)
		}
		l.Join = s.ID
		w.add(l, in, s.ID)
	})
}

const severalLoops = "one commit brings several loops; land them one at a time"

// judgeEach judges each loop that a commit brings as if the whole commit were its change.
func (w *walk) judgeEach(
	s gitstate.Step, root string, brought []record.LoopID, in scope, take func(l Landing, matched bool),
) error {
	own := map[record.LoopID]record.Change{}
	for _, f := range s.Change {
		if id, ok := loopHolding(root, f.Path); ok {
			own[id] = append(own[id], f)
		}
	}
	for _, id := range brought {
		c := candidate{id: id, root: root, base: s.Parent(), head: s.ID, diff: own[id]}
		whole, err := w.mayCover(c, len(brought))
		if err != nil {
			return err
		}
		if whole {
			c.diff = s.Change
		}
		l, matched, err := w.judge(c, in)
		if err != nil {
			return err
		}
		if !whole {
			// Its records were read without its change, so where its walk stopped says nothing.
			l.NeverPassed, l.Next = nil, ""
			l.Landing, matched = l.Overruled(severalLoops), false
		}
		take(l, matched)
	}
	return nil
}

// mayCover reports whether a loop could answer for a commit of so many loops. For that its attempt
// must list a file of each other one. Comparing every loop with the whole commit would take quadratic time.
func (w *walk) mayCover(c candidate, loops int) (bool, error) {
	if loops <= fewLoops {
		return true, nil
	}
	records, err := w.recordsOf(c)
	if err != nil {
		return false, err
	}
	files, err := w.Repo.Read(records, func(name string) bool { return name == record.FileAttempt })
	if err != nil {
		return false, fmt.Errorf("read the attempt of %s in %s: %w", c.id.Short(), c.head.Short(), err)
	}
	attempt := record.ParseBundle(files).Attempt
	return attempt != nil && len(attempt.Files) >= loops-1, nil
}

// loopHolding returns the PR loop in whose directory a file is.
func loopHolding(root, file string) (record.LoopID, bool) {
	for dir := path.Dir(file); len(dir) > len(root); dir = path.Dir(dir) {
		if id, ok := record.LoopAt(root, dir+"/"+record.FileGraphState); ok {
			return id, true
		}
	}
	return "", false
}
