package sign

import (
	"cmp"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/git-pdca/gh-pdca/internal/fault"
)

// Key is an SSH key as a person names it.
type Key struct {
	Public ssh.PublicKey
	// Comment is the one beside the public key.
	Comment string
	// File holds the private half. It is empty when only an agent can have that.
	File string
	// Protected reports that signing takes a passphrase or an agent.
	Protected bool
}

// ReadKey reads a private key's file, a public key's file, or a public key
// written out, as git's user.signingkey may be.
func ReadKey(name string) (Key, error) {
	if public, comment, _, _, err := ssh.ParseAuthorizedKey([]byte(strings.TrimPrefix(name, "key::"))); err == nil {
		return Key{Public: public, Comment: comment, Protected: true}, nil
	}
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return Key{}, err
		}
		name = filepath.Join(home, rest)
	}
	name, err := filepath.Abs(name)
	if err != nil {
		return Key{}, err
	}
	if _, err := os.Stat(name); err != nil {
		return Key{}, fault.Usagef("read the key: %w", err)
	}
	private := strings.TrimSuffix(name, ".pub")
	key := Key{Protected: true}
	for _, file := range []string{private + ".pub", name} {
		if data, err := readKeyFile(file); err == nil && key.Public == nil {
			key.Public, key.Comment, _, _, _ = ssh.ParseAuthorizedKey(data)
		}
	}
	if data, err := readKeyFile(private); err == nil {
		signer, err := ssh.ParsePrivateKey(data)
		if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
			key.Public, key.File = cmp.Or(locked.PublicKey, key.Public), private
		} else if err == nil {
			key.Public, key.File, key.Protected = signer.PublicKey(), private, false
		}
	}
	if key.Public == nil {
		return Key{}, fault.Usagef("%s is not an SSH key; make one with ssh-keygen -t ed25519", name)
	}
	return key, nil
}

// Generate makes a new key at file and file.pub, and never replaces one. Only
// a throwaway key may have an empty passphrase.
func Generate(file, comment, passphrase string) (Key, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return Key{}, err
	}
	block, err := ssh.MarshalPrivateKey(private, comment)
	if passphrase != "" {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(private, comment, []byte(passphrase))
	}
	if err != nil {
		return Key{}, err
	}
	public, err := ssh.NewPublicKey(private.Public())
	if err != nil {
		return Key{}, err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return Key{}, err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return Key{}, err
	}
	if err := errors.Join(pem.Encode(f, block), f.Close()); err != nil {
		return Key{}, errors.Join(err, os.Remove(file)) // Half a key would be in the next try's way.
	}
	return Key{Public: public, File: file, Protected: passphrase != ""}, os.WriteFile(file+".pub", ssh.MarshalAuthorizedKey(public), 0o644)
}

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
	files, _ := filepath.Glob(filepath.Join(home, ".ssh", "*.pub")) // A home that is no pattern has no keys.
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
	held, closeAgent := agentKeys()
	keys := k.Keys
	for _, h := range held {
		if !k.Only {
			keys = append(keys, Key{Public: h.PublicKey()})
		}
	}
	err := fault.Heldf("none of your keys is among the default branch's signers; pass --key FILE, or have one added with git pdca signers add")
	for _, key := range keys {
		signer, listed := signers.Find(key.Public)
		if !listed {
			continue
		}
		for _, h := range held {
			if sameKey(h.PublicKey(), key.Public) {
				return Unlocked{Signer: signer, Private: h, Close: closeAgent}, nil
			}
		}
		if key.File == "" {
			err = fault.Usagef("the private half of %s is not at hand; load it with ssh-add, or pass --key FILE", signer.Fingerprint())
			continue
		}
		var private ssh.Signer
		if private, err = k.open(key); err == nil {
			return Unlocked{Signer: signer, Private: private, Close: closeAgent}, nil
		}
		break
	}
	return Unlocked{}, errors.Join(err, closeAgent())
}

func (k Keyring) open(key Key) (ssh.Signer, error) {
	data, err := readKeyFile(key.File)
	if err != nil {
		return nil, fmt.Errorf("read the key: %w", err)
	}
	if !key.Protected {
		return ssh.ParsePrivateKey(data)
	}
	if k.Passphrase == nil {
		return nil, fault.Usagef("%s needs its passphrase and there is no terminal; load it with ssh-add, or pass --key FILE", key.File)
	}
	for range 3 {
		passphrase, err := k.Passphrase(key.File)
		if err != nil {
			return nil, err
		}
		if private, err := ssh.ParsePrivateKeyWithPassphrase(data, []byte(passphrase)); passphrase != "" && !errors.Is(err, x509.IncorrectPasswordError) {
			return private, err
		}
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

// maxKeySize is several times the largest RSA key's file.
const maxKeySize = 64 << 10

// readKeyFile reads no more of a file than a key could fill.
func readKeyFile(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, maxKeySize))
	return data, errors.Join(err, f.Close())
}
