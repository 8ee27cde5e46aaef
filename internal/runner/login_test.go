//go:build unix

package runner

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/config"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

const claudeLoginFile = ".claude/.credentials.json"

// standIn is a script in the place of a vendor's program.
func standIn(vendor record.Runner, text string) config.Role {
	binding := script(text)
	binding.Runner, binding.TimeoutSecs, binding.Writable = vendor, 60, []string{"~/service"}
	return binding
}

func claudeLogin(token string, left time.Duration) string {
	const file = `{"claudeAiOauth":{"accessToken":%q,"refreshToken":%[1]q,"expiresAt":%d}}`
	return fmt.Sprintf(file, token, time.Now().Add(left).UnixMilli())
}

// newLoginFixture has a Claude login with some time left, and the one that renewing it gives.
func newLoginFixture(t *testing.T, left time.Duration) *fixture {
	t.Helper()
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CLAUDE_SECURESTORAGE_CONFIG_DIR", "CODEX_HOME"} {
		t.Setenv(name, "")
	}
	f := newFixture(t)
	f.write(claudeLoginFile, claudeLogin("old", left))
	f.write("service/new", claudeLogin("new", 8*time.Hour))
	f.write("service/blank", `{"claudeAiOauth":{"accessToken":"","refreshToken":"","expiresAt":0}}`)
	return f
}

// likeClaude has the steps of Claude Code that bear on a login. It renews a token that has under five
// minutes left, and replaces the file. The refresh token works once, and a failure blanks the file.
const likeClaude = `
login=$CLAUDE_CONFIG_DIR/.credentials.json
save() { cp ~/service/$1 $login.tmp && mv $login.tmp $login; }
renew() {
	expires=$(sed 's/.*"expiresAt":\([0-9]\{10\}\).*/\1/' $login)
	test $expires -gt $(($(date +%s) + 300)) && return
	if mkdir ~/service/spent; then save new; else save blank; exit 1; fi
}
await() { until eval "$1"; do sleep 0.02; done; }
meet() { mktemp ~/service/call.XXXXXX >&2; await 'test $(ls ~/service | grep -c call) = 3'; }
answer() { echo '{"type":"result","structured_output":{"findings":[]}}'; }
`

// together runs three reviews side by side.
func (f *fixture) together(binding config.Role) {
	var calls sync.WaitGroup
	for range 3 {
		c := config.Config{Roles: map[record.Role]config.Role{record.Security: binding}}
		req := Request{
			Role: must(roles.Load(record.Security, nil)), Binding: c.Binding(record.Security, nil, 1),
			Workspace: f.workspace(record.Security), Ended: func(record.Call) error { return nil },
		}
		calls.Go(func() {
			if _, err := Run[json.RawMessage](f.Context(), req, nil); err != nil {
				f.Error(err)
			}
		})
	}
	calls.Wait()
}

func skipWithKeychain(t *testing.T) {
	t.Helper()
	if (thisHost{}).OS() == "darwin" {
		t.Skip("on macOS Claude Code keeps its own login")
	}
}

func TestParallelCallsRenewALoginOnceAndThenRunTogether(t *testing.T) {
	skipWithKeychain(t)
	for name, left := range map[string]time.Duration{"expired": -time.Hour, "due in the call": 350 * time.Second} {
		t.Run(name, func(t *testing.T) {
			f := newLoginFixture(t, left)
			f.together(standIn("claude", likeClaude+"renew; grep -q new $login || exit 1; meet; answer"))
			if got := read(f.home, claudeLoginFile); got != read(f.home, "service/new") {
				t.Errorf("the user's login is %s", got)
			}
		})
	}
}

func TestAnExpiredLoginThatIsNotUsedHoldsNoCallUp(t *testing.T) {
	skipWithKeychain(t)
	f := newLoginFixture(t, 350*time.Second)
	before := read(f.home, claudeLoginFile)
	f.together(standIn("claude", likeClaude+`
		echo '{"type":"system","subtype":"init"}'; echo '{"type":"assistant","message":{"id":"a"}}'
		echo ' ' >>$login; meet; answer`))
	if got := read(f.home, claudeLoginFile); got != before {
		t.Errorf("the user's login is %s", got)
	}
}

func TestARenewalReachesTheCallsThatAreRunning(t *testing.T) {
	skipWithKeychain(t)
	for name, lose := range map[string]string{
		"their own fails at once":          "save blank",
		"their own fails after it arrives": "await 'grep -q new $login'; save blank",
	} {
		t.Run(name, func(t *testing.T) {
			f := newLoginFixture(t, time.Hour)
			f.together(standIn("claude", likeClaude+`
				meet; if mkdir ~/service/spent; then save new; else `+lose+`; fi
				await 'grep -q new $login'; answer`))
			if got := read(f.home, claudeLoginFile); got != read(f.home, "service/new") {
				t.Errorf("the user's login is %s", got)
			}
		})
	}
}

func TestOnlyABetterLoginIsTakenBack(t *testing.T) {
	skipWithKeychain(t)
	for _, damage := range []string{"save blank", ": >$login", `echo '{"claudeAi' >$login`, "rm $login", "save older"} {
		f := newLoginFixture(t, time.Hour)
		f.write("service/older", claudeLogin("older", time.Minute))
		before := read(f.home, claudeLoginFile)
		if _, _, err := f.run(record.Security, standIn("claude", likeClaude+damage+"; answer")); err != nil {
			t.Error(err)
		}
		if got := read(f.home, claudeLoginFile); got != before {
			t.Errorf("after %s the user's login is %s", damage, got)
		}
	}
}

func TestCodexsRenewalIsKeptBehindTheUsersLink(t *testing.T) {
	login := func(left time.Duration) string {
		claims := fmt.Appendf(nil, `{"exp":%d}`, time.Now().Add(left).Unix())
		return `{"tokens":{"access_token":"a.` + base64.RawURLEncoding.EncodeToString(claims) + `.c"}}`
	}
	f := newLoginFixture(t, time.Hour)
	f.write("dotfiles/auth.json", login(-time.Hour))
	f.write("service/new", login(240*time.Hour))
	f.write(".codex/config.toml", "")
	if err := os.Symlink("../dotfiles/auth.json", filepath.Join(f.home, ".codex/auth.json")); err != nil {
		t.Fatal(err)
	}
	f.together(standIn("codex", `
		cmp -s ~/service/new $CODEX_HOME/auth.json || { mkdir ~/service/spent && cat ~/service/new >$CODEX_HOME/auth.json; } || exit 1
		echo '{"type":"item.completed","item":{"type":"agent_message","text":"{\"findings\":[]}"}}'`))
	if got := read(f.home, "dotfiles/auth.json"); strings.TrimSpace(got) != read(f.home, "service/new") {
		t.Errorf("the user's login is %s", got)
	}
}
