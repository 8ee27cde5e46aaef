package gitstate

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

// Settings is git's config, as it was when it was first asked for.
type Settings struct {
	git    gitcmd.Git
	values func() (map[string][]string, error)
}

func newSettings(ctx context.Context, git gitcmd.Git) Settings {
	read := func() (map[string][]string, error) { return readConfig(ctx, git) }
	return Settings{git: git, values: sync.OnceValues(read)}
}

func readConfig(ctx context.Context, git gitcmd.Git) (map[string][]string, error) {
	entries, err := git.Fields(ctx, "config", "--list", "-z")
	if err != nil {
		return nil, err
	}
	values := map[string][]string{}
	for _, entry := range entries {
		key, value, hasValue := strings.Cut(entry, "\n")
		if !hasValue {
			value = "true"
		}
		values[key] = append(values[key], value)
	}
	return values, nil
}

// Config returns the value of a git config key, or "".
func (s Settings) Config(key string) (string, error) {
	values, err := s.values()
	if err != nil {
		return "", err
	}
	// Git lower-cases all of a key but its subsection.
	first, last := strings.Index(key, "."), strings.LastIndex(key, ".")
	all := values[strings.ToLower(key[:first])+key[first:last]+strings.ToLower(key[last:])]
	if len(all) == 0 {
		return "", nil
	}
	return all[len(all)-1], nil
}

// ConfigBool reads a key by git's rules for booleans. Unset is false.
func (s Settings) ConfigBool(key string) (bool, error) {
	value, err := s.Config(key)
	if err != nil {
		return false, err
	}
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(value)), nil
}

// SetConfig writes a key to the repository's config. Config does not see it.
func (s Settings) SetConfig(ctx context.Context, key, value string) error {
	return s.git.Write(ctx, nil, "config", "--local", "--", key, value)
}

// Identity returns the e-mail address that git would commit with.
func (s Settings) Identity(ctx context.Context) (string, error) {
	ident, err := s.git.Line(ctx, "var", "GIT_AUTHOR_IDENT")
	if proc.ExitCode(err) > 0 {
		return "", fault.Usagef("git does not know who you are; set user.name and user.email with git config")
	}
	if err != nil {
		return "", err
	}
	var author object.Signature
	author.Decode([]byte(ident))
	return author.Email, nil
}
