package setup

import (
	"bytes"
	"context"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// AddSigner commits a key to the signers. With no name, the key's comment
// names the person if it is an e-mail address, and otherwise git's identity does.
func (s *Setup) AddSigner(ctx context.Context, name, keyName string) (sign.Signer, error) {
	key, err := sign.ReadKey(keyName)
	if err != nil {
		return sign.Signer{}, err
	}
	if _, host, _ := strings.Cut(
		key.Comment,
		"@",
	); name == "" && strings.Contains(host, ".") &&
		!strings.Contains(key.Comment, " ") {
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
	if err != nil {
		return signer, err
	}
	if listed, ok := signers.Find(signer.Key); ok {
		s.Files[record.FileSigners] = data
		return listed, nil
	}
	if data == nil {
		data = []byte("# Who may accept a change. Only the default branch's copy counts.\n")
	} else if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		data = append(data, '\n')
	}
	s.Files[record.FileSigners] = append(data, signer.Line()...)
	return signer, nil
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
// `init` chose, then git's own SSH signing key.
func OwnKeys(repo *gitstate.Repo) ([]string, error) {
	chosen, err := repo.Config(KeySigningKey)
	if err != nil {
		return nil, err
	}
	// The config is read once, so these cannot fail.
	format, _ := repo.Config("gpg.format")
	gits, _ := repo.Config("user.signingKey")
	var keys []string
	if chosen != "" {
		keys = append(keys, chosen)
	}
	if format == "ssh" && gits != "" {
		keys = append(keys, gits)
	}
	return keys, nil
}
