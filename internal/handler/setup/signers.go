package setup

import (
	"bytes"
	"context"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// AddSigner commits a key to the signers. The name may be empty if the key leaves no doubt whose it is.
func (s *Setup) AddSigner(ctx context.Context, name, keyName string) (sign.Signer, error) {
	key, err := sign.ReadKey(keyName)
	if err != nil {
		return sign.Signer{}, err
	}
	if name == "" {
		if name, err = s.ownerOf(ctx, key); err != nil {
			return sign.Signer{}, err
		}
	}
	signer, err := s.Enrol(sign.Signer{Name: name, Key: key.Public})
	if err == nil {
		_, err = s.Commit(ctx, "Add the signer "+signer.Name)
	}
	return signer, err
}

// ownerOf names a key's owner: the e-mail address in its comment, or the user if it is a key of theirs.
func (s *Setup) ownerOf(ctx context.Context, key sign.Key) (string, error) {
	if address := key.Address(); address != "" {
		return address, nil
	}
	ring, err := OwnKeyring(s.Repo)
	if err != nil {
		return "", err
	}
	if !ring.Owns(key) {
		return "", fault.Usagef("this key does not say whose it is; pass --name EMAIL")
	}
	return s.Repo.Identity(ctx)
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
