package sign

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// device signs as a FIDO key does, by PROTOCOL.u2f in OpenSSH.
type device struct{ private ed25519.PrivateKey }

func (d device) publicKey() ssh.PublicKey {
	return must(ssh.ParsePublicKey(ssh.Marshal(struct{ Type, Key, Application string }{
		ssh.KeyAlgoSKED25519, string(d.private[ed25519.SeedSize:]), "ssh:",
	})))
}

func (d device) signature(payload []byte) []byte {
	digest := sha512.Sum512(payload)
	type envelope struct{ Namespace, Reserved, Hash, Digest string }
	wrapped := ssh.Marshal(envelope{Namespace, "", "sha512", string(digest[:])})
	application, message := sha256.Sum256([]byte("ssh:")), sha256.Sum256(append([]byte("SSHSIG"), wrapped...))
	touchedOnce := []byte{1, 0, 0, 0, 1}
	blob := ed25519.Sign(d.private, slices.Concat(application[:], touchedOnce, message[:]))
	return sshsig.Armor(&sshsig.Signature{
		Version: 1, PublicKey: d.publicKey(), Namespace: Namespace, HashAlgorithm: sshsig.HashSHA512,
		Signature: &ssh.Signature{Format: ssh.KeyAlgoSKED25519, Blob: blob, Rest: touchedOnce},
	})
}

// handle is the file that ssh-keygen -t ed25519-sk writes, as far as we read it.
func (d device) handle() []byte {
	private := ssh.Marshal(struct {
		Check1, Check2 uint32
		Type           string
	}{1, 1, ssh.KeyAlgoSKED25519})
	header := ssh.Marshal(struct {
		Cipher, KDF, Options string
		Keys                 uint32
		Public, Private      []byte
	}{"none", "none", "", 1, d.publicKey().Marshal(), private})
	content := append([]byte("openssh-key-v1\x00"), header...)
	return pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY", Bytes: content})
}

func writeFile(t *testing.T, file string, data []byte) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, data, 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestASecurityKeySignsThroughSSHKeygen(t *testing.T) {
	_, private, _ := ed25519.GenerateKey(nil)
	fido, dir := device{private}, t.TempDir()
	d := &record.Decision{Kind: record.KindClearance, Loop: "a/b", Note: record.Note{By: "dev"}}
	writeFile(t, filepath.Join(dir, "id_sk"), fido.handle())
	writeFile(t, filepath.Join(dir, "id_sk.answer"), fido.signature(d.Payload()))
	writeFile(t, filepath.Join(dir, "ssh-keygen"), []byte("#!/bin/sh\ncp \"$6.answer\" \"$7.sig\"\n"))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))

	var told string
	ring := Keyring{Keys: []Key{must(ReadKey(filepath.Join(dir, "id_sk")))}, Tell: func(s string) { told = s }}
	signers := must(ParseSigners([]byte(Signer{Name: "dev", Key: fido.publicKey()}.Line())))
	if err := Sign(must(ring.Unlock(signers)).Private, d); err != nil {
		t.Fatal(err)
	}
	if err := signers.Verify(d); err != nil {
		t.Error(err)
	}
	if told == "" {
		t.Error("nobody was asked to touch the key")
	}
}

func TestTheAgentThatSSHConfigNamesSigns(t *testing.T) {
	if _, err := exec.LookPath("ssh"); err != nil {
		t.Skip("needs ssh")
	}
	_, private, _ := ed25519.GenerateKey(nil)
	held := agent.NewKeyring()
	if err := held.Add(agent.AddedKey{PrivateKey: private}); err != nil {
		t.Fatal(err)
	}
	home := must(os.MkdirTemp("", "")) // A socket's path must be short.
	defer os.RemoveAll(home)
	socket := filepath.Join(home, "an agent")
	listener := must(net.Listen("unix", socket))
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_ = agent.ServeAgent(held, conn)
		}
	}()
	t.Setenv("HOME", home)
	writeFile(t, filepath.Join(home, ".ssh", "config"), []byte("Host forge.invalid\n  IdentityAgent \""+socket+"\"\n"))

	signers := Signers{{Name: "dev", Key: must(ssh.NewPublicKey(private.Public()))}}
	if _, err := (Keyring{Host: "other.invalid"}).Unlock(signers); err == nil {
		t.Error("another host's agent was used")
	}
	if err := signers.Verify(signed(t, Keyring{Host: "forge.invalid"}, signers)); err != nil {
		t.Error(err)
	}
}
