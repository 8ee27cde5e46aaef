package activity

import (
	"encoding/json"
	"os"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	fileStep = "step.json"
	// fileBusy is locked by whoever works on the loop. The lock ends with the process, so a kill cannot leave it.
	fileBusy = "busy.lock"
)

// Step is a step that is being taken, or that did not succeed.
type Step struct {
	// Name says what is done, such as "build".
	Name string
	// Node is where the loop stood. A failure is old news once the loop has left it.
	Node    record.NodeID
	Attempt int
	Started time.Time
	// Failure is empty while the step is being taken.
	Failure string
}

// Hold makes a loop or a plan Busy until release is called.
func (s Store) Hold(id record.LoopID) (release func()) {
	lock := flock.New(s.path(id, fileBusy))
	if err := s.create(id); err == nil {
		_ = lock.RLock() // Without it, the work only goes unseen.
	}
	return func() { _ = lock.Close() }
}

// Busy reports whether a live process holds a loop or a plan.
func (s Store) Busy(id record.LoopID) bool {
	lock := flock.New(s.path(id, fileBusy), flock.SetFlag(os.O_RDWR))
	defer func() { _ = lock.Close() }()
	free, err := lock.TryLock()
	return err == nil && !free
}

// SetStep replaces the step of a loop that the caller holds.
func (s Store) SetStep(id record.LoopID, step Step) {
	data, _ := json.Marshal(step) // It holds only strings, a number and a time.
	_ = os.WriteFile(s.path(id, fileStep), data, 0o600)
}

// ClearStep says that a loop's last step succeeded.
func (s Store) ClearStep(id record.LoopID) { _ = os.Remove(s.path(id, fileStep)) }

// Step returns a loop's step, if it has one. A step whose process is gone has failed.
func (s Store) Step(id record.LoopID) (Step, bool) {
	step, ok := s.readStep(id)
	if !ok || step.Failure != "" || s.Busy(id) {
		return step, ok
	}
	// It may have ended in good order since it was read.
	last, ok := s.readStep(id)
	if ok && last.Failure == "" && last.Started.Equal(step.Started) {
		last.Failure = "git pdca was killed during the step " + last.Name
	}
	return last, ok
}

func (s Store) readStep(id record.LoopID) (step Step, ok bool) {
	data, err := os.ReadFile(s.path(id, fileStep))
	if err != nil {
		return step, false
	}
	err = json.Unmarshal(data, &step)
	return step, err == nil
}
