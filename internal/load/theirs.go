package load

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// sharedCopy returns the fetched copy of a local branch that is not checked out, as a colleague's
// is once a decision has been made on it. Otherwise it returns the zero Branch.
func (l *Loop) sharedCopy() (gitstate.Branch, error) {
	if l.CheckedOut() || l.Detached || !l.Branch.IsLocal() || l.Visit != nil {
		return gitstate.Branch{}, nil
	}
	return l.remoteCopy()
}

// PushCommand returns the command that shares the commits of a loop that is not checked out.
// It is empty if the loop is checked out, or if no remote has its branch.
func (l *Loop) PushCommand() (string, error) {
	theirs, err := l.sharedCopy()
	if theirs.Ref == "" {
		return "", err
	}
	remote, name, _ := strings.Cut(strings.TrimPrefix(theirs.Ref, gitstate.RemoteRefs), "/")
	if name != l.Branch.Name {
		name = l.Branch.Name + ":" + name
	}
	return "git push " + phrase.ShellWord(remote) + " " + phrase.ShellWord(name), nil
}

// RequireLatest returns a hold if the loop is not checked out, and others have since pushed
// new work to its branch. A fetch does not move a local branch, so the view is of the old work.
func (v *View) RequireLatest(ctx context.Context) error {
	l, remote := v.Loop, v.Snapshot.Remote
	if remote.Commits == 0 {
		return nil
	}
	theirs, err := l.sharedCopy()
	if theirs.Ref == "" {
		return err
	}
	rewrittenHere, err := l.Repo.OnceHeld(ctx, l.Branch, theirs)
	if err != nil {
		return err
	}
	same, err := v.sameWork(theirs)
	if err != nil {
		return err
	}
	if rewrittenHere || same {
		return nil
	}
	update := "git fetch . " + phrase.ShellWord(remote.Name+":"+l.Branch.Name)
	if remote.Diverged {
		update = "git rebase --fork-point " + phrase.ShellWord(remote.Name) + " " + phrase.ShellWord(l.Branch.Name)
	}
	return fault.Heldf("%s has newer work than your branch %s; get it with %s, and look again",
		remote.Name, l.Branch.Name, update)
}

// RecordsAhead returns the fetched copy of the loop's branch if it is the branch
// with more records, and has the same change and brief. Otherwise it returns the zero Branch.
func (v *View) RecordsAhead() (gitstate.Branch, error) {
	if remote := v.Snapshot.Remote; remote.Commits == 0 || remote.Diverged {
		return gitstate.Branch{}, nil
	}
	theirs, err := v.Loop.remoteCopy()
	if theirs.Ref == "" {
		return theirs, err
	}
	same, err := v.sameWork(theirs)
	if !same {
		return gitstate.Branch{}, err
	}
	return theirs, nil
}

// sameWork reports whether the fetched copy of the loop's branch has the head's files and brief.
func (v *View) sameWork(theirs gitstate.Branch) (bool, error) {
	l, name := v.Loop, v.Snapshot.Remote.Name
	differs, err := l.Repo.Diff(l.Branch.Tip.Tree, theirs.Tip.Tree)
	if err != nil {
		return false, fmt.Errorf("compare %s with %s: %w", l.Branch.Name, name, err)
	}
	brief, err := l.Repo.Lookup(theirs.Tip.Tree, l.Dir()+"/"+record.FileBriefText)
	if err != nil {
		return false, fmt.Errorf("read the brief on %s: %w", name, err)
	}
	return len(differs.Without(l.Scope())) == 0 && brief.ID == v.Snapshot.Binding.Brief, nil
}
