package setup

import (
	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// UnmetBy describes each requirement of this branch's [approval] that some signers are too few for.
func (s *Setup) UnmetBy(signers sign.Signers) ([]string, error) {
	data, err := s.Read(record.FileConfig)
	if err != nil {
		return nil, err
	}
	// A flawed policy must not stand in the way of removing a key. Other commands report it.
	var unmet []string
	policy, flaw := config.Parse(data)
	if flaw == nil {
		unmet = policy.Approval.Unmet(namesOf(signers))
	}
	return unmet, nil
}

func namesOf(signers sign.Signers) []string {
	names := make([]string, len(signers))
	for i, signer := range signers {
		names[i] = signer.Name
	}
	return names
}
