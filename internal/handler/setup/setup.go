// Package setup commits a repository's policy and workflows, and examines them.
package setup

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/load"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// KeySigningKey is where `init` keeps the user's key in git config.
const KeySigningKey = "pdca.signingKey"

// Setup gathers changes to a repository's policy, and commits them at once.
type Setup struct {
	Repo *gitstate.Repo
	// Files are keyed by their path from the repository's root.
	Files record.Files
	// ConfigLeftOut says that Commit found uncommitted edits in the config, and left them so.
	ConfigLeftOut bool

	head gitstate.Branch
}

// New begins on the current branch, which may have no commit yet.
func New(repo *gitstate.Repo) (*Setup, error) {
	head, err := repo.Head()
	if err != nil && !errors.Is(err, gitstate.ErrUnborn) {
		return nil, err
	}
	if !head.IsLocal() {
		return nil, fault.Heldf("HEAD is detached; switch to the branch that should get the policy")
	}
	return &Setup{Repo: repo, Files: record.Files{}, head: head}, nil
}

// Read returns a file as the user has it: gathered, else in the checkout, else
// committed. It returns nil if there is none.
func (s *Setup) Read(file string) ([]byte, error) {
	if data, ok := s.Files[file]; ok {
		return data, nil
	}
	data, err := load.ReadLimited(s.Repo.Path(file), record.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		data, err = s.Repo.ReadFile(s.head.Tip.Tree, file, record.MaxSize)
	}
	if errors.Is(err, gitstate.ErrNotFound) {
		return nil, nil
	}
	if len(data) > record.MaxSize {
		return nil, fault.Usagef("%s is larger than %d MiB", file, record.MaxSize>>20)
	}
	return data, err
}

// Add gathers a file, keeping the user's if there is one. It reports whether the file is new.
func (s *Setup) Add(file string, data []byte) (bool, error) {
	existing, err := s.Read(file)
	if existing != nil {
		data = existing
	}
	s.Files[file] = data
	return existing == nil, err
}

// NoteDefaultBranch keeps the default branch's name for clones that have no origin/HEAD.
func (s *Setup) NoteDefaultBranch(ctx context.Context) error {
	chosen, err := s.Repo.ChosenDefault()
	if chosen != "" {
		return nil
	}
	if err != nil {
		return err
	}
	b, err := s.Repo.DefaultBranch()
	if err != nil && !errors.Is(err, gitstate.ErrNotFound) {
		return err
	}
	return s.Repo.SetConfig(ctx, gitstate.KeyDefaultBranch, cmp.Or(b.Name, s.head.Name))
}

// Commit commits the gathered files and nothing else of the user's. It reports
// whether anything changed.
func (s *Setup) Commit(ctx context.Context, message string) (bool, error) {
	if data, ok := s.Files[record.FileConfig]; ok {
		if _, err := config.Parse(data); err != nil {
			return false, err
		}
	}
	if _, err := s.Repo.Identity(ctx); err != nil {
		return false, err
	}
	if err := s.Repo.RequireIdle(ctx, s.head.Name); err != nil {
		return false, err
	}
	if err := s.leaveOutEdits(ctx); err != nil {
		return false, err
	}
	// What we add to a file that the user has goes into their copy, and git stores that.
	var edit gitstate.Edit
	fresh := maps.Clone(s.Files)
	for file, data := range s.Files {
		blob, err := s.Repo.RewriteWorkingFile(ctx, file, data)
		if err != nil {
			return false, err
		}
		if blob != "" {
			delete(fresh, file)
			was, err := s.Repo.Lookup(s.head.Tip.Tree, file)
			if err != nil {
				return false, err
			}
			edit.Set(file, gitstate.Entry{Mode: cmp.Or(was.Mode, record.ModeFile), ID: blob})
		}
	}
	edit.Put("", fresh)
	tree, err := s.Repo.WriteTree(ctx, s.head.Tip.Tree, &edit)
	if err != nil {
		return false, err
	}
	if tree == s.head.Tip.Tree {
		return false, nil
	}
	message = s.convention().Subject(message)
	var parents []record.ObjectID
	if s.head.Tip.ID != "" {
		parents = append(parents, s.head.Tip.ID)
		change, err := s.Repo.Diff(s.head.Tip.Tree, tree)
		if err != nil {
			return false, err
		}
		message = strings.TrimSpace(message + "\n\n" + load.SetUpTrailer(change))
	}
	c, err := s.Repo.WriteCommit(ctx, tree, parents, message+"\n")
	if err != nil {
		return false, err
	}
	if err := s.Repo.Advance(ctx, s.head, c, func(file string) bool { return s.Files[file] != nil }); err != nil {
		return false, err
	}
	s.head.Tip = c
	return true, nil
}

// Pending names the default branch if it lacks the policy of this one, and is "" otherwise.
func (s *Setup) Pending() (string, error) {
	return s.Lacking(record.FileConfig, record.FileSigners)
}

// Lacking names the default branch if one of the files differs there from this branch, and is "" otherwise.
func (s *Setup) Lacking(files ...string) (string, error) {
	def, err := s.Repo.DefaultBranch()
	if errors.Is(err, gitstate.ErrNotFound) {
		return "", nil // This branch has just become the default.
	}
	if err != nil {
		return "", err
	}
	for _, file := range files {
		ours, ourErr := s.Repo.Lookup(s.head.Tip.Tree, file)
		theirs, theirErr := s.Repo.Lookup(def.Tip.Tree, file)
		if err := errors.Join(ourErr, theirErr); err != nil {
			return "", err
		}
		if ours != theirs {
			return def.Label(), nil
		}
	}
	return "", nil
}
