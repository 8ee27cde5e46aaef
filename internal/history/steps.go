package history

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// shortLine is how many commits are compared sooner one by one than by starting git log.
const shortLine = 8

// steps gives a walk what each commit changed. Those of a long line come from
// one git log, which runs beside the walk. Any other is read when it is asked for.
type steps struct {
	repo *gitstate.Repo
	read map[record.ObjectID]gitstate.Step

	// line is the first-parent line, newest first, and place the index of each commit in it.
	// Both are empty in a walk that is after one loop.
	line  []record.ObjectID
	place map[record.ObjectID]int
	// claimed holds the commits that a landing has listed.
	claimed map[record.ObjectID]bool

	log *gitstate.Log
	// logged counts the commits of line that log has given, and forgotten those that the walk has left behind.
	logged, forgotten int
}

func newSteps(repo *gitstate.Repo) steps {
	return steps{repo: repo, read: map[record.ObjectID]gitstate.Step{}, claimed: map[record.ObjectID]bool{}}
}

// readAhead starts to read the first-parent commits that tip has and base lacks.
func (s *steps) readAhead(ctx context.Context, base, tip record.ObjectID) (err error) {
	if s.line, err = s.repo.Line(ctx, base, tip, 0); err != nil {
		return err
	}
	s.place = make(map[record.ObjectID]int, len(s.line))
	for i, id := range s.line {
		s.place[id] = i
	}
	// In a shallow clone, git log would show the oldest commit as if it had added every file.
	if len(s.line) > shortLine && !s.repo.Shallow {
		s.log, err = s.repo.Log(ctx, base, tip)
	}
	return err
}

// close stops reading ahead. A step that is asked for later is read on its own.
func (s *steps) close() {
	if s.log != nil {
		s.log.Close()
		s.log = nil
	}
}

// step returns a commit with its change.
func (s *steps) step(id record.ObjectID) (gitstate.Step, error) {
	for i, onLine := s.place[id]; s.log != nil && onLine && s.logged <= i; s.logged++ {
		step, err := s.log.Next()
		if err != nil {
			return step, err
		}
		s.read[step.ID] = step
	}
	if step, ok := s.read[id]; ok {
		return step, nil
	}
	c, err := s.commit(id)
	if err != nil {
		return gitstate.Step{}, err
	}
	step := gitstate.Step{Commit: c}
	if step.Change, err = s.diff(step.Parent(), id); err != nil {
		return step, err
	}
	s.read[id] = step
	return step, nil
}

// commit returns a commit. The empty id is one with no files.
func (s *steps) commit(id record.ObjectID) (gitstate.Commit, error) {
	if step, ok := s.read[id]; ok || id == "" {
		return step.Commit, nil
	}
	if s.log != nil && s.logged < len(s.line) && s.line[s.logged] == id {
		step, err := s.step(id)
		return step.Commit, err
	}
	if !s.repo.Shallow {
		return s.repo.Commit(id)
	}
	c, err := s.repo.Resolve(string(id))
	if errors.Is(err, gitstate.ErrNotFound) {
		return c, ErrShallow
	}
	return c, err
}

func (s *steps) diff(from, to record.ObjectID) (record.Change, error) {
	before, err := s.commit(from)
	if err != nil {
		return nil, err
	}
	after, err := s.commit(to)
	if err != nil {
		return nil, err
	}
	return s.repo.Diff(before.Tree, after.Tree)
}

// claim reports whether a commit is on the line, and no landing has listed it yet.
func (s *steps) claim(id record.ObjectID) bool {
	_, onLine := s.place[id]
	if s.claimed[id] || s.place != nil && !onLine {
		return false
	}
	s.claimed[id] = true
	return true
}

// forgetBefore drops the steps that are newer than a commit of the line, so that memory stays flat.
func (s *steps) forgetBefore(id record.ObjectID) {
	for ; s.forgotten < s.place[id]; s.forgotten++ {
		delete(s.read, s.line[s.forgotten])
	}
}
