package load

import (
	"fmt"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/output"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Onward returns the command that takes accepted work towards its target: a push while
// origin lacks some of it, and then the landing. It is empty for anything else.
func (v *View) Onward() (string, error) {
	l, p, s := v.Loop, v.Loop.Project, v.Snapshot
	open := l.Subject == verdict.OpenLoop || l.Subject == verdict.WorkItem && len(s.Diff) > 0
	accepted := v.Done() && v.State() == record.Complete
	if !open || !accepted || l.Detached || l.Branch.Name == "" || l.Branch.Name == l.Target.Name || s.Name == "" {
		return "", nil
	}
	land := s.Command("land")
	url, err := l.Repo.Config("remote." + gitstate.OriginName + ".url")
	if err != nil {
		return "", err
	}
	switch {
	case url == "" || !l.Branch.IsLocal() || l.Subject == verdict.WorkItem:
		return land, nil
	case p.Unpushed:
		return "git push " + gitstate.OriginName + " " + phrase.ShellWord(p.Default.Name), nil
	}
	theirs, err := l.remoteCopy()
	if err != nil {
		return "", err
	}
	pushed := theirs.Tip.ID == l.Branch.Tip.ID || s.Remote.Commits > 0 && !s.Remote.Diverged
	// With no forge, or no login for it, git alone can share the branch.
	_, noForge := p.Connector.Connect(url)
	switch {
	case noForge == nil && (!pushed || s.Bundle.Publish == nil && l.Pull == nil):
		return s.Command("publish"), nil
	case pushed:
		return land, nil
	}
	push, err := l.PushCommand()
	if err != nil {
		return "", err
	}
	if push != "" {
		return push, nil
	}
	remote, err := l.Repo.PushRemote(l.Branch.Name)
	flags := "-u"
	if s.Remote.Diverged {
		// As after a rebase. Git refuses it if the remote has work that this branch never had.
		flags = "--force-with-lease --force-if-includes"
	}
	return fmt.Sprintf("git push %s %s %s", flags, phrase.ShellWord(remote), phrase.ShellWord(l.Branch.Name)), err
}

// nextCommand is the verdict's, unless that would begin a loop which this clone has begun and not yet reported.
func (v *View) nextCommand() string {
	step := v.Step()
	if step.Begins == "" {
		return step.Command
	}
	_, err := v.Loop.Repo.FindBranch(step.Begins.Branch(), gitstate.Heads)
	if err != nil {
		return step.Command
	}
	return v.Snapshot.Program + " next " + string(step.Begins)
}

// landedAt returns the newest of the branch's own commits that has exactly the change that landed, or "".
func (v *View) landedAt() (record.ObjectID, error) {
	l := v.Loop
	for _, id := range l.Commits {
		c, err := l.Repo.Commit(id)
		if err != nil {
			return "", err
		}
		diff, err := l.Repo.Diff(l.MergeBase.Tree, c.Tree)
		if err != nil {
			return "", fmt.Errorf("find where %s landed from: %w", l.ID.Short(), err)
		}
		if diff.Without(l.Scope()).Digest() == v.Snapshot.Binding.Change {
			return id, nil
		}
	}
	return "", nil
}

// AsCalled returns err with the commands that it suggests spelled as the user calls us. err may be nil.
func AsCalled(err error, program string) error {
	if err == nil || program == "" || program == Program {
		return err
	}
	return respelled{err, program}
}

type respelled struct {
	cause   error
	program string
}

func (e respelled) Error() string { return strings.ReplaceAll(e.cause.Error(), Program, e.program) }
func (e respelled) Unwrap() error { return e.cause }

// next returns the verdict's step, unless that asks for a signature which nobody could give yet.
func (v *View) next() output.Next {
	l, step := v.Loop, v.Step()
	next := output.Next{Actor: step.Actor, Assignment: step.Assignment, Command: v.nextCommand()}
	asksToSign := v.Acceptable() || v.Node() == verdict.NodeApproval && len(v.Open()) > 0
	if asksToSign && len(l.Project.Signers) == 0 && l.Branch.IsLocal() && l.Pull == nil && !l.Detached {
		next.Assignment = l.Project.Default.Label() + " lists no signer. Decide in a pull request on GitHub, or enrol your key."
		next.Command = l.Project.HowToEnrol()
	}
	return next
}

// HowToEnrol is the command that lists the first key, which counts only on the default branch.
func (p *Project) HowToEnrol() string {
	enrol := p.Program + " init --key FILE"
	if p.Head.Name == p.Default.Name {
		return enrol
	}
	return "git switch " + phrase.ShellWord(p.Default.Name) + " && " + enrol
}
