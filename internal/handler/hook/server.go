package hook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/phrase"
	"github.com/git-pdca/gh-pdca/internal/proc"
)

const serverHeader = "#!/bin/sh\n" +
	"# Written by `git pdca hooks install --server`. `git pdca hooks uninstall --server` removes it.\n"

// Server is the pre-receive hook of a bare repository. It is always a file: a git
// that is too old for hooks in its config would skip one there, and let every push in.
type Server struct {
	repo *gitstate.Repo
	// slot is the file that git runs, and beside is ours among those that Gitea's hook runs.
	slot, beside string
	// shared says that core.hooksPath names a directory that other repositories may use.
	shared bool
}

// OpenServer looks at a bare repository's hooks.
func OpenServer(ctx context.Context, repo *gitstate.Repo) (*Server, error) {
	active, err := repo.HooksDir(ctx)
	if err != nil {
		return nil, err
	}
	slot := filepath.Join(active, string(PreReceive))
	return &Server{
		repo: repo, slot: slot, beside: filepath.Join(slot+".d", "pdca"),
		shared: active != filepath.Join(repo.CommonDir, "hooks"),
	}, nil
}

// Install adds the hook where that displaces nothing, and otherwise says what to add. self is our own executable.
func (s *Server) Install(ctx context.Context, self string) (State, error) {
	if err := s.requireDefault(ctx); err != nil {
		return State{}, err
	}
	call := phrase.ShellWord(filepath.ToSlash(self)) + " " + PreReceive.call()
	file := s.place()
	switch {
	case s.calledByHand():
		return State{Hook: PreReceive, Route: ByOtherTool, File: s.slot}, nil
	case file == "":
		// The rest of the hook needs the list of refs too.
		add := `refs=$(cat); printf '%s\n' "$refs" | ` + call + " || exit; exec <<EOF\n$refs\nEOF"
		return State{Hook: PreReceive, Route: Unrouted, File: s.slot, Add: add}, nil
	}
	// If the program is gone, the shell fails, and git refuses the push.
	if err := atomicfile.Write(file, []byte(serverHeader+"exec "+call+"\n"), 0o755); err != nil {
		return State{}, fmt.Errorf("install the %s hook: %w", PreReceive, err)
	}
	return State{Hook: PreReceive, Route: ByFile, File: file}, nil
}

// requireDefault refuses a repository that has branches, but not the one that the hook would guard.
func (s *Server) requireDefault(ctx context.Context) error {
	_, err := s.repo.FindBranch(s.repo.Branch, gitstate.Heads)
	if !errors.Is(err, gitstate.ErrNotFound) {
		return err
	}
	branches, err := s.repo.Branches(ctx)
	if len(branches) == 0 {
		return err
	}
	return fault.Usagef("HEAD names %s, which does not exist; name the default branch with "+
		"git symbolic-ref HEAD refs/heads/NAME", s.repo.Branch)
}

// place returns the file that we may write and git will run, or "".
func (s *Server) place() string {
	switch {
	case s.shared:
		return ""
	case isFreeOrOurs(s.slot):
		return s.slot
	case runsDirectory(s.slot) && isFreeOrOurs(s.beside):
		return s.beside
	}
	return ""
}

// Uninstall removes what Install wrote. It returns a call that is left, because someone added it by hand.
func (s *Server) Uninstall() (left []State, err error) {
	for _, file := range []string{s.slot, s.beside} {
		if !s.shared && isOurServerHook(file) {
			err = errors.Join(err, os.Remove(file))
		}
	}
	left = []State{}
	for _, file := range []string{s.slot, s.beside} {
		if callsUs(file) {
			left = append(left, State{Hook: PreReceive, Route: ByOtherTool, File: file})
		}
	}
	return left, err
}

func (s *Server) calledByHand() bool {
	return isExecutable(s.slot) && callsUs(s.slot) && !isOurServerHook(s.slot)
}

func callsUs(file string) bool {
	for line := range strings.Lines(hookText(file)) {
		if strings.Contains(line, PreReceive.call()) && !strings.HasPrefix(strings.TrimSpace(line), "#") {
			return true
		}
	}
	return false
}

// runsDirectory reports whether a hook runs the files of the directory beside it, as those of Gitea and Forgejo do.
func runsDirectory(hook string) bool {
	_, err := os.Stat(hook + ".d")
	return err == nil && isExecutable(hook) && strings.Contains(hookText(hook), ".d/")
}

func isExecutable(file string) bool {
	_, err := proc.LookPath(file)
	return err == nil
}

func isFreeOrOurs(file string) bool {
	_, err := os.Lstat(file)
	return errors.Is(err, fs.ErrNotExist) || isOurServerHook(file)
}

// isOurServerHook reports whether a file holds what we wrote, and nothing that someone added.
func isOurServerHook(file string) bool {
	body, ok := strings.CutPrefix(hookText(file), serverHeader)
	return ok && strings.Count(body, "\n") == 1 && strings.HasSuffix(body, PreReceive.call()+"\n")
}
