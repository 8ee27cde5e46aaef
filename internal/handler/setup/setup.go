// Package setup commits a repository's policy and workflows, and examines them.
package setup

import (
	"bytes"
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
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// KeySigningKey is where `init` notes the user's key in git config.
const KeySigningKey = "pdca.signingKey"

// Setup gathers changes to a repository's policy, and commits them at once.
type Setup struct {
	Repo *gitstate.Repo
	// Files are keyed by their path from the repository's root.
	Files record.Files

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

// Enrol lists a signer, unless the key is listed. It returns the key's entry.
func (s *Setup) Enrol(signer sign.Signer) (sign.Signer, error) {
	if signer.Name == "" || strings.ContainsAny(signer.Name, " \t\r\n,#\"*?!") {
		return signer, fault.Usagef("%q cannot name a signer; use an e-mail address", signer.Name)
	}
	data, err := s.Read(record.FileSigners)
	if err != nil {
		return signer, err
	}
	signers, err := sign.ParseSigners(data)
	if listed, ok := signers.Find(signer.Key); ok || err != nil {
		s.Files[record.FileSigners] = data
		return listed, err
	}
	if data == nil {
		data = []byte("# Who may accept a change. Only the default branch's copy counts.\n")
	} else if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		data = append(data, '\n')
	}
	s.Files[record.FileSigners] = append(data, signer.Line()...)
	return signer, nil
}

// NoteDefaultBranch keeps the default branch's name for clones that have no origin/HEAD.
func (s *Setup) NoteDefaultBranch(ctx context.Context) error {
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
	if err != nil || tree == s.head.Tip.Tree {
		return false, err
	}
	var parents []record.ObjectID
	if s.head.Tip.ID != "" {
		parents = append(parents, s.head.Tip.ID)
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
	def, err := s.Repo.DefaultBranch()
	if errors.Is(err, gitstate.ErrNotFound) {
		return "", nil // This branch has just become the default.
	} else if err != nil {
		return "", err
	}
	for _, file := range []string{record.FileConfig, record.FileSigners} {
		ours, ourErr := s.Repo.Lookup(s.head.Tip.Tree, file)
		theirs, theirErr := s.Repo.Lookup(def.Tip.Tree, file)
		if err := errors.Join(ourErr, theirErr); err != nil || ours != theirs {
			return def.Label(), err
		}
	}
	return "", nil
}

// AddSigner commits a key to the signers. With no name, the key's comment
// names the person if it is an e-mail address, and otherwise git's identity does.
func (s *Setup) AddSigner(ctx context.Context, name, keyName string) (sign.Signer, error) {
	key, err := sign.ReadKey(keyName)
	if err != nil {
		return sign.Signer{}, err
	}
	if _, host, _ := strings.Cut(key.Comment, "@"); name == "" && strings.Contains(host, ".") && !strings.Contains(key.Comment, " ") {
		name = key.Comment
	} else if name == "" {
		if name, err = s.Repo.Identity(ctx); err != nil {
			return sign.Signer{}, err
		}
	}
	signer, err := s.Enrol(sign.Signer{Name: name, Key: key.Public})
	if err == nil {
		_, err = s.Commit(ctx, "Add the signer "+signer.Name)
	}
	return signer, err
}

// OwnKeyring holds the key files that may be the user's.
func OwnKeyring(repo *gitstate.Repo) (sign.Keyring, error) {
	names, err := OwnKeys(repo)
	var ring sign.Keyring
	for _, name := range names {
		// One that is gone leaves the others, and doctor reports having none.
		if key, err := sign.ReadKey(name); err == nil {
			ring.Keys = append(ring.Keys, key)
		}
	}
	ring.Keys = append(ring.Keys, sign.UsualKeys()...)
	return ring, err
}

// OwnKeys lists the keys that git config names for the user: the one that
// `init` noted, then git's own SSH signing key.
func OwnKeys(repo *gitstate.Repo) ([]string, error) {
	noted, err := repo.Config(KeySigningKey)
	if err != nil {
		return nil, err
	}
	// The config is read once, so these cannot fail.
	format, _ := repo.Config("gpg.format")
	gits, _ := repo.Config("user.signingKey")
	var keys []string
	if noted != "" {
		keys = append(keys, noted)
	}
	if format == "ssh" && gits != "" {
		keys = append(keys, gits)
	}
	return keys, nil
}
