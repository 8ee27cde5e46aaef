package setup

import (
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// ListedKey returns the file of a key in ~/.ssh that the signers list already, as a new colleague's is, or "".
func (s *Setup) ListedKey() (string, error) {
	data, err := s.Read(record.FileSigners)
	if err != nil {
		return "", err
	}
	signers, err := sign.ParseSigners(data)
	if err != nil {
		return "", err
	}
	for _, key := range sign.UsualKeys() {
		if _, listed := signers.Find(key.Public); listed && key.File != "" {
			return key.File, nil
		}
	}
	return "", nil
}
