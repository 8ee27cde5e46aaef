package forge

import (
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
)

// Repo names a repository on a forge. The zero value is one that was deleted, or is not known.
type Repo struct{ Owner, Name string }

// ParseRepo reads "<owner>/<repo>". Both parts are then safe in a URL's path.
func ParseRepo(s string) (Repo, error) {
	owner, name, _ := strings.Cut(s, "/")
	if !isName(owner) || !isName(name) {
		return Repo{}, fault.Usagef("%q is not a repository: write OWNER/REPO", s)
	}
	return Repo{Owner: owner, Name: name}, nil
}

func isName(s string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	onlyDots := strings.Trim(s, ".") == ""
	return !onlyDots && strings.Trim(s, allowed) == ""
}

// String returns "<owner>/<repo>", or "" for the zero value.
func (r Repo) String() string {
	if r == (Repo{}) {
		return ""
	}
	return r.Owner + "/" + r.Name
}

// Is reports whether "<owner>/<repo>" names r. Letter case does not matter.
func (r Repo) Is(name string) bool { return strings.EqualFold(r.String(), name) }
