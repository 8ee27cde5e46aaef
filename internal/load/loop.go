package load

import (
	"fmt"

	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/verdict"
)

// Loop is a handle on one subject at one head. It is not safe for concurrent use.
type Loop struct {
	Project *Project
	// Repo is the project's.
	Repo    *gitstate.Repo
	Subject verdict.Subject
	// ID is empty for a branch that has no loop.
	ID record.LoopID

	// Branch is the head. Its Tip follows our own commits.
	Branch gitstate.Branch
	// Detached says that those commits move no ref and touch no file, so only this handle sees them.
	Detached bool
	// Onto is what the branch would be merged into, and Target where the
	// change finally lands. They differ when Onto is a lower loop's branch.
	Onto, Target gitstate.Branch
	MergeBase    gitstate.Commit
	// Commits are the branch's own, newest first, as they were when the loop was found.
	Commits []record.ObjectID
	// Under lists the unlanded loops that the branch carries below its own.
	Under []record.LoopID
	// Problems are faults of the branch's history, and remedy the command that mends the first, if one does.
	Problems []string
	remedy   string
	// Visit is set for a work item that is seen from a branch other than its own.
	Visit *Visit
	// outlines is shared by the work items of a listing.
	outlines *outlineCache
	// listed says that a landed loop is read for a listing, which may use the cache.
	listed bool

	// Pull is set when the subject is seen through its pull request.
	Pull    *Pull
	Outside Outside
}

// Outside is what a caller has learnt of a loop from outside the repository.
type Outside struct {
	// Asked says that the forge was asked. Attested are the decisions given
	// there, and Notes say which reviews and commands decide nothing.
	Asked    bool
	Attested []*record.Decision
	Notes    []string
	// Repo and PR name the pull request of a work item's own branch, if it has one.
	Repo string
	PR   int
	// Ticket is the loop's ticket, if the tracker was asked.
	Ticket *forge.Issue
	// AbsentTools are those that the brief needs and this machine lacks.
	AbsentTools []string
}

// Handle returns the handle on a subject whose history is known. To find out what a branch holds, use LoopOn.
func (p *Project) Handle(
	subject verdict.Subject,
	id record.LoopID,
	branch, onto gitstate.Branch,
	mergeBase gitstate.Commit,
) *Loop {
	return &Loop{
		Project: p, Repo: p.Repo, Subject: subject, ID: id,
		Branch: branch, Onto: onto, Target: onto, MergeBase: mergeBase,
	}
}

// Landed reports whether the loop is on its target, or was imported.
func (l *Loop) Landed() bool { return l.Subject.Landed() }

// CheckedOut reports whether the loop's commits go to the branch that the user has checked out.
func (l *Loop) CheckedOut() bool { return !l.Detached && l.Branch.Name == l.Repo.Branch }

// Dir is the loop's directory.
func (l *Loop) Dir() string { return l.ID.Dir(l.Project.Root()) }

// Scope says which files are the loop's records.
func (l *Loop) Scope() record.Scope {
	if l.ID == "" {
		return record.Scope{}
	}
	return record.ScopeOf(l.Project.Root(), l.ID)
}

// IsRecord reports whether a file is one that a commit of ours never overwrites once the user has edited it.
func (l *Loop) IsRecord(file string) bool {
	return l.Scope().IsRecord(file, record.ModeFile) || l.Subject == verdict.WorkItem && isItemFile(l.Dir(), file)
}

// NeedsRestack reports whether something is wrong with the history below the loop.
func (l *Loop) NeedsRestack() bool { return len(l.Problems) > 0 }

// typedName is the id as a person types it: in full where the short form would name a work item.
func (l *Loop) typedName() string {
	if l.ID.Short() == string(l.ID) {
		return string(l.ID)
	}
	for _, tree := range []record.ObjectID{l.Project.Base.Tip.Tree, l.Branch.Tip.Tree} {
		taken, err := l.Project.Has(tree, l.ID.Item())
		if err != nil {
			return string(l.ID) // The full id is never wrong.
		}
		if taken {
			return string(l.ID)
		}
	}
	return l.ID.Short()
}

// address is what a command needs to find this loop again. It names even the loop that is checked
// out, since a command may be pasted after a switch to another branch.
func (l *Loop) address() (name, flags string) {
	if l.Pull != nil && !l.Branch.IsLocal() {
		return "", fmt.Sprintf(" --pr %d", l.Pull.Number)
	}
	if l.ID != "" {
		name = l.typedName()
	}
	if l.Onto.Name != l.Project.Default.Name && l.Project.choice != baseOfBrief {
		flags = " --base " + phrase.ShellWord(l.Onto.Name)
	}
	return name, flags
}

// Command returns a command line for this loop.
func (l *Loop) Command(words string) string { return l.newView().Snapshot.Command(words) }

// Elsewhere returns the branch of an open loop if that is local and not checked out, and otherwise "".
func (l *Loop) Elsewhere() string {
	if l.Subject != verdict.OpenLoop || l.Detached || !l.Branch.IsLocal() || l.CheckedOut() {
		return ""
	}
	return l.Branch.Name
}

// Tree is the tree that the loop's records are read from.
func (l *Loop) Tree() record.ObjectID {
	if l.Landed() {
		return l.Target.Tip.Tree
	}
	return l.Branch.Tip.Tree
}

func describe(b gitstate.Branch) string {
	if b.Name == "" {
		return "commit " + b.Tip.ID.Short()
	}
	return b.Name
}
