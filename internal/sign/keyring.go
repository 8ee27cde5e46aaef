package sign

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/git-pdca/gh-pdca/internal/fault"
)

// passphraseTries is as many as ssh gives.
const passphraseTries = 3

// Keyring finds the key of the person at the keyboard.
type Keyring struct {
	// Keys are tried in order.
	Keys []Key
	// Only forbids the agent's other keys.
	Only bool
	// Passphrase asks for a file's passphrase. It is nil without a terminal.
	Passphrase func(file string) (string, error)
}

// UsualKeys reads the keys in ~/.ssh that have a public half beside them.
func UsualKeys() []Key {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	files, _ := filepath.Glob(
		filepath.Join(home, ".ssh", "*.pub"),
	) // It fails only for a home with a stray "[" in its name.
	var keys []Key
	for _, file := range files {
		if key, err := ReadKey(file); err == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// Unlocked is a listed key that is ready to sign.
type Unlocked struct {
	Signer
	Private ssh.Signer
	// Close ends the connection to the agent, if there is one.
	Close func() error
}

// Unlock returns the first key that signers list, from the SSH agent if it has
// it and else from its file.
func (k Keyring) Unlock(signers Signers) (Unlocked, error) {
	inAgent, closeAgent := agentKeys()
	signer, private, err := k.firstListed(signers, inAgent)
	if err != nil {
		return Unlocked{}, errors.Join(err, closeAgent())
	}
	return Unlocked{Signer: signer, Private: private, Close: closeAgent}, nil
}

// firstListed returns the first key that signers list and whose private half is at hand.
func (k Keyring) firstListed(signers Signers, inAgent []ssh.Signer) (Signer, ssh.Signer, error) {
	keys := slices.Clone(k.Keys)
	if !k.Only {
		for _, private := range inAgent {
			keys = append(keys, Key{Public: private.PublicKey()})
		}
	}
	whyNone := fault.Heldf("none of your keys is among the default branch's signers; " +
		"pass --key FILE, or have one added with git pdca signers add")
	for _, key := range keys {
		signer, listed := signers.Find(key.Public)
		if !listed {
			continue
		}
		for _, private := range inAgent {
			if sameKey(private.PublicKey(), key.Public) {
				return signer, private, nil
			}
		}
		if key.File != "" {
			private, err := k.open(key)
			return signer, private, err
		}
		whyNone = fault.Usagef("the private half of %s is not at hand; load it with ssh-add, or pass --key FILE",
			signer.Fingerprint())
	}
	return Signer{}, nil, whyNone
}

// open reads a key's private half, and asks for its passphrase if it has one.
func (k Keyring) open(key Key) (ssh.Signer, error) {
	data, err := readKeyFile(key.File)
	if err != nil {
		return nil, fmt.Errorf("read the key: %w", err)
	}
	if !key.Protected {
		return ssh.ParsePrivateKey(data)
	}
	if k.Passphrase == nil {
		return nil, fault.Usagef(
			"%s needs its passphrase and there is no terminal; load it with ssh-add, or pass --key FILE",
			key.File,
		)
	}
	for range passphraseTries {
		passphrase, err := k.Passphrase(key.File)
		if err != nil {
			return nil, err
		}
		if passphrase == "" {
			continue
		}
		private, err := ssh.ParsePrivateKeyWithPassphrase(data, []byte(passphrase))
		if errors.Is(err, x509.IncorrectPasswordError) {
			continue
		}
		return private, err
	}
	return nil, fault.Heldf("wrong passphrase for %s; nothing was signed", key.File)
}

// agentKeys returns the SSH agent's keys. An agent that is gone has none.
func agentKeys() ([]ssh.Signer, func() error) {
	conn, err := net.Dial("unix", os.Getenv("SSH_AUTH_SOCK"))
	if err != nil {
		return nil, func() error { return nil }
	}
	keys, _ := agent.NewClient(conn).Signers()
	return keys, conn.Close
}
