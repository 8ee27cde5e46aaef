package gitstate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// Hooks finds, defines and fires git's hooks, and reads what a running hook is asked about.
type Hooks struct {
	git      gitcmd.Git
	gitDir   string
	settings Settings
}

// HooksDir returns the directory whose hooks git runs, which core.hooksPath may name.
func (h Hooks) HooksDir(ctx context.Context) (string, error) {
	dir, err := h.git.Line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
	return filepath.Clean(dir), err
}

// ConfigHooks lists the names of the hooks that git config defines. Git runs
// them from version 2.54, beside those in HooksDir.
func (h Hooks) ConfigHooks() ([]string, error) {
	values, err := h.settings.values()
	if err != nil {
		return nil, err
	}
	var names []string
	for key := range values {
		rest, isHook := strings.CutPrefix(key, "hook.")
		name, isCommand := strings.CutSuffix(rest, ".command")
		if isHook && isCommand {
			names = append(names, name)
		}
	}
	return names, nil
}

// AddConfigHook defines a hook in the repository's config.
func (h Hooks) AddConfigHook(ctx context.Context, name, event, command string) error {
	// An event with no command would stop git, so the command comes first.
	if err := h.settings.SetConfig(ctx, "hook."+name+".command", command); err != nil {
		return err
	}
	return h.settings.SetConfig(ctx, "hook."+name+".event", event)
}

// RemoveConfigHook deletes a hook from the repository's config.
func (h Hooks) RemoveConfigHook(ctx context.Context, name string) error {
	return h.git.Write(ctx, nil, "config", "--local", "--remove-section", "hook."+name)
}

// FireHook has git run one hook of an event and no other, and returns what it
// printed: the config hook with a name or, for no name, the file in HooksDir.
func (h Hooks) FireHook(ctx context.Context, event, name string, env ...string) (string, error) {
	all, err := h.ConfigHooks()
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
	cmd := h.git.WithEnv(env...).Cmd(append(args, "hook", "run", "--ignore-missing", event)...)
	var out strings.Builder
	_, err = proc.Supervise(ctx, proc.Job{Cmd: cmd, Stdout: &out, Stderr: &out})
	return out.String(), err
}

// Staged returns what the commit in hand changes. In a hook, that is read from
// the index that `commit -a` or `commit PATH` has made for it.
func (h Hooks) Staged(ctx context.Context, head record.ObjectID) (record.Change, error) {
	fields, err := h.git.Fields(ctx, "diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index",
		"--ignore-submodules=none", string(head), "--")
	if err != nil {
		return nil, err
	}
	var change record.Change
	for ; len(fields) > 1; fields = fields[2:] {
		change = append(change, parseRaw(fields[0], fields[1]))
	}
	return change, nil
}

// MergeHeads lists the commits that are being merged into this checkout.
func (h Hooks) MergeHeads() ([]record.ObjectID, error) {
	data, err := os.ReadFile(filepath.Join(h.gitDir, "MERGE_HEAD"))
	if err == nil {
		return objectIDs(strings.Fields(string(data))), nil
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("find what is being merged: %w", err)
	}
	// Git runs pre-merge-commit before it writes MERGE_HEAD, and names them only here.
	var heads []string
	for _, entry := range h.git.Env {
		if rest, ok := strings.CutPrefix(entry, "GITHEAD_"); ok {
			id, _, _ := strings.Cut(rest, "=")
			heads = append(heads, id)
		}
	}
	return objectIDs(heads), nil
}

// RecentCommits lists commits that a file in the index may have been taken
// from: all that a ref or a reflog names, and the last of HEAD's history.
func (h Hooks) RecentCommits(ctx context.Context) ([]record.ObjectID, error) {
	tips, err := h.git.Lines(ctx, "rev-list", "--no-walk", "--ignore-missing", "--all", "--reflog",
		"MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD", "ORIG_HEAD", "FETCH_HEAD", "--")
	if err != nil {
		return nil, err
	}
	history, err := h.git.Lines(ctx, "rev-list", "--max-count=1000", "HEAD", "--")
	if err != nil {
		return nil, err
	}
	return objectIDs(slices.Concat(tips, history)), nil
}
