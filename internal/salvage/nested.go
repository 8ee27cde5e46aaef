package salvage

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// openRepositories makes git store the files of each repository inside the workspace. It would store only
// the id of a commit that nobody else has. A submodule that is clean, at a commit that others have, stays one.
func (x *index) openRepositories(ctx context.Context) error {
	seen := map[string]bool{}
	// To open one repository may show others inside it.
	for {
		dirs, err := x.repositories(ctx)
		if err != nil {
			return err
		}
		var plain []string
		for _, dir := range dirs {
			if seen[dir] {
				continue
			}
			seen[dir] = true
			stays, err := x.staysSubmodule(ctx, dir)
			if err != nil {
				return fmt.Errorf("examine the repository %s: %w", dir, err)
			}
			if !stays {
				plain = append(plain, dir)
			}
		}
		if len(plain) == 0 {
			return nil
		}
		if err := x.treatAsPlain(ctx, plain); err != nil {
			return err
		}
	}
}

// repositories lists the directories that git does not look into.
func (x *index) repositories(ctx context.Context) ([]string, error) {
	entries, err := x.git.Fields(ctx, plainly("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard")...)
	var dirs []string
	for _, entry := range entries {
		// An entry is "? PATH" or "H MODE ID STAGE\tPATH". Only a repository's path ends in a slash.
		tag, rest, _ := strings.Cut(entry, " ")
		switch {
		case tag == "?" && strings.HasSuffix(rest, "/"):
			dirs = append(dirs, strings.TrimSuffix(rest, "/"))
		case tag != "?" && strings.HasPrefix(rest, string(record.ModeSubmodule)):
			_, dir, _ := strings.Cut(rest, "\t")
			dirs = append(dirs, dir)
		}
	}
	return dirs, err
}

// staysSubmodule reports whether the id of a commit says all that a directory
// holds. If it is a submodule and holds more, it joins editedSubmodules.
func (x *index) staysSubmodule(ctx context.Context, dir string) (bool, error) {
	full := filepath.Join(x.site.Dir, dir)
	if files, _ := os.ReadDir(full); len(files) == 0 {
		return true, nil // It is not checked out, or it is gone.
	}
	commit, err := x.repo.Commit(x.site.Commit)
	if err != nil {
		return false, err
	}
	recorded, err := x.repo.Lookup(commit.Tree, dir)
	if err != nil {
		return false, err
	}
	if recorded.Mode != record.ModeSubmodule {
		recorded = gitstate.Entry{}
		if !x.isDeclared(ctx, dir) {
			return false, nil
		}
	}
	edited, err := holdsOwnWork(ctx, full, recorded.ID)
	if edited {
		x.editedSubmodules = append(x.editedSubmodules, dir)
	}
	return !edited, err
}

// isDeclared reports whether the workspace's .gitmodules has a directory.
func (x *index) isDeclared(ctx context.Context, dir string) bool {
	// Git fails if there is no such file or key.
	paths, _ := x.git.Fields(ctx, "config", "-z", "--file=.gitmodules", "--get-regexp", `^submodule\..*\.path$`)
	return slices.ContainsFunc(paths, func(entry string) bool { return strings.HasSuffix(entry, "\n"+dir) })
}

// holdsOwnWork reports whether a submodule has edits, or a commit that neither its remote nor the recorded one has.
func holdsOwnWork(ctx context.Context, dir string, recorded record.ObjectID) (bool, error) {
	if !exists(filepath.Join(dir, ".git")) {
		return true, nil // Files were written where it was not checked out.
	}
	git := gitcmd.Git{Dir: dir, Env: proc.UntrustedEnv()}.WithEnv("GIT_OPTIONAL_LOCKS=0")
	edits, err := git.Output(ctx,
		plainly("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none")...)
	if err != nil {
		return false, err
	}
	if edits != "" {
		return true, nil
	}
	own, err := git.Output(ctx, "rev-list", "-1", "--ignore-missing", "HEAD",
		"--not", "--remotes", "--tags", cmp.Or(string(recorded), "--remotes"))
	return own != "", err
}

// treatAsPlain makes git look into repositories as into any directory, which it does if the index has a
// file there. The entry that this adds names no real file, so `git add --all` drops it again.
func (x *index) treatAsPlain(ctx context.Context, dirs []string) error {
	var entries strings.Builder
	for _, dir := range dirs {
		fmt.Fprintf(&entries, "%s %s\t%s/.pdca-absent\x00", record.ModeFile, gitstate.BlobID(nil), dir)
	}
	_, err := x.git.Feed(ctx, entries.String(), plainly("update-index", "-z", "--index-info")...)
	return err
}

func isBelow(file, dir string) bool { return strings.HasPrefix(file, dir+"/") }
