package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/atomicfile"
)

// lendLogins links each login that the user has into the call's own directory.
func (c *call) lendLogins(logins []agent.Login) error {
	for _, login := range logins {
		file, err := filepath.EvalSymlinks(login.File)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		if err := link(file, login.Link); err != nil {
			return err
		}
		c.logins = append(c.logins, agent.Login{File: file, Link: login.Link})
	}
	return nil
}

func link(file, name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if err := os.Symlink(file, name); err != nil {
		// Windows allows symbolic links only in developer mode.
		return os.Link(file, name)
	}
	return nil
}

// keepLogins copies back each login that the vendor refreshed by replacing its
// link with a new file. A refresh voids the token that the user still has.
func (c *call) keepLogins() error {
	for _, login := range c.logins {
		if !wasReplaced(login) {
			continue
		}
		if err := keepLogin(login); err != nil {
			return fmt.Errorf("keep the refreshed login %s: %w", login.File, err)
		}
	}
	return nil
}

// wasReplaced reports whether the link is now a file of its own, no older than the user's.
func wasReplaced(login agent.Login) bool {
	ours, err := os.Lstat(login.Link)
	if err != nil {
		return false
	}
	users, err := os.Stat(login.File)
	if err != nil {
		return false
	}
	return ours.Mode().IsRegular() && !os.SameFile(users, ours) && !users.ModTime().After(ours.ModTime())
}

func keepLogin(login agent.Login) error {
	data, err := readOutput(login.Link)
	if err != nil {
		return err
	}
	if len(data) == 0 {
		return nil
	}
	return atomicfile.WritePrivate(login.File, data)
}
