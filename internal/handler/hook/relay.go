package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

// A relay shares the hooks with a directory that core.hooksPath names, such as husky's, on a git that has no
// config hooks. That directory is tracked, shared or written anew by each `npm install`, so we cannot write there.
//
//	git ---> .git/pdca-hooks/pre-commit ---> our hook ---> <core.hooksPath>/pre-commit
//
// The user's setting stays as it is. An included file overrides it, so that husky can set it again, and
// only while the repository is where it was: once it moves, git goes back to the user's directory.
type relay struct {
	repo *gitstate.Repo
}

const (
	relayName = "pdca-hooks"

	// findTheirs sets $theirs to the hook that git would have run. The setting is read each time, as git does.
	findTheirs = `dir=$(git config --type=path --get-all core.hooksPath | grep -v '/` + relayName + `$' | tail -n 1)
theirs=${dir:-$(git rev-parse --git-common-dir)/hooks}/${0##*/}
`
	runTheirs = "[ -x \"$theirs\" ] || exit 0\nexec \"$theirs\" \"$@\"\n"
)

// relayed are the hooks that are passed on whether or not the user has them yet. Any
// other is passed on only if they have it: git calls it too often, or acts otherwise if it exists.
func relayed() []string {
	return []string{
		"applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg",
		"commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push", "post-rewrite",
		"pre-auto-gc", "sendemail-validate",
	}
}

func (r relay) dir() string { return filepath.Join(r.repo.CommonDir, relayName) }

// install relays the hooks of the directory theirs. command returns the shell code of one of ours.
func (r relay) install(ctx context.Context, theirs string, command func(Hook) string) error {
	names := relayed()
	entries, _ := os.ReadDir(theirs) // It need not exist yet.
	for _, entry := range entries {
		if strings.Contains(entry.Name(), "-") && !strings.Contains(entry.Name(), ".") || entry.Name() == "update" {
			names = append(names, entry.Name())
		}
	}
	for _, name := range names {
		script := relayScript(Hook(name), command(Hook(name)))
		if err := atomicfile.Write(filepath.Join(r.dir(), name), []byte(script), 0o777); err != nil {
			return err
		}
	}
	dir := filepath.ToSlash(r.dir())
	if err := r.repo.Git.Write(ctx, nil, "config", "--file", dir+"/config", "core.hooksPath", dir); err != nil {
		return err
	}
	gitDir := strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`).Replace(filepath.ToSlash(r.repo.CommonDir))
	// The first is the main checkout's, and the second those of its worktrees.
	for _, pattern := range []string{gitDir, gitDir + "/"} {
		if err := r.repo.SetConfig(ctx, "includeIf.gitdir:"+pattern+".path", relayName+"/config"); err != nil {
			return err
		}
	}
	return nil
}

// relayScript runs our hook, if we have one of that name, and then theirs.
func relayScript(h Hook, command string) string {
	ours := "(" + command + " \"$@\")"
	switch {
	case !slices.Contains(All, h):
		return hookHeader + findTheirs + runTheirs
	case h == PrePush:
		// Both need git's list of refs.
		ours = "refs=$(cat)\nprintf '%s\\n' \"$refs\" | " + ours + " || exit\n" +
			"[ -z \"$refs\" ] || exec <<EOF\n$refs\nEOF\n"
	case h == PostCommit || h == PostMerge:
		ours += "\n"
	default:
		ours += " || exit\n"
	}
	// Theirs may format files or run a suite, which doctor must not set off.
	return hookHeader + ours + "[ -z \"$" + Probe + "\" ] || exit 0\n" + findTheirs + runTheirs
}

// uninstall removes the relay, also one that was written before the repository moved.
func (r relay) uninstall(ctx context.Context) error {
	keys, err := r.repo.Git.Fields(ctx, "config", "--local", "-z", "--name-only", "--get-regexp",
		`^includeif\..*\.path$`, "^"+relayName+"/config$")
	if err != nil && proc.ExitCode(err) != 1 { // Git exits 1 if there is none.
		return fmt.Errorf("look for our hooks in git config: %w", err)
	}
	for _, key := range keys {
		if err := r.repo.Git.Write(
			ctx,
			nil,
			"config",
			"--local",
			"--unset-all",
			key,
			"^"+relayName+"/config$",
		); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(r.dir())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	kept := false
	for _, entry := range entries {
		file := filepath.Join(r.dir(), entry.Name())
		if entry.Name() == "config" || strings.HasPrefix(hookText(file), hookHeader) {
			err = errors.Join(err, os.Remove(file))
		} else {
			kept = true // Another tool put it there.
		}
	}
	if kept {
		return err
	}
	return errors.Join(err, os.Remove(r.dir()))
}
