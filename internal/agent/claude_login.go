package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"time"
)

// lendClaudeLogin gives the call a config directory of its own that has only the user's login.
func lendClaudeLogin(host Host, task Task, launch *Launch) error {
	if host.OS() == "darwin" {
		// The keychain holds the login under the name of the user's own directory, so that one must stay.
		return nil
	}
	accountFile := filepath.Join(cmp.Or(host.Getenv("CLAUDE_CONFIG_DIR"), host.Home()), ".claude.json")
	account, err := userSettings(host, accountFile, json.Unmarshal,
		"oauthAccount", "primaryApiKey", "customApiKeyResponses")
	if err != nil {
		return err
	}
	// A user can keep the login apart from the config. Inside the fence it could not be renewed there.
	const loginDir, name = "CLAUDE_SECURESTORAGE_CONFIG_DIR", ".credentials.json"
	dir := task.Scratch("claude")
	launch.Env["CLAUDE_CONFIG_DIR"] = dir
	launch.Unset = append(launch.Unset, loginDir)
	launch.Logins = []Login{{
		File:   filepath.Join(cmp.Or(host.Getenv(loginDir), claudeHome(host)), name),
		Copy:   filepath.Join(dir, name),
		Read:   readClaudeLogin,
		Hasten: func(data []byte) []byte { return hastenClaudeLogin(data, host.Now()) },
	}}
	return launch.addSettings(filepath.Join(dir, ".claude.json"), account, json.Marshal)
}

func readClaudeLogin(data []byte) Session {
	var file struct {
		OAuth struct {
			AccessToken string
			ExpiresAt   int64
		} `json:"claudeAiOauth"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return Session{}
	}
	return Session{Live: file.OAuth.AccessToken != "", Expires: unixMilli(file.OAuth.ExpiresAt)}
}

// hastenClaudeLogin has the token expire within a minute. Claude Code renews one that has less than five left.
func hastenClaudeLogin(data []byte, now time.Time) []byte {
	expires, soon := readClaudeLogin(data).Expires, now.Add(time.Minute)
	if expires.Before(soon) {
		return data
	}
	field := regexp.MustCompile(fmt.Sprintf(`"expiresAt":\s*%d\b`, expires.UnixMilli()))
	return field.ReplaceAll(data, fmt.Appendf(nil, `"expiresAt":%d`, soon.UnixMilli()))
}
