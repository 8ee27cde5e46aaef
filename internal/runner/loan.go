package runner

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/atomicfile"
)

// loan is a call's copy of one of the user's login files.
type loan struct {
	agent.Login
	// dir holds the copy. It stays open, so that no link that the agent makes can lead our writes elsewhere.
	dir *os.Root
	// users and ours are the contents of the user's file and of the copy, when they were last in step.
	users, ours []byte
	// passedOn says that the copy has been given a login that was renewed elsewhere.
	passedOn bool
}

// openLoan reads the user's file. It returns nil if they have none.
func openLoan(login agent.Login) (*loan, error) {
	file, err := filepath.EvalSymlinks(login.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	l := &loan{Login: login}
	l.File = file
	if l.users, err = os.ReadFile(file); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(l.Copy), 0o700); err != nil {
		return nil, err
	}
	if l.dir, err = os.OpenRoot(filepath.Dir(l.Copy)); err != nil {
		return nil, err
	}
	if err := l.give(l.users); err != nil {
		return nil, errors.Join(err, l.dir.Close())
	}
	return l, nil
}

// expiresBy reports whether the login must be renewed before a time.
func (l *loan) expiresBy(end time.Time) bool {
	if l.Read == nil {
		return false
	}
	session := l.Read(l.users)
	return session.Live && !session.Expires.IsZero() && session.Expires.Before(end)
}

// give replaces the copy.
func (l *loan) give(data []byte) error {
	const next = "login.git-pdca"
	if err := l.dir.RemoveAll(next); err != nil {
		return err
	}
	if err := l.dir.WriteFile(next, data, 0o600); err != nil {
		return err
	}
	if err := l.dir.Rename(next, filepath.Base(l.Copy)); err != nil {
		return err
	}
	l.ours = data
	return nil
}

// sync takes a renewed login to whichever side lacks it, and reports whether there was one.
func (l *loan) sync() (renewed bool, err error) {
	if l.Read == nil {
		return false, nil
	}
	users, err := os.ReadFile(l.File)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil // The user has logged out, and that stands.
	}
	if err != nil {
		return false, err
	}
	ours, _ := readOutput(l.Copy) // A copy that cannot be read is no login.
	switch {
	case l.isBetter(ours, users):
		if err := atomicfile.WritePrivate(l.File, ours); err != nil {
			return false, fmt.Errorf("keep the renewed login: %w", err)
		}
		l.users, l.ours = ours, ours
		return true, nil
	case (!bytes.Equal(users, l.users) || l.lostRenewal(ours)) && l.Read(users).Live:
		if err := l.give(users); err != nil {
			return false, fmt.Errorf("pass on the renewed login: %w", err)
		}
		l.users, l.passedOn = users, true
		return true, nil
	}
	return false, nil
}

// lostRenewal reports whether the agent has logged its copy out over a login that was passed on, as it does
// when its own renewal fails a moment later. A copy that is not whole may be a new login, half written.
func (l *loan) lostRenewal(ours []byte) bool {
	return l.passedOn && json.Valid(ours) && !l.Read(ours).Live
}

// isBetter reports whether the agent has made the copy into a login that should replace the user's.
// The files' times do not tell: an agent that fails to renew writes its logged-out file last.
func (l *loan) isBetter(ours, users []byte) bool {
	if bytes.Equal(ours, bytes.TrimSpace(l.ours)) {
		return false
	}
	our, their := l.Read(ours), l.Read(users)
	switch {
	case !our.Live:
		return false
	case !their.Live:
		return true
	case our.Expires.IsZero() && their.Expires.IsZero():
		return bytes.Equal(users, l.users)
	}
	// A hastened copy that was only written again has its old token, and an earlier time than the user's.
	return our.Expires.After(their.Expires) || our.Expires.Equal(their.Expires) && bytes.Equal(users, l.users)
}
