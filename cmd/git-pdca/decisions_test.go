package main

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/pem"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/crypto/ssh"

	"github.com/git-pdca/gh-pdca/internal/sign"
)

func init() {
	scriptCommands["only"], scriptCommands["signer"] = scriptOnly, scriptSigner
	scriptCommands["released"] = scriptReleased
}

// only VAR PATTERN sets a variable to the one file that matches, such as a decision's, whose name holds its hash.
func scriptOnly(ts *testscript.TestScript, _ bool, args []string) {
	files, err := filepath.Glob(ts.MkAbs(args[1]))
	ts.Check(err)
	if len(files) != 1 {
		ts.Fatalf("%s matches %q, want one file", args[1], files)
	}
	ts.Setenv(args[0], files[0])
}

// signer NAME FILE makes a key, and commits it to the signers.
func scriptSigner(ts *testscript.TestScript, _ bool, args []string) {
	_, err := sign.Generate(ts.MkAbs(args[1]), args[0], "")
	ts.Check(err)
	scriptPDCA(ts, []string{"0", "signers", "add", args[1] + ".pub", "--name", args[0]})
}

// released enters a repository that the first release made, as the person who signed in it.
func scriptReleased(ts *testscript.TestScript, _ bool, _ []string) {
	seed := sha256.Sum256([]byte("a made-up key"))
	key, err := ssh.MarshalPrivateKey(ed25519.NewKeyFromSeed(seed[:]), "dev@example.com")
	ts.Check(err)
	keyFile := ts.MkAbs("key")
	ts.Check(os.WriteFile(keyFile, pem.EncodeToMemory(key), 0o600))
	stream, err := filepath.Abs(filepath.Join("testdata", "release", "format-1.fast-import"))
	ts.Check(err)

	scriptGit(ts, []string{"init", "-q", "-b", "main", "repo"})
	ts.Check(ts.Chdir("repo"))
	ts.Check(ts.Exec("sh", "-c", `git fast-import --quiet <"$1"`, "sh", stream))
	scriptGit(ts, []string{"reset", "-q", "--hard"})
	scriptGit(ts, []string{"config", "pdca.signingKey", keyFile})
}
