package setup

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/gitstate"
	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/sign"
)

// OwnKeyring holds the keys that may be the user's, and git's way of signing with them.
func OwnKeyring(repo *gitstate.Repo) (sign.Keyring, error) {
	names, err := OwnKeys(repo)
	if err != nil {
		return sign.Keyring{}, err
	}
	// The config is read once, so these cannot fail.
	program, _ := repo.Config("gpg.ssh.program")
	url, _ := repo.Config("remote." + gitstate.OriginName + ".url")
	ring := sign.Keyring{Program: inHome(program), Host: sshHost(url)}
	for _, name := range names {
		// One that is gone leaves the others, and doctor reports having none.
		if key, err := sign.ReadKey(name); err == nil {
			ring.Keys = append(ring.Keys, key)
		}
	}
	ring.Keys = append(ring.Keys, sign.UsualKeys()...)
	return ring, nil
}

// OwnKeys lists the keys that git config names for the user: the one that
// `init` chose, then git's own SSH signing key.
func OwnKeys(repo *gitstate.Repo) ([]string, error) {
	chosen, err := repo.Config(KeySigningKey)
	if err != nil {
		return nil, err
	}
	var keys []string
	for _, key := range []string{chosen, gitsSigningKey(repo)} {
		if key != "" {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// gitsSigningKey returns the SSH key that git signs with, or "". The config must have been read.
func gitsSigningKey(repo *gitstate.Repo) string {
	format, _ := repo.Config("gpg.format")
	key, _ := repo.Config("user.signingKey")
	command, _ := repo.Config("gpg.ssh.defaultKeyCommand")
	if format != "ssh" {
		return ""
	}
	if key != "" || command == "" {
		return key
	}
	// As for git, the key is the first line, and a command that fails names none.
	out, err := proc.Output(context.Background(), proc.Cmd{Argv: []string{"sh", "-c", command}, Dir: repo.Top})
	if err != nil {
		return ""
	}
	key, _, _ = strings.Cut(string(out), "\n")
	return strings.TrimSpace(key)
}

// inHome expands a leading "~/".
func inHome(path string) string {
	rest, ok := strings.CutPrefix(path, "~/")
	if !ok {
		return path
	}
	home, _ := os.UserHomeDir() // With none, the program is not found, and the error names it.
	return filepath.Join(home, rest)
}

// sshHost returns the host in a remote's URL, or "".
func sshHost(url string) string {
	match := regexp.MustCompile(`^(?:[a-z+]+://)?(?:[^@/]+@)?(\w[\w.-]*)[:/]`).FindStringSubmatch(url)
	if match == nil {
		return ""
	}
	return match[1]
}
