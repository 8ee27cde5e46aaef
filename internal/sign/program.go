package sign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// programKey is a key that ssh-keygen signs with, or the program that git uses in its place.
type programKey struct {
	key  Key
	ring Keyring
}

func (p programKey) PublicKey() ssh.PublicKey { return p.key.Public }

// sign verifies what comes back, since a program may use another key or git's namespace.
func (p programKey) sign(d *record.Decision) error {
	key, k := p.key, p.ring
	program := cmp.Or(k.Program, "ssh-keygen")
	if key.isSecurityKey() && k.Tell != nil {
		k.Tell("Touch your security key if it blinks.")
	}
	signature, err := k.runProgram(program, key, d.Payload())
	if err != nil {
		return fault.Heldf("%s signed nothing: %w", program, err)
	}
	signed := *d
	signed.Signature = signature
	if (Signers{{Name: d.By, Key: key.Public}}).Verify(&signed) != nil {
		return fault.Heldf("%s did not sign with %s in the namespace %s; "+
			"load the key into an SSH agent, or pass --key FILE", program, ssh.FingerprintSHA256(key.Public), Namespace)
	}
	d.Signature = signature
	return nil
}

// runProgram calls the program as git does, since some know no other way: the payload is in a file, the
// signature comes back beside it, and -U marks a key that was written out and so has no private file.
func (k Keyring) runProgram(program string, key Key, payload []byte) (_ string, err error) {
	dir, err := os.MkdirTemp("", "git-pdca-sign-")
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	keyArgs := []string{"-f", cmp.Or(key.File, key.path)}
	if key.path == "" {
		public := filepath.Join(dir, "key.pub")
		if err := os.WriteFile(public, ssh.MarshalAuthorizedKey(key.Public), 0o600); err != nil {
			return "", err
		}
		keyArgs = []string{"-f", public, "-U"}
	}
	file := filepath.Join(dir, "decision")
	if err := os.WriteFile(file, payload, 0o600); err != nil {
		return "", err
	}
	cmd := proc.Cmd{Argv: append(append([]string{program, "-Y", "sign", "-n", Namespace}, keyArgs...), file)}
	if k.Passphrase != nil {
		cmd.Stdin = os.Stdin // It asks for a PIN only if this is a terminal.
	}
	// It waits for the person, whose Ctrl-C reaches it through the terminal.
	if _, err := proc.Output(context.Background(), cmd); err != nil {
		return "", err
	}
	signature, err := readKeyFile(file + ".sig")
	if err != nil {
		return "", fmt.Errorf("read the signature: %w", err)
	}
	return strings.ReplaceAll(string(signature), "\r", ""), nil
}
