package sign

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/git-pdca/gh-pdca/internal/proc"
)

const (
	pipePrefix = `\\.\pipe\`
	// windowsAgent is where Windows' own OpenSSH agent listens, and 1Password in its place.
	windowsAgent = pipePrefix + "openssh-ssh-agent"
)

// agents are the SSH agents that answered, and their keys.
type agents struct {
	keys        []ssh.Signer
	connections []io.Closer
}

// openAgents connects to each agent that ssh might use for a host. One that is gone has no keys.
func openAgents(host string) *agents {
	addresses := []string{os.Getenv("SSH_AUTH_SOCK"), identityAgent(host)}
	if runtime.GOOS == "windows" {
		addresses = append(addresses, windowsAgent)
	}
	all := &agents{}
	for _, address := range slices.Compact(addresses) {
		conn, err := dialAgent(address)
		if err != nil {
			continue
		}
		// A client that could close the connection would read while it writes, and that blocks a Windows pipe.
		keys, _ := agent.NewClient(struct{ io.ReadWriter }{conn}).Signers()
		all.keys, all.connections = append(all.keys, keys...), append(all.connections, conn)
	}
	return all
}

func dialAgent(address string) (io.ReadWriteCloser, error) {
	if pipe := filepath.FromSlash(address); strings.HasPrefix(pipe, pipePrefix) {
		return os.OpenFile(pipe, os.O_RDWR, 0)
	}
	return net.Dial("unix", address)
}

// identityAgent returns the IdentityAgent that ~/.ssh/config gives for a host, or "".
// Only ssh knows all of that file's syntax, and with -G it connects to nothing.
func identityAgent(host string) string {
	file, err := absolutePath("~/.ssh/config")
	if err != nil {
		return ""
	}
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	argv := []string{"ssh", "-G", "-F", file, "-o", "CanonicalizeHostname=no", "--", host}
	// With no ssh, there is no setting.
	out, _ := proc.Output(context.Background(), proc.Cmd{Argv: argv})
	for line := range strings.Lines(string(out)) {
		address, found := strings.CutPrefix(strings.TrimSpace(line), "identityagent ")
		if !found || address == "none" || address == "SSH_AUTH_SOCK" {
			continue
		}
		if variable, ok := strings.CutPrefix(address, "$"); ok {
			return os.Getenv(variable)
		}
		return address
	}
	return ""
}

// holding returns the agents' handle on a key, or nil.
func (a *agents) holding(public ssh.PublicKey) ssh.Signer {
	for _, key := range a.keys {
		if sameKey(key.PublicKey(), public) {
			return key
		}
	}
	return nil
}

func (a *agents) close() (err error) {
	for _, conn := range a.connections {
		err = errors.Join(err, conn.Close())
	}
	return err
}
