package sign

import (
	"bytes"
	"fmt"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Private is the private half of a key: an ssh.Signer, or a key that only a program can use.
type Private interface{ PublicKey() ssh.PublicKey }

// Sign signs the decision, whose By must be the key's name among the signers.
func Sign(key Private, d *record.Decision) error {
	switch key := key.(type) {
	case programKey:
		return key.sign(d)
	case ssh.Signer:
		sig, err := sshsig.Sign(bytes.NewReader(d.Payload()), key, sshsig.HashSHA512, Namespace)
		if err != nil {
			return fmt.Errorf("sign the decision: %w", err)
		}
		d.Signature = string(sshsig.Armor(sig))
		return nil
	}
	return fmt.Errorf("sign the decision: a %T cannot sign", key)
}
