package objects

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/git-pdca/gh-pdca/internal/gitstate/gitcmd"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// The author of commits that no person made.
const (
	ScratchName  = "git pdca"
	ScratchEmail = "pdca@invalid"
)

// Commit is a decoded commit.
type Commit struct {
	ID, Tree record.ObjectID
	Parents  []record.ObjectID
	// Author is an e-mail address.
	Author, Message string
	// Committed is when its committer says that it was made.
	Committed time.Time
}

// Resolve returns the commit that a ref or an id names, or ErrNotFound.
func (s *Store) Resolve(name string) (Commit, error) {
	decoded, err := s.decodeCommit(name)
	if err != nil {
		return Commit{}, err
	}
	c := Commit{
		ID: idOf(decoded.Hash), Tree: idOf(decoded.TreeHash), Author: decoded.Author.Email, Message: decoded.Message,
		Committed: decoded.Committer.When,
	}
	for _, parent := range decoded.ParentHashes {
		c.Parents = append(c.Parents, idOf(parent))
	}
	return c, nil
}

// Commit returns a commit that must exist.
func (s *Store) Commit(id record.ObjectID) (Commit, error) {
	c, err := s.Resolve(string(id))
	if errors.Is(err, ErrNotFound) {
		return Commit{}, unreadable(id, plumbing.CommitObject)
	}
	return c, err
}

// Commits returns commits that must exist, and reads them in one exchange.
func (s *Store) Commits(ids []record.ObjectID) ([]Commit, error) {
	if err := s.Preload(ids); err != nil {
		return nil, err
	}
	commits := make([]Commit, len(ids))
	for i, id := range ids {
		c, err := s.Commit(id)
		if err != nil {
			return nil, err
		}
		commits[i] = c
	}
	return commits, nil
}

// AuthorOf returns who wrote a commit, and when.
func (s *Store) AuthorOf(id record.ObjectID) (object.Signature, error) {
	decoded, err := s.decodeCommit(string(id))
	if err != nil {
		return object.Signature{}, err
	}
	return decoded.Author, nil
}

func (s *Store) decodeCommit(name string) (*object.Commit, error) {
	obj, err := s.load(name)
	if obj.kind == plumbing.TagObject {
		obj, err = s.load(name + "^{commit}")
	}
	if err != nil {
		return nil, err
	}
	if obj.kind != plumbing.CommitObject {
		return nil, fmt.Errorf("commit %s: %w", name, ErrNotFound)
	}
	var decoded object.Commit
	if err := decoded.Decode(obj.forGoGit()); err != nil {
		return nil, fmt.Errorf("decode commit %s: %w", obj.id, err)
	}
	return &decoded, nil
}

// Scratch collects commits that no branch of the user's will hold, so they need no identity and no signature.
type Scratch struct {
	// At is the time of each commit.
	At   time.Time
	made []rawObject
}

// Add makes a commit, which Write stores.
func (s *Scratch) Add(message string, tree record.ObjectID, parents ...record.ObjectID) (Commit, error) {
	nobody := object.Signature{Name: ScratchName, Email: ScratchEmail, When: s.At}
	c := &object.Commit{Author: nobody, Committer: nobody, Message: message + "\n", TreeHash: hashOf(tree)}
	for _, parent := range parents {
		c.ParentHashes = append(c.ParentHashes, hashOf(parent))
	}
	obj, err := encode(c)
	if err != nil {
		return Commit{}, err
	}
	s.made = append(s.made, obj)
	return Commit{ID: obj.id, Tree: tree, Parents: parents}, nil
}

// Write stores the commits in a repository, with one git process.
func (s *Scratch) Write(ctx context.Context, git gitcmd.Git) error { return write(ctx, git, s.made) }

// WriteScratchCommit stores one commit of the kind that Scratch makes.
func (s *Store) WriteScratchCommit(
	ctx context.Context, tree record.ObjectID, parents ...record.ObjectID,
) (Commit, error) {
	scratch := Scratch{At: time.Now()}
	c, err := scratch.Add("scratch", tree, parents...)
	if err != nil {
		return Commit{}, err
	}
	return c, scratch.Write(ctx, s.git)
}
