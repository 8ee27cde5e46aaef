package githubtest

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// Isolated runs a package's tests with an empty home and none of the user's or
// a workflow's GitHub settings, so that no client can find a real host or token.
func Isolated(m *testing.M) int {
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(home)
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"GH_", "GITHUB_", "GIT_", "XDG_", "INPUT_", "RUNNER_", "SSH_"} {
			if strings.HasPrefix(name, prefix) {
				_ = os.Unsetenv(name) // It fails only for a name that cannot be set.
			}
		}
	}
	// GH_PATH keeps go-gh from asking an installed gh for the token in the keyring.
	for _, entry := range append(gitEnv(), "HOME="+home, "GH_CONFIG_DIR="+home, "GH_PATH="+os.DevNull, "GIT_TERMINAL_PROMPT=0") {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value) // As above.
	}
	return m.Run()
}
