package sign

import (
	"github.com/hiddeco/sshsig"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// claimedSigner returns who a decision says that it is from, with the key in its signature.
func claimedSigner(d *record.Decision) (Signer, bool) {
	sig, err := sshsig.Unarmor([]byte(d.Signature))
	if err != nil {
		return Signer{}, false
	}
	return Signer{Name: d.By, Key: sig.PublicKey}, true
}

// KeyOf returns the fingerprint of the key in a decision's signature, or "" if it is not signed.
func KeyOf(d *record.Decision) string {
	signer, signed := claimedSigner(d)
	if !signed {
		return ""
	}
	return signer.Fingerprint()
}

// Intact reports whether a decision is as some key signed it. That key may be anyone's.
func Intact(d *record.Decision) bool {
	signer, signed := claimedSigner(d)
	return signed && Signers{signer}.Verify(d) == nil
}
