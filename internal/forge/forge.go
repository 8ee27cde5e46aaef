// Package forge is what git pdca needs of the service that hosts a repository:
// the interface Forge, and the plain data that crosses it. It does no I/O, so
// any layer may import it. The subpackage github implements it.
package forge

import (
	"context"
	"errors"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Errors that callers tell apart, with errors.Is. Any other error of a Forge is
// an infrastructure failure, unless its method says otherwise.
var (
	// ErrNotFound means that the thing does not exist, or that the token cannot see it.
	ErrNotFound = errors.New("not found")
	// ErrForbidden means that the token lacks a permission. A spent rate limit is not this error.
	ErrForbidden = errors.New("forbidden")
	// ErrPlan means that the owner's plan has no rules for a private repository.
	ErrPlan = errors.New("this account's plan cannot block merges in a private repository")
	// ErrNoHost means that a remote is not known to be on a forge.
	ErrNoHost = errors.New("not on a GitHub host")
	// ErrNoToken means that the user is not logged in to the remote's host.
	ErrNoToken = errors.New("no GitHub token")
)

// Forge is one repository on a forge. It is safe for concurrent use.
//
// Issues and pull requests share one series of numbers.
type Forge interface {
	// Repo names the repository.
	Repo() Repo
	// CanWrite reports whether a user has write permission or more.
	CanWrite(ctx context.Context, login string) (bool, error)
	// RequiredChecks lists the checks that must pass before a merge into a branch.
	RequiredChecks(ctx context.Context, branch string) ([]string, error)
	// PushRules names the rules that could refuse a plain push to a branch, which need not exist.
	PushRules(ctx context.Context, branch string) ([]string, error)
	// WorkflowEnabled reports whether the workflow in a file may run. Its error is ErrNotFound if the forge knows none.
	WorkflowEnabled(ctx context.Context, file string) (bool, error)
	// Protect makes LoopContext a required check on the default branch.
	// Admins may bypass it in a pull request, which is how a broken policy is repaired.
	Protect(ctx context.Context) error

	// Pull reads a pull request. A number that names none is a usage fault.
	Pull(ctx context.Context, number int) (*Pull, error)
	// PullsFrom lists the pull requests, open or not, from an owner's branch, newest first.
	PullsFrom(ctx context.Context, owner, branch string) ([]Pull, error)
	// PullsInto lists the open pull requests whose base is a branch.
	PullsInto(ctx context.Context, branch string) ([]Pull, error)
	// CreatePull opens a pull request.
	CreatePull(ctx context.Context, pull NewPull) (*Pull, error)
	// EditPull changes a pull request.
	EditPull(ctx context.Context, number int, edit PullEdit) (*Pull, error)
	// SetDraft turns a pull request into a draft, or marks it ready for review.
	SetDraft(ctx context.Context, pull *Pull, draft bool) error
	// Merge merges a pull request only if its head is still head, and returns the
	// base's new tip. A moved head, a conflict or an unmet rule is a hold.
	Merge(ctx context.Context, number int, head record.ObjectID, method MergeMethod) (record.ObjectID, error)
	// Queue reads how a pull request stands with its base's merge queue.
	Queue(ctx context.Context, number int) (Queue, error)
	// Enqueue puts a pull request in the merge queue, only if its head is still head. A refusal is a hold.
	Enqueue(ctx context.Context, pull *Pull, head record.ObjectID) error
	// Shifts reads when a pull request's description and base last changed.
	Shifts(ctx context.Context, number int) (Shifts, error)
	// Reviews lists a pull request's reviews, oldest first.
	Reviews(ctx context.Context, number int) ([]Review, error)
	// ReviewComments lists the comments on a pull request's diff.
	ReviewComments(ctx context.Context, number int) ([]ReviewComment, error)

	// Issue reads an issue.
	Issue(ctx context.Context, number int) (*Issue, error)
	// CreateIssue files an issue.
	CreateIssue(ctx context.Context, title, body string) (*Issue, error)
	// SubIssues lists an issue's children.
	SubIssues(ctx context.Context, parent int) ([]Issue, error)
	// AddSubIssue makes child a sub-issue of parent.
	AddSubIssue(ctx context.Context, parent int, child *Issue) error

	// Comments lists the conversation of an issue or a pull request, oldest first.
	Comments(ctx context.Context, number int) ([]Comment, error)
	// WasEdited reports whether a comment's text was ever changed.
	WasEdited(ctx context.Context, comment Comment) (bool, error)
	// AddComment comments on an issue or a pull request.
	AddComment(ctx context.Context, number int, body string) (*Comment, error)

	// Statuses lists every status ever posted on a commit, newest first.
	Statuses(ctx context.Context, commit record.ObjectID) ([]Status, error)
	// Checks lists where each check stands on a commit, be it a status or a CI job.
	Checks(ctx context.Context, commit record.ObjectID) ([]Check, error)
	// Runs lists the latest CI runs, newest first. A filtered listing may lag, and old runs expire.
	Runs(ctx context.Context, filter RunFilter) ([]Run, error)
}

// Connector finds the forge that a git remote's URL points at. A front end
// chooses the Connector, and hands it to the layers below.
type Connector interface {
	// Locate names the remote's repository, and needs no login. Its error is ErrNoHost.
	Locate(remote string) (Repo, error)
	// Connect returns the remote's Forge, and makes no request. Its error is
	// ErrNoHost or ErrNoToken when there is no forge to ask.
	Connect(remote string) (Forge, error)
}

// Nowhere is the Connector to which no remote is on a forge.
type Nowhere struct{}

// Locate returns ErrNoHost.
func (Nowhere) Locate(string) (Repo, error) { return Repo{}, ErrNoHost }

// Connect returns ErrNoHost.
func (Nowhere) Connect(string) (Forge, error) { return nil, ErrNoHost }
