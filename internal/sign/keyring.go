package sign

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/crypto/ssh"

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
	// Program is git's gpg.ssh.program, or "".
	Program string
	// Host picks the part of ~/.ssh/config that may name an agent. It may be empty.
	Host string
	// Tell asks the person to act. It may be nil.
	Tell func(string)
}

// Owns reports whether a key is the person's own: one that their config names, or whose private half they have.
func (k Keyring) Owns(key Key) bool {
	return slices.ContainsFunc(k.Keys, func(own Key) bool {
		return sameKey(own.Public, key.Public) && (own.File != "" || !own.unnamed)
	})
}

// UsualKeys reads the keys in ~/.ssh that have a public half beside them.
func UsualKeys() []Key {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	// It fails only for a home with a stray "[" in its name.
	files, _ := filepath.Glob(filepath.Join(home, ".ssh", "*.pub"))
	var keys []Key
	for _, file := range files {
		if key, err := ReadKey(file); err == nil {
			key.unnamed = true
			keys = append(keys, key)
		}
	}
	return keys
}

// Unlocked is a listed key that is ready to sign.
type Unlocked struct {
	Signer
	Private Private
	// Close ends the connections to the agents.
	Close func() error
}

// Unlock returns the first key that signers list and that can sign here.
func (k Keyring) Unlock(signers Signers) (Unlocked, error) {
	inAgents := k.agents()
	key, err := k.firstListed(signers, inAgents)
	if err != nil {
		return Unlocked{}, errors.Join(err, inAgents.close())
	}
	key.Close = inAgents.close
	return key, nil
}

func (k Keyring) agents() *agents { return openAgents(cmp.Or(k.Host, "git-pdca.invalid")) }

// Name returns the signer that Unlock would sign as, or "" if there is none. It asks for no passphrase.
func (k Keyring) Name(signers Signers) string {
	name, _ := k.find(signers)
	return name
}

// Check returns the error that Unlock is sure to give, if there is one. It asks for no passphrase.
func (k Keyring) Check(signers Signers) error {
	name, err := k.find(signers)
	if name != "" && k.Passphrase != nil {
		return nil
	}
	return err
}

// find tries the keys with no passphrase. One that is listed but stays locked gives both a name and an error.
func (k Keyring) find(signers Signers) (name string, err error) {
	k.Passphrase = nil
	inAgents := k.agents()
	defer func() { _ = inAgents.close() }() // Nothing was written that could be lost.
	key, err := k.firstListed(signers, inAgents)
	return key.Name, err
}

// firstListed signs with an agent if one has the key, else with a program if the key needs one, else from its file.
func (k Keyring) firstListed(signers Signers, inAgents *agents) (Unlocked, error) {
	keys := slices.Clone(k.Keys)
	if !k.Only {
		for _, private := range inAgents.keys {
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
		if private := inAgents.holding(key.Public); private != nil {
			return Unlocked{Signer: signer, Private: private}, nil
		}
		if k.needsProgram(key) {
			return Unlocked{Signer: signer, Private: programKey{key: key, ring: k}}, nil
		}
		if key.File != "" {
			private, err := k.open(key)
			return Unlocked{Signer: signer, Private: private}, err
		}
		whyNone = fault.Usagef("the private half of %s is not at hand; load it with ssh-add, "+
			"name its file with --key, or set git's gpg.ssh.program", signer.Fingerprint())
	}
	return Unlocked{}, whyNone
}

// needsProgram reports whether a key is on a device, or is one that git would leave to gpg.ssh.program.
func (k Keyring) needsProgram(key Key) bool {
	return key.isSecurityKey() && key.File != "" || k.Program != "" && key.Protected && !key.unnamed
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
