package gitstate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

// operation is the verb of a git command that can stop half-way, or "" for none.
type operation string

const (
	merging    operation = "merge"
	rebasing   operation = "rebase"
	picking    operation = "cherry-pick"
	reverting  operation = "revert"
	applying   operation = "am"
	bisecting  operation = "bisect"
	notStopped operation = ""
)

// RequireIdle refuses if any worktree is in the middle of an operation on a local branch.
// A commit of ours would be lost when that is aborted, or keep it from being aborted.
func (r *Repo) RequireIdle(ctx context.Context, branch string) error {
	for _, dir := range r.gitDirs() {
		op, err := r.operationOn(ctx, dir, Heads+branch)
		if err != nil {
			return fmt.Errorf("look for an unfinished git command: %w", err)
		}
		if op == notStopped {
			continue
		}
		name, where := "a "+string(op), ""
		if op == applying {
			name = "a git am"
		}
		if string(dir) != r.GitDir {
			where = " in " + dir.checkout()
		}
		finish := fmt.Sprintf("git %s --continue or --abort", op)
		if op == bisecting {
			finish = "git bisect reset"
		}
		return fault.Heldf("%s of %s is under way%s; finish it with %s", name, branch, where, finish)
	}
	return nil
}

// Rebasing returns the branch that this checkout is in the middle of rebasing, or "".
func (r *Repo) Rebasing() string {
	name, isBranch := strings.CutPrefix(gitDir(r.GitDir).rebasedRef(), Heads)
	if !isBranch {
		return ""
	}
	return name
}

// gitDirs returns the git directory of each worktree that still exists.
func (r *Repo) gitDirs() []gitDir {
	dirs := []gitDir{gitDir(r.CommonDir)}
	linked, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // Most repositories have none.
	for _, entry := range linked {
		dir := gitDir(filepath.Join(r.CommonDir, "worktrees", entry.Name()))
		if exists(dir.checkout()) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// operationOn returns what one worktree is doing to a ref. It starts git only if something is under way there.
func (r *Repo) operationOn(ctx context.Context, dir gitDir, ref string) (operation, error) {
	// These two detach HEAD, and note their branch in a file.
	switch {
	case dir.rebasedRef() == ref || slices.Contains(strings.Fields(dir.read("rebase-merge/update-refs")), ref):
		return rebasing, nil
	case Heads+dir.read("BISECT_START") == ref:
		return bisecting, nil
	}
	git := gitcmd.Git{Dir: r.Top, Env: proc.Without(r.Git.Env, locationVars...)}.WithEnv("GIT_DIR=" + string(dir))
	op, err := operationOnHead(ctx, git, dir)
	if err != nil {
		return notStopped, err
	}
	if op == notStopped {
		return notStopped, nil
	}
	head, err := git.Line(ctx, "rev-parse", "--symbolic-full-name", "HEAD")
	if head != ref {
		return notStopped, err
	}
	return op, nil
}

// operationOnHead returns the operation that has stopped on whatever a worktree has checked out.
func operationOnHead(ctx context.Context, git gitcmd.Git, dir gitDir) (operation, error) {
	switch todo := dir.read("sequencer/todo"); {
	case dir.has("MERGE_HEAD"):
		return merging, nil
	case dir.has("rebase-apply/applying"):
		return applying, nil
	case strings.HasPrefix(todo, "revert"):
		return reverting, nil
	case todo != "":
		return picking, nil
	case !dir.has("MERGE_MSG"):
		return notStopped, nil
	}
	// A single pick or revert leaves a message and a ref. The ref need not be a file.
	for ref, op := range map[string]operation{"CHERRY_PICK_HEAD": picking, "REVERT_HEAD": reverting} {
		id, err := git.Line(ctx, "rev-parse", "--revs-only", ref)
		if err != nil {
			return notStopped, err
		}
		if id != "" {
			return op, nil
		}
	}
	return notStopped, nil
}

// gitDir is the git directory of one worktree.
type gitDir string

func (d gitDir) has(file string) bool { return exists(filepath.Join(string(d), file)) }

// read returns the text of a file, or "" if there is none.
func (d gitDir) read(file string) string {
	data, _ := os.ReadFile(filepath.Join(string(d), file))
	return strings.TrimSpace(string(data))
}

func (d gitDir) rebasedRef() string {
	return d.read("rebase-merge/head-name") + d.read("rebase-apply/head-name")
}

// checkout returns the directory of the worktree's files.
func (d gitDir) checkout() string {
	dotGit := d.read("gitdir")
	if !filepath.IsAbs(dotGit) {
		dotGit = filepath.Join(string(d), dotGit)
	}
	return filepath.Dir(dotGit)
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
