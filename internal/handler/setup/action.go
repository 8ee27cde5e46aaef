package setup

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/forge"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Action is where workflows take the Action from.
type Action struct {
	// Repo is "<owner>/<repo>", and Ref a tag, a branch or a commit there.
	Repo, Ref string
	// Commit is what Ref names, or "" if that is not known.
	Commit record.ObjectID
}

// ParseAction reads "<owner>/<repo>@<ref>".
func ParseAction(s string) (Action, error) {
	name, ref, _ := strings.Cut(s, "@")
	_, err := forge.ParseRepo(name)
	badRepo := err != nil
	badRef := slices.ContainsFunc(strings.Split(ref, "/"), func(part string) bool { return !record.IsName(part) })
	if badRepo || badRef {
		return Action{}, fault.Usagef("--action takes OWNER/REPO@REF, "+
			"the repository and the tag or commit that you got git pdca from, and %q is not that", s)
	}
	action := Action{Repo: name, Ref: ref}
	if regexp.MustCompile(`^[0-9a-f]{40}$`).MatchString(ref) {
		action.Commit = record.ObjectID(ref)
	}
	return action, nil
}

// String returns what follows "uses:". Where it pins a commit, a comment names the ref, as Dependabot expects.
func (a Action) String() string {
	if a.Commit == "" || string(a.Commit) == a.Ref {
		return a.Repo + "@" + a.Ref
	}
	return a.Repo + "@" + string(a.Commit) + " # " + a.Ref
}

// Pin looks up the Action's commit on the server that has our own repository at url.
// It returns the Action as it is if that server cannot say.
func (s *Setup) Pin(ctx context.Context, action Action, url string, ours forge.Repo) Action {
	at := strings.LastIndex(url, ours.String())
	if action.Commit != "" || at < 0 {
		return action
	}
	action.Commit, _ = s.Repo.RemoteCommit(ctx, url[:at]+action.Repo, action.Ref) // The ref works unpinned too.
	return action
}
