package workspace

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	modeSubmodule  = "160000"
	attributesFile = ".gitattributes"
)

// checkout is the files of one repository in a worktree: the project itself, or one of its submodules.
//
// It has two git directories. Ours lies in the slot's store, and its index says what we wrote. The one in the
// checkout is for whoever works there. It is made anew for each of them, and we never run git by it.
type checkout struct {
	// Path is from the worktree's root. It is "" for the project itself.
	Path   string
	Commit record.ObjectID
	// Conversion identifies the filters that made the files.
	Conversion record.Digest
	// Links are the commits of its submodules, by their paths in it.
	Links map[string]record.ObjectID
}

func (w *Worktree) dirOf(c checkout) string { return w.Path(c.Path) }

func (w *Worktree) gitDirOf(c checkout) string {
	return w.inStore("git-" + record.NewFields("checkout").Add(c.Path).Digest().Short())
}

// gitIn runs git in a checkout, by our own git directory.
func (w *Worktree) gitIn(c checkout) gitcmd.Git {
	env := proc.Without(w.repo.Git.Env, "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY")
	git := gitcmd.Git{Dir: w.dirOf(c), Env: env, CommonDir: w.gitDirOf(c)}
	return git.WithEnv("GIT_DIR="+git.CommonDir, "GIT_WORK_TREE="+git.Dir)
}

// update brings a checkout that has no stray files to a commit. It returns the checkout as it then is,
// and the paths in it that the two commits do not share.
func (w *Worktree) update(
	ctx context.Context, old checkout, from source, commit record.ObjectID,
) (_ checkout, changed []string, err error) {
	git := w.gitIn(old)
	now := checkout{Path: old.Path, Commit: commit, Conversion: from.conversion()}
	now.Links, changed, err = compare(ctx, git, old, commit)
	if err != nil {
		return now, nil, err
	}
	for link := range old.Links {
		if now.Links[link] != "" {
			continue
		}
		// Git leaves a submodule's files where they are. Some of them may be setup's.
		w.state.Setup = ""
		if err := removeAll(w.Path(path.Join(old.Path, link))); err != nil {
			return now, nil, err
		}
	}
	reconvert := old.Conversion != now.Conversion || slices.ContainsFunc(changed, isAttributes)
	if err := w.writeFiles(ctx, old, commit, reconvert); err != nil {
		return now, nil, err
	}
	return now, changed, w.lendGitDir(now, from)
}

// writeFiles makes a checkout's files and our index those of a commit. With reconvert it writes every file:
// git would not, when only the way from a blob to its file has changed.
func (w *Worktree) writeFiles(ctx context.Context, old checkout, commit record.ObjectID, reconvert bool) error {
	readTree := func(args ...string) error {
		return w.gitIn(old).Run(ctx, plainly(append([]string{"read-tree", "-u"}, args...)...)...)
	}
	switch {
	case old.Commit == "":
	case reconvert:
		if err := readTree("--reset", string(gitstate.EmptyTree)); err != nil {
			return err
		}
	case w.incomplete:
	case old.Commit == commit:
		return nil
	default:
		// A two-way merge looks only at the files that change. It refuses to overwrite one that is kept.
		if readTree("-m", string(old.Commit), string(commit)) == nil {
			return nil
		}
	}
	return readTree("--reset", string(commit))
}

func isAttributes(file string) bool { return path.Base(file) == attributesFile }

// compare returns the submodules that a commit has, and the paths in which it differs from a checkout's.
func compare(
	ctx context.Context, git gitcmd.Git, old checkout, commit record.ObjectID,
) (links map[string]record.ObjectID, changed []string, err error) {
	// Git would read the whole index, to no purpose.
	git = git.WithEnv("GIT_INDEX_FILE=" + filepath.Join(git.CommonDir, "no-index"))
	fields, err := git.Fields(ctx, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none",
		string(cmp.Or(old.Commit, gitstate.EmptyTree)), string(commit), "--")
	if err != nil {
		return nil, nil, err
	}
	links = map[string]record.ObjectID{}
	maps.Copy(links, old.Links)
	for pair := range slices.Chunk(fields, 2) {
		// The first of a pair is ":OLD-MODE NEW-MODE OLD-ID NEW-ID STATUS".
		entry, file := strings.Fields(pair[0]), pair[1]
		changed = append(changed, file)
		delete(links, file)
		if entry[1] == modeSubmodule {
			links[file] = record.ObjectID(entry[3])
		}
	}
	return links, changed, nil
}

// lendGitDir gives a checkout a new .git, so that git works there and changes nothing of the user's.
func (w *Worktree) lendGitDir(c checkout, from source) error {
	ours, theirs := w.gitDirOf(c), filepath.Join(w.dirOf(c), ".git")
	if err := removeAll(theirs); err != nil {
		return err
	}
	if err := from.writeGitDir(theirs, c.Commit, ours); err != nil {
		return err
	}
	return errors.Join(from.writeRefs(theirs), copyFile(filepath.Join(ours, "index"), filepath.Join(theirs, "index")))
}

// touched lists the tracked files of a checkout that may have been written since we wrote them.
func (w *Worktree) touched(ctx context.Context, c checkout) ([]string, error) {
	return w.gitIn(c).Fields(ctx, "diff-files", "--name-only", "-z", "--ignore-submodules=all")
}

// Modified lists the tracked files that are no longer as they were checked out, those of submodules too.
func (w *Worktree) Modified(ctx context.Context) ([]string, error) {
	var modified []string
	for _, c := range w.state.Checkouts {
		if !isDir(w.dirOf(c)) {
			modified = append(modified, cmp.Or(c.Path, "."))
			continue
		}
		files, err := w.modifiedIn(ctx, c)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			modified = append(modified, path.Join(c.Path, file))
		}
	}
	return modified, nil
}

// modifiedIn compares each touched file with a second checkout of it. Its blob would not do: some files, such as one
// committed with CRLF before it was marked as text, differ from that as soon as git has written them.
func (w *Worktree) modifiedIn(ctx context.Context, c checkout) ([]string, error) {
	files, err := w.touched(ctx, c)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, nil
	}
	pristine := w.inStore("pristine")
	defer os.RemoveAll(pristine)
	_, err = w.gitIn(c).Feed(ctx, strings.Join(files, "\x00"),
		"checkout-index", "--force", "--prefix="+filepath.ToSlash(pristine)+"/", "-z", "--stdin")
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(files, func(file string) bool {
		return sameFile(filepath.Join(pristine, file), filepath.Join(w.dirOf(c), file))
	}), nil
}
