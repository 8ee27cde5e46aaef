package gitstate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// HooksDir returns the directory whose hooks git runs, which core.hooksPath may name.
func (r *Repo) HooksDir(ctx context.Context) (string, error) {
	dir, err := r.GitLine(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return filepath.Clean(dir), err
}

// ConfigHooks lists the names of the hooks that git config defines. Git runs
// them from version 2.54, beside those in HooksDir.
func (r *Repo) ConfigHooks() ([]string, error) {
	values, err := r.config()
	var names []string
	for key := range values {
		rest, isHook := strings.CutPrefix(key, "hook.")
		if name, ok := strings.CutSuffix(rest, ".command"); ok && isHook {
			names = append(names, name)
		}
	}
	return names, err
}

// AddConfigHook defines a hook in the repository's config.
func (r *Repo) AddConfigHook(ctx context.Context, name, event, command string) error {
	// An event with no command would stop git, so the command comes first.
	if err := r.SetConfig(ctx, "hook."+name+".command", command); err != nil {
		return err
	}
	return r.SetConfig(ctx, "hook."+name+".event", event)
}

// RemoveConfigHook deletes a hook from the repository's config.
func (r *Repo) RemoveConfigHook(ctx context.Context, name string) error {
	_, err := r.Git(ctx, "config", "--local", "--remove-section", "hook."+name)
	return err
}

// FireHook has git run one hook of an event and no other, and returns what it
// printed: the config hook with a name or, for no name, the file in HooksDir.
func (r *Repo) FireHook(ctx context.Context, event, name string, env ...string) (string, error) {
	all, err := r.ConfigHooks()
	if err != nil {
		return "", err
	}
	var args []string
	for _, other := range all {
		if other != name {
			args = append(args, "-c", "hook."+other+".enabled=false")
		}
	}
	if name != "" {
		args = append(args, "-c", "core.hooksPath="+os.DevNull)
	}
	cmd := r.Command(append(args, "hook", "run", "--ignore-missing", event)...)
	cmd.Env = slices.Concat(cmd.Env, env)
	var out strings.Builder
	_, err = proc.Supervise(ctx, proc.Job{Cmd: cmd, Stdout: &out, Stderr: &out})
	return out.String(), err
}

// Staged returns what the commit in hand changes. In a hook, that is read from
// the index that `commit -a` or `commit PATH` has made for it.
func (r *Repo) Staged(ctx context.Context, head record.ObjectID) (record.Change, error) {
	out, err := r.Git(ctx, "diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index", "--ignore-submodules=none", string(head), "--")
	var change record.Change
	// Each file is ":<old mode> <new mode> <old id> <new id> <status>", then its path.
	for fields := splitNUL(out); len(fields) > 1; fields = fields[2:] {
		f, about := record.FileChange{Path: fields[1]}, strings.Fields(fields[0][1:])
		if about[4] != "A" {
			f.OldMode, f.Old = record.Mode(about[0]), record.ObjectID(about[2])
		}
		if about[4] != "D" {
			f.NewMode, f.New = record.Mode(about[1]), record.ObjectID(about[3])
		}
		change = append(change, f)
	}
	return change, err
}

// MergeHeads lists the commits that are being merged into this checkout.
func (r *Repo) MergeHeads() ([]record.ObjectID, error) {
	// Git runs pre-merge-commit before it writes MERGE_HEAD, and names them only here.
	var heads []string
	for _, entry := range r.env {
		if rest, ok := strings.CutPrefix(entry, "GITHEAD_"); ok {
			id, _, _ := strings.Cut(rest, "=")
			heads = append(heads, id)
		}
	}
	data, err := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD"))
	if errors.Is(err, fs.ErrNotExist) {
		return objectIDs(heads), nil
	}
	return objectIDs(strings.Fields(string(data))), err
}

// RecentCommits lists commits that a file in the index may have been taken
// from: all that a ref or a reflog names, and the last of HEAD's history.
func (r *Repo) RecentCommits(ctx context.Context) ([]record.ObjectID, error) {
	tips, err := r.Git(ctx, "rev-list", "--no-walk", "--ignore-missing", "--all", "--reflog",
		"MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "ORIG_HEAD", "FETCH_HEAD", "--")
	if err != nil {
		return nil, err
	}
	history, err := r.Git(ctx, "rev-list", "--max-count=1000", "HEAD", "--")
	return objectIDs(slices.Concat(lines(tips), lines(history))), err
}

// RemoteTrees returns the tree of a branch on each remote that has it.
func (r *Repo) RemoteTrees(ctx context.Context, branch string) ([]record.ObjectID, error) {
	out, err := r.Git(ctx, "for-each-ref", "--format=%(tree)", "refs/remotes/*/"+branch)
	return objectIDs(lines(out)), err
}
