package sign

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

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

	// path is the file that the person named. It is empty for a key that was written out.
	path string
	// unnamed is set for a key that we came across. Its public half alone does not make it the person's.
	unnamed bool
}

// Address returns the comment if it is an e-mail address, and "" for the USER@HOST that ssh-keygen writes.
func (k Key) Address() string {
	user, host, _ := strings.Cut(k.Comment, "@")
	privateDomains := []string{"", ".local", ".localdomain", ".lan", ".home", ".arpa", ".internal", ".box"}
	if user == "" || strings.ContainsAny(k.Comment, " \t") ||
		slices.Contains(privateDomains, strings.ToLower(path.Ext(host))) {
		return ""
	}
	return k.Comment
}

// isSecurityKey reports whether the private half is on a FIDO device, of which File is only a handle.
func (k Key) isSecurityKey() bool { return strings.HasPrefix(k.Public.Type(), "sk-") }

// ReadKey reads a private key's file, a public key's file, or a public key
// written out, as git's user.signingkey may be.
func ReadKey(name string) (Key, error) {
	if key, ok := parsePublicKey([]byte(strings.TrimPrefix(name, "key::"))); ok {
		return key, nil
	}
	file, err := absolutePath(name)
	if err != nil {
		return Key{}, fmt.Errorf("find the key %s: %w", name, err)
	}
	if _, err := os.Stat(file); err != nil {
		return Key{}, fault.Usagef("read the key: %w", err)
	}
	// Either half may be named, and the other may be absent.
	privateFile := strings.TrimSuffix(file, ".pub")
	key := firstPublicKey(privateFile+".pub", file)
	key.path = file
	key.addPrivateHalf(privateFile)
	if key.Public == nil {
		return Key{}, fault.Usagef("%s is not an SSH key; make one with ssh-keygen -t ed25519", file)
	}
	return key, nil
}

// absolutePath also reads a leading "~/".
func absolutePath(name string) (string, error) {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", err
		}
		name = filepath.Join(home, rest)
	}
	return filepath.Abs(name)
}

func parsePublicKey(text []byte) (Key, bool) {
	public, comment, _, _, err := ssh.ParseAuthorizedKey(text)
	if err != nil {
		return Key{}, false
	}
	return Key{Public: public, Comment: comment, Protected: true}, true
}

// firstPublicKey returns the key of the first file that holds a public key. If none does, Public is nil.
func firstPublicKey(files ...string) Key {
	for _, file := range files {
		data, err := readKeyFile(file)
		if err != nil {
			continue
		}
		if key, ok := parsePublicKey(data); ok {
			return key
		}
	}
	return Key{Protected: true}
}

// addPrivateHalf completes the key from a file, if that holds a private key.
// The public half that it gives counts for more than a .pub file's.
func (k *Key) addPrivateHalf(file string) {
	data, err := readKeyFile(file)
	if err != nil {
		return
	}
	signer, err := ssh.ParsePrivateKey(data)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok {
		// Older formats encrypt the public half too.
		k.Public, k.File = cmp.Or(locked.PublicKey, k.Public), file
		return
	}
	if err == nil {
		k.Public, k.File, k.Protected = signer.PublicKey(), file, false
	} else if public := securityKeyIn(data); public != nil {
		k.Public, k.File = public, file
	}
}

// securityKeyIn returns the public key in the file of a security key, which the ssh package cannot read, or nil.
// The layout is that of PROTOCOL.key in OpenSSH.
func securityKeyIn(data []byte) ssh.PublicKey {
	block, _ := pem.Decode(data)
	if block == nil {
		return nil
	}
	var header struct {
		Cipher, KDF, Options string
		Keys                 uint32
		Public               []byte
		Rest                 []byte `ssh:"rest"`
	}
	if ssh.Unmarshal(bytes.TrimPrefix(block.Bytes, []byte("openssh-key-v1\x00")), &header) != nil {
		return nil
	}
	public, _ := ssh.ParsePublicKey(header.Public)
	if public == nil || !(Key{Public: public}).isSecurityKey() {
		return nil
	}
	return public
}

// Generate makes a new key at file and file.pub, and never replaces one. Only
// a throwaway key may have an empty passphrase.
func Generate(file, comment, passphrase string) (Key, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return Key{}, fmt.Errorf("make a key: %w", err)
	}
	var block *pem.Block
	if passphrase == "" {
		block, err = ssh.MarshalPrivateKey(private, comment)
	} else {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(private, comment, []byte(passphrase))
	}
	if err != nil {
		return Key{}, fmt.Errorf("encode the private key: %w", err)
	}
	public, err := ssh.NewPublicKey(private.Public())
	if err != nil {
		return Key{}, fmt.Errorf("encode the public key: %w", err)
	}
	if err := createKeyFile(file, block); err != nil {
		return Key{}, fmt.Errorf("write the private key: %w", err)
	}
	if err := os.WriteFile(file+".pub", ssh.MarshalAuthorizedKey(public), 0o644); err != nil {
		return Key{}, fmt.Errorf("write the public key: %w", err)
	}
	return Key{Public: public, File: file, Protected: passphrase != ""}, nil
}

// createKeyFile writes a new file that only its owner can read.
func createKeyFile(file string, block *pem.Block) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(pem.Encode(f, block), f.Close()); err != nil {
		return errors.Join(err, os.Remove(file)) // Half a key would be in the next try's way.
	}
	return nil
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
