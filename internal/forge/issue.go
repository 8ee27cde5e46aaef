package forge

import "time"

// MaxBody is the most characters that a comment or a description may hold.
const MaxBody = 65536

// UserKind says what stands behind an account.
type UserKind string

// The kinds of account that matter. Others, such as an organisation's, have the empty kind.
const (
	Person UserKind = "person"
	App    UserKind = "app"
)

// User is an account. It is the zero value where the forge no longer knows one.
type User struct {
	Login string
	Kind  UserKind
}

// IsPerson reports whether the account is a person's.
func (u User) IsPerson() bool { return u.Kind == Person }

// IsApp reports whether the account is an app's, such as a workflow's token.
func (u User) IsApp() bool { return u.Kind == App }

// Issue is a ticket.
type Issue struct {
	// ID is the forge's own handle. People use Number.
	ID     int64
	Number int
	URL    string
	Title  string
	Body   string
	User   User
	// ClosedAt is zero while the issue is open.
	ClosedAt time.Time
	// IsPull is set when the number belongs to a pull request.
	IsPull bool
}

// Comment is a comment in the conversation of an issue or a pull request.
type Comment struct {
	ID int64
	// Node is the forge's other handle on it.
	Node string
	URL  string
	Body string
	// User wrote the comment. An edit by someone else does not change that.
	User      User
	CreatedAt time.Time
	// UpdatedAt is after CreatedAt if the comment was edited, and now and then if it was not.
	UpdatedAt time.Time
}
