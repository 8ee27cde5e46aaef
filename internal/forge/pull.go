package forge

import (
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Pull is a pull request.
type Pull struct {
	// ID is the forge's own handle. People use Number.
	ID     string
	Number int
	URL    string
	Title  string
	Body   string
	User   User
	Draft  bool

	Head, Base Side
	// Ref is where the base repository keeps the head, be it a fork's or a deleted branch's.
	Ref string
	// DefaultBranch is that of the base repository.
	DefaultBranch string

	CreatedAt time.Time
	// UpdatedAt moves with every push, edit, review and comment.
	UpdatedAt time.Time
	// ClosedAt and MergedAt are zero until then.
	ClosedAt, MergedAt time.Time
	// MergedBy is missing from listings.
	MergedBy User
	// MergeCommit is, once merged, the merge commit, the squashed commit or the last rebased one.
	MergeCommit record.ObjectID
}

// Side is a pull request's head or base.
type Side struct {
	Branch string
	Commit record.ObjectID
	// Repo is the zero value when a fork was deleted.
	Repo Repo
}

// Open reports whether the pull request is neither closed nor merged.
func (p *Pull) Open() bool { return p.ClosedAt.IsZero() }

// Merged reports whether the pull request was merged.
func (p *Pull) Merged() bool { return !p.MergedAt.IsZero() }

// FromFork reports whether the head is in another repository than the base.
func (p *Pull) FromFork() bool { return p.Head.Repo != p.Base.Repo }

// NewPull asks for a pull request.
type NewPull struct {
	Title string
	Body  string
	// Head is "<owner>:<branch>".
	Head  string
	Base  string
	Draft bool
}

// PullEdit changes the fields that are set.
type PullEdit struct {
	Body string
	// Base retargets the pull request.
	Base string
}

// MergeMethod is how a pull request's commits reach its base.
type MergeMethod string

// The merge methods.
const (
	MergeCommit MergeMethod = "merge"
	Squash      MergeMethod = "squash"
	Rebase      MergeMethod = "rebase"
)

// Shifts says when a pull request last changed in the ways that leave its head
// as it was. A time is zero if that never happened.
type Shifts struct {
	// Description is the last edit of the description.
	Description time.Time
	// Base is the last retarget, or rewrite of the base branch.
	Base time.Time
}

// ReviewState is the answer that a review gave.
type ReviewState string

// The states of a review that decide something. Others only comment.
const (
	Approved         ReviewState = "APPROVED"
	ChangesRequested ReviewState = "CHANGES_REQUESTED"
	Dismissed        ReviewState = "DISMISSED"
)

// Review is a review of a pull request.
type Review struct {
	ID    int64
	URL   string
	Body  string
	User  User
	State ReviewState
	// Commit is the head that was reviewed.
	Commit      record.ObjectID
	SubmittedAt time.Time
}

// ReviewComment is a comment on a pull request's diff.
type ReviewComment struct {
	Comment
	Path string
	// Line is 0 once the line has left the diff.
	Line int
	// InReplyTo is the ID of the comment that began the thread, or 0 if this one did.
	InReplyTo int64
	// Review is the ID of the review that it came with.
	Review int64
	// Made is where it was put, which no later push changes.
	Made DiffPlace
}

// DiffPlace is a line in the diff of one commit of a pull request.
type DiffPlace struct {
	Commit record.ObjectID
	// Line is the last of the lines that were picked, or 0 for the whole file.
	Line int
	Side record.Side
	// Hunk is a unified diff's hunk, from its header as far as that line.
	Hunk string
}
