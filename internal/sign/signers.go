// Package sign makes and checks the SSH signatures on decisions. They are the
// ones that `ssh-keygen -Y sign -n git-pdca` makes.
package sign

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
)

const (
	// Namespace keeps a signature on a decision from serving as any other, and the reverse.
	Namespace = "git-pdca"
	// MaxSignersSize bounds .pdca/signers.
	MaxSignersSize = 1 << 20

	namespaceOption = `namespaces="` + Namespace + `"`
)

// Signer is a person's key.
type Signer struct {
	Name string
	Key  ssh.PublicKey
}

// Fingerprint is the key's SHA-256 fingerprint, as ssh-keygen prints it.
func (s Signer) Fingerprint() string { return ssh.FingerprintSHA256(s.Key) }

// Line is the signer's line in .pdca/signers.
func (s Signer) Line() string {
	return s.Name + " " + namespaceOption + " " + string(ssh.MarshalAuthorizedKey(s.Key))
}

// Signers are the people who may decide.
type Signers []Signer

// ParseSigners reads .pdca/signers, which is in OpenSSH's allowed-signers format.
func ParseSigners(data []byte) (Signers, error) {
	if len(data) > MaxSignersSize {
		return nil, fault.Usagef("%s is larger than %d MiB", record.FileSigners, MaxSignersSize>>20)
	}
	var signers Signers
	for i, line := range strings.Split(strings.TrimPrefix(string(data), "\uFEFF"), "\n") {
		line = strings.TrimSpace(line)
		if strings.Contains(line, "\r") {
			// OpenSSH would not see the signers after it, even in a comment.
			return nil, fault.Usagef("%s line %d: %w", record.FileSigners, i+1, record.ErrBareCR)
		}
		if line == "" || line[0] == '#' {
			continue
		}
		signer, err := parseSigner(line)
		if err != nil {
			return nil, fault.Usagef("%s line %d: %w", record.FileSigners, i+1, err)
		}
		signers = append(signers, signer)
	}
	return signers, nil
}

// parseSigner reads "NAME [OPTIONS] KEY".
func parseSigner(line string) (Signer, error) {
	if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
		return Signer{}, errors.New("it is not UTF-8 text; save the file as UTF-8")
	}
	name := strings.Fields(line)[0]
	key, _, options, _, err := ssh.ParseAuthorizedKey([]byte(line[len(name):]))
	if err != nil {
		return Signer{}, errors.New("expected a name and then an SSH public key")
	}
	for _, option := range options {
		// Other options need a clock or a certificate authority, and a loop's state depends on neither.
		if !allowsOurNamespace(option) {
			return Signer{}, fmt.Errorf("remove the option %s; only %s is allowed", option, namespaceOption)
		}
	}
	return Signer{Name: name, Key: key}, nil
}

// allowsOurNamespace reports whether an option is a list of namespaces that has ours.
func allowsOurNamespace(option string) bool {
	list, ok := strings.CutPrefix(option, "namespaces=")
	return ok && slices.Contains(strings.Split(strings.Trim(list, `"`), ","), Namespace)
}

// Find returns the first signer with a key.
func (s Signers) Find(key ssh.PublicKey) (Signer, bool) {
	i := slices.IndexFunc(s, func(signer Signer) bool { return sameKey(signer.Key, key) })
	if i < 0 {
		return Signer{}, false
	}
	return s[i], true
}

// Verify returns nil if the person that the decision names signed it with a listed key.
func (s Signers) Verify(d *record.Decision) error {
	sig, err := sshsig.Unarmor([]byte(d.Signature))
	if err != nil {
		return errors.New("it is not signed")
	}
	isAuthor := func(signer Signer) bool { return signer.Name == d.By && sameKey(signer.Key, sig.PublicKey) }
	if !slices.ContainsFunc(s, isAuthor) {
		return fmt.Errorf("the default branch's %s does not list its key for %s", record.FileSigners, d.By)
	}
	if sshsig.Verify(bytes.NewReader(d.Payload()), sig, sig.PublicKey, sig.HashAlgorithm, Namespace) != nil {
		return errors.New("it was changed after it was signed")
	}
	return nil
}

func sameKey(a, b ssh.PublicKey) bool { return bytes.Equal(a.Marshal(), b.Marshal()) }
