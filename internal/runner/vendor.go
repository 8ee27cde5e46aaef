package runner

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/atomicfile"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// vendorRetries is how often a vendor repeats one request within a call. That
// keeps the work done so far, but their own defaults wait for minutes.
var vendorRetries = 2

// Unenforced says which budgets cannot be held for a runner, or is empty.
func Unenforced(runner record.Runner) string {
	switch runner {
	case record.Codex, record.Gemini:
		return fmt.Sprintf("%s reports no cost, so the dollars are not enforced", runner)
	case record.Command:
		return "a command must keep to the turns and dollars itself"
	default:
		return ""
	}
}

// InstallHint says how to get a vendor's program, and is empty for other runners.
func InstallHint(runner record.Runner) string {
	packages := map[record.Runner]string{record.Claude: "@anthropic-ai/claude-code", record.Codex: "@openai/codex", record.Gemini: "@google/gemini-cli"}
	if packages[runner] == "" {
		return ""
	}
	return "npm install -g " + packages[runner]
}

// mayAct reports whether the agent gets a shell and can edit. A reviewer does
// only when the kernel keeps its shell from what the manifest withholds.
func (c *call) mayAct() bool { return c.fenced || !c.Workspace.throwaway }

// endingOf sorts an HTTP status of a vendor's service.
func endingOf(status int) record.Ending {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden:
		return record.Unauthorized
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return record.Unavailable
	default:
		return record.Crashed
	}
}

// answerIn returns the JSON of a last message, which models like to fence or introduce.
func answerIn(message string) []byte {
	message = strings.TrimSpace(message)
	if start, end := strings.Index("\n"+message, "\n{"), strings.LastIndex(message, "}"); start >= 0 && end > start {
		message = message[start : end+1]
	}
	return []byte(message)
}

// home names a path in the user's home directory, or is empty when there is none.
func home(name ...string) string {
	dir, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(append([]string{dir}, name...)...)
}

// Where the user's own sessions of each vendor keep their state.
func claudeHome() string { return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home(".claude")) }
func codexHome() string  { return cmp.Or(os.Getenv("CODEX_HOME"), home(".codex")) }
func geminiHome() string {
	return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home()), ".gemini")
}

// login is a link, in a call's own config directory, to a file of the user's.
// Each call has its own directory so that no transcript or memory passes
// between roles, and the link keeps the user logged in.
type login struct{ link, file string }

func (c *call) lendLogins(from, to string, names ...string) error {
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	for _, name := range names {
		file, err := filepath.EvalSymlinks(filepath.Join(from, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		l := login{link: filepath.Join(to, name), file: file}
		// Windows allows symbolic links only in developer mode.
		if err == nil && os.Symlink(l.file, l.link) != nil {
			err = os.Link(l.file, l.link)
		}
		if err != nil {
			return fmt.Errorf("lend your login to %s: %w", c.Runner, err)
		}
		c.logins = append(c.logins, l)
	}
	return nil
}

// keepLogins brings back a login that the vendor refreshed by replacing the
// link, since refreshing voids the token that the user still has.
func (c *call) keepLogins() error {
	for _, l := range c.logins {
		now, err := os.Lstat(l.link)
		if err != nil || !now.Mode().IsRegular() {
			continue
		}
		if users, err := os.Stat(l.file); err != nil || users.ModTime().After(now.ModTime()) || os.SameFile(users, now) {
			continue
		}
		data, err := readOutput(l.link)
		if err == nil && len(data) > 0 {
			err = atomicfile.WritePrivate(l.file, data)
		}
		if err != nil {
			return fmt.Errorf("keep the refreshed login %s: %w", l.file, err)
		}
	}
	return nil
}

// settings is a vendor's config file, of which we know only the top keys.
type settings map[string]any

// userSettings returns the keys of a user's config that say how to reach a
// model. Hooks, servers and instructions stay behind.
func userSettings(file string, decode func([]byte, any) error, keys ...string) (settings, error) {
	all := settings{}
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return all, nil
	} else if err == nil {
		err = decode(data, &all)
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	kept := settings{}
	maps.Copy(kept, all)
	maps.DeleteFunc(kept, func(key string, _ any) bool { return !slices.Contains(keys, key) })
	return kept, nil
}

// table returns the table at a key, making it if need be.
func (s settings) table(key string) settings {
	t, ok := s[key].(map[string]any)
	if !ok {
		t = map[string]any{}
		s[key] = t
	}
	return t
}

func (s settings) write(file string, encode func(any) ([]byte, error)) error {
	data, err := encode(s)
	if err != nil {
		return err
	}
	return writeFile(file, data)
}

func containsAny(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
