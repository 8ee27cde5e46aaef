package gitstate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Private lists the commits of a local branch that no other ref holds, newest first. Replacing
// them rewrites nothing that was pushed, tagged or built on. It lists at most limit.
// A clone that would not have noted a push of the branch has none.
func (r *Repo) Private(ctx context.Context, b Branch, limit int) ([]record.ObjectID, error) {
	noted, err := r.notesPushes(b.Name)
	if !noted {
		return nil, err
	}
	ids, err := r.Git.Lines(ctx, "rev-list", fmt.Sprint("--max-count=", limit), string(b.Tip.ID),
		"--not", "--exclude="+b.Name, "--branches", "--remotes", "--tags")
	return objectIDs(ids), err
}

// IsPrivate reports whether a local branch's tip is among its Private commits.
func (r *Repo) IsPrivate(ctx context.Context, b Branch) (bool, error) {
	private, err := r.Private(ctx, b, 1)
	return len(private) > 0, err
}

// notesPushes reports whether a push of a branch leaves a remote-tracking ref. Git keeps one only for
// what a remote's refspecs fetch: so not in a clone made with --single-branch or --depth, nor for a URL.
func (s Settings) notesPushes(branch string) (bool, error) {
	values, err := s.values()
	if err != nil {
		return false, err
	}
	for _, key := range []string{"branch." + branch + ".remote", "branch." + branch + ".pushremote"} {
		for _, remote := range values[key] {
			if remote != "." && values["remote."+remote+".url"] == nil {
				return false, nil
			}
		}
	}
	for key := range values {
		section, isURL := strings.CutSuffix(key, ".url")
		if isURL && strings.HasPrefix(section, "remote.") && !tracksAll(values[section+".fetch"]) {
			return false, nil
		}
	}
	return true, nil
}

// tracksAll reports whether refspecs keep a remote-tracking ref for every branch.
func tracksAll(refspecs []string) bool {
	all := func(spec string) bool { return strings.HasPrefix(strings.TrimPrefix(spec, "+"), Heads+"*:"+RemoteRefs) }
	except := func(spec string) bool { return strings.HasPrefix(spec, "^") }
	return slices.ContainsFunc(refspecs, all) && !slices.ContainsFunc(refspecs, except)
}

// Narrow reports whether a plain `git fetch` leaves out some of origin's branches.
func (s Settings) Narrow() bool {
	values, _ := s.values() // It only words advice, for which a config that cannot be read is a usual one.
	section := "remote." + OriginName
	return values[section+".url"] != nil && !tracksAll(values[section+".fetch"])
}

// HowToTrack is the command that brings one more of origin's branches into a Narrow clone.
// It names the branch by a pattern: once a branch that is named exactly has been merged and
// deleted, every fetch and pull fails. The name "" stands for every branch.
func HowToTrack(branch string) string {
	pattern := phrase.ShellWord(branch + "*")
	return fmt.Sprintf("git remote set-branches --add %s %s && git fetch %[1]s", OriginName, pattern)
}
