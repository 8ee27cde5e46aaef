package sign

import (
	"bytes"
	"crypto/ed25519"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/git-pdca/gh-pdca/internal/fault"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Run(m)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func signed(t *testing.T, ring Keyring, signers Signers) *record.Decision {
	t.Helper()
	key := must(ring.Unlock(signers))
	t.Cleanup(func() { _ = key.Close() })
	d := &record.Decision{Kind: record.KindClearance, Loop: "a/b", Note: record.Note{By: key.Name}}
	if err := Sign(key.Private, d); err != nil {
		t.Fatal(err)
	}
	return d
}

func TestEverySignedFieldIsCovered(t *testing.T) {
	key := must(Generate(filepath.Join(t.TempDir(), "key"), "", ""))
	signers := Signers{{Name: "a", Key: key.Public}, {Name: "b", Key: key.Public}}
	d := signed(t, Keyring{Keys: []Key{key}}, signers)
	if err := signers.Verify(d); err != nil {
		t.Fatal(err)
	}
	for i, edit := range []func(*record.Decision){
		func(d *record.Decision) { d.Kind = record.KindSignoff }, func(d *record.Decision) { d.Token = record.TokenAccept },
		func(d *record.Decision) { d.Loop = "a/c" }, func(d *record.Decision) { d.Target = "x" },
		func(d *record.Decision) { d.Change = "x" }, func(d *record.Decision) { d.Brief = "x" },
		func(d *record.Decision) { d.Reviews = []record.Digest{""} }, func(d *record.Decision) { d.Findings = []record.FindingID{""} },
		func(d *record.Decision) { d.Clears = []record.FindingID{""} }, func(d *record.Decision) { d.Waives = []record.GateID{""} },
		func(d *record.Decision) { d.Nodes = []record.NodeID{""} }, func(d *record.Decision) { d.Choice = "x" },
		func(d *record.Decision) { d.By = "b" }, func(d *record.Decision) { d.At = d.At.AddDate(1, 0, 0) },
		func(d *record.Decision) { d.Reason = "x" }, func(d *record.Decision) { d.Previous = "x" },
	} {
		edited := *d
		if edit(&edited); signers.Verify(&edited) == nil {
			t.Errorf("edit %d goes unnoticed", i)
		}
	}
}

func TestOpenSSHAgrees(t *testing.T) {
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("needs ssh-keygen")
	}
	for _, kind := range []string{"ed25519", "ecdsa", "rsa"} {
		dir := t.TempDir()
		keygen := func(stdin []byte, args ...string) []byte {
			cmd := exec.Command("ssh-keygen", args...)
			cmd.Dir, cmd.Stdin = dir, bytes.NewReader(stdin)
			return must(cmd.Output())
		}
		keygen(nil, "-q", "-t", kind, "-N", "", "-f", "key")
		key := must(ReadKey(filepath.Join(dir, "key.pub")))
		signers := Signers{{Name: "dev@example.com", Key: key.Public}}
		d := signed(t, Keyring{Keys: []Key{key}}, signers)
		for name, text := range map[string]string{"signers": signers[0].Line(), "sig": d.Signature} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		keygen(d.Payload(), "-Y", "verify", "-f", "signers", "-I", d.By, "-n", Namespace, "-s", "sig")
		for namespace, valid := range map[string]bool{Namespace: true, "git": false} {
			d.Signature = string(keygen(d.Payload(), "-Y", "sign", "-f", "key", "-n", namespace))
			if err := signers.Verify(d); (err == nil) != valid {
				t.Errorf("a %s signature in namespace %s: %v", kind, namespace, err)
			}
		}
	}
}

func TestAProtectedKeyNeedsAPersonOrAnAgent(t *testing.T) {
	key := must(ReadKey(must(Generate(filepath.Join(t.TempDir(), "key"), "", "secret")).File))
	signers, ring := Signers{{Name: "dev", Key: key.Public}}, Keyring{Keys: []Key{key}}
	if _, err := ring.Unlock(signers); !key.Protected || fault.KindOf(err) != fault.Usage {
		t.Fatalf("with no terminal: %v", err)
	}
	answers := []string{"wrong", "secret"}
	ring.Passphrase = func(string) (answer string, _ error) {
		answer, answers = answers[0], answers[1:]
		return answer, nil
	}
	if err := signers.Verify(signed(t, ring, signers)); err != nil {
		t.Error(err)
	}
}

func TestAnAgentSigns(t *testing.T) {
	_, private, _ := ed25519.GenerateKey(nil)
	held := agent.NewKeyring()
	if err := held.Add(agent.AddedKey{PrivateKey: private}); err != nil {
		t.Fatal(err)
	}
	socket := filepath.Join(t.TempDir(), "s")
	listener := must(net.Listen("unix", socket))
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_ = agent.ServeAgent(held, conn)
		}
	}()
	t.Setenv("SSH_AUTH_SOCK", socket)
	signers := Signers{{Name: "dev", Key: must(ssh.NewPublicKey(private.Public()))}}
	if err := signers.Verify(signed(t, Keyring{}, signers)); err != nil {
		t.Error(err)
	}
}

const publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"

func TestSignersFile(t *testing.T) {
	for text, want := range map[string]string{
		"\uFEFF# people\r\n\r\n  dev " + publicKey + " laptop\r\n": "",
		`dev namespaces="git,git-pdca" ` + publicKey:               "",
		"# people\rdev " + publicKey + "\r":                        "line 1: it ends in a carriage return alone",
		"\xff\xfe#\x00\n\x00":                                      "line 1: it is not UTF-8",
		"# Jos\xe9\njos\xe9 " + publicKey:                          "line 2: it is not UTF-8",
		"\n" + publicKey:                                           "line 2: expected a name",
		`dev namespaces="git" ` + publicKey:                        "remove the option",
		`dev valid-before="20300101" ` + publicKey:                 "remove the option",
		`dev cert-authority ` + publicKey:                          "remove the option",
	} {
		signers, err := ParseSigners([]byte(text))
		if want == "" && len(signers) != 1 || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q: got %v, %v", text, signers, err)
		}
	}
}

func FuzzSigners(f *testing.F) {
	f.Add([]byte("dev " + publicKey))
	f.Fuzz(func(t *testing.T, data []byte) {
		signers, _ := ParseSigners(data)
		for _, s := range signers {
			if again, err := ParseSigners(
				[]byte("\n" + s.Line()),
			); err != nil || len(again) != 1 ||
				again[0].Line() != s.Line() {
				t.Fatalf("%q does not read back: %v", s.Line(), err)
			}
		}
	})
}
