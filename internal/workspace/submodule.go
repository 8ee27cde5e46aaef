package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// submodule is one that a checkout's .gitmodules lists and its commit links to.
type submodule struct {
	// path is from the worktree's root.
	name, path, url string
	commit          record.ObjectID
}

// submodulesOf lists the submodules to fill in a checkout. As in `git clone --recurse-submodules`,
// that is all but those with `update = none`.
func (w *Worktree) submodulesOf(ctx context.Context, c checkout) ([]submodule, error) {
	if len(c.Links) == 0 {
		return nil, nil
	}
	git := w.gitIn(c)
	listed, _ := git.Fields(ctx, "config", "--file", ".gitmodules", "-z", "--get-regexp", `^submodule\..*\.path$`)
	var found []submodule // A link that is not listed has no known home, and stays empty.
	initArgs := []string{"submodule", "--quiet", "init", "--"}
	for _, entry := range listed {
		key, link, _ := strings.Cut(entry, "\n")
		name := strings.TrimSuffix(strings.TrimPrefix(key, "submodule."), ".path")
		if c.Links[link] != "" && filepath.IsLocal(name) {
			found = append(found, submodule{name: name, path: path.Join(c.Path, link), commit: c.Links[link]})
			initArgs = append(initArgs, link)
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	// This works out relative URLs, and leaves alone what the user has set.
	if err := git.Run(ctx, initArgs...); err != nil {
		return nil, err
	}
	parent, err := readSource(ctx, git)
	if err != nil {
		return nil, err
	}
	var wanted []submodule
	for _, sub := range found {
		sub.url = parent.value("submodule." + sub.name + ".url")
		if parent.value("submodule."+sub.name+".update") != "none" {
			wanted = append(wanted, sub)
		}
	}
	return wanted, nil
}

// sourceOf returns the user's clone of a submodule. If they have none, it knows only the URL.
func (w *Worktree) sourceOf(ctx context.Context, parent source, sub submodule) (source, error) {
	places := []string{
		filepath.Join(w.repo.Path(sub.path), ".git"),
		filepath.Join(w.repo.GitDir, "modules", sub.name),
	}
	if parent.gitDir != "" {
		places = append(places, filepath.Join(parent.gitDir, "modules", sub.name))
	}
	for _, place := range places {
		if _, err := os.Stat(place); err != nil {
			continue
		}
		// The clone may name a work tree that is gone, and any will do for reading.
		git := gitcmd.Git{Dir: w.repo.Top, Env: w.gitIn(checkout{}).Env}
		git = git.WithEnv("GIT_DIR="+place, "GIT_WORK_TREE="+w.repo.Top)
		var err error
		git.CommonDir, err = git.Line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
		if err == nil {
			return readSource(ctx, git)
		}
	}
	var remote source
	remote.inherit("remote.origin.url", sub.url, w.repo.Top)
	return remote, nil
}

// fetchMissing gets a submodule's commit into our git directory, unless that or the user's clone has it.
func fetchMissing(ctx context.Context, git gitcmd.Git, sub submodule) error {
	has := func() bool { return git.Run(ctx, "cat-file", "-e", string(sub.commit)+"^{tree}") == nil }
	if has() {
		return nil
	}
	// A change chooses the URL, so only the protocols that git allows for submodules may be used.
	git = git.WithEnv("GIT_PROTOCOL_FROM_USER=0", "GIT_TERMINAL_PROMPT=0")
	// HEAD names the missing commit, which fetch would stumble over.
	head := filepath.Join(git.CommonDir, "HEAD")
	if err := os.WriteFile(head, []byte("ref: refs/heads/none\n"), 0o666); err != nil {
		return err
	}
	fetch := func(refspec string) error {
		args := plainly("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--", sub.url, refspec)
		return git.Run(ctx, args...)
	}
	err := fetch("+" + string(sub.commit) + ":refs/fetched/commit")
	// Some servers give out only what their refs name.
	if err != nil && (fetch("+refs/heads/*:refs/fetched/heads/*") != nil || !has()) {
		return fmt.Errorf("fetch the submodule %s: %w; get it with git submodule update --init --recursive, "+
			"or leave it out with git config submodule.%s.update none", sub.path, err, sub.name)
	}
	return os.WriteFile(head, []byte(sub.commit+"\n"), 0o666)
}
