package runner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
	"github.com/git-pdca/gh-pdca/internal/roles"
)

// Gemini CLI's own exit codes. After a failed request it exits with the HTTP status modulo 256.
const (
	geminiNoLogin   = 41
	geminiTurnLimit = 53
)

// gemini drives Gemini CLI, which takes no schema and holds the turn budget itself.
type gemini struct {
	// message is what the model has said since its last tool call.
	message []byte
	// responding says that the current model response has been counted.
	responding bool
	failed     bool
}

// geminiPolicy is the only restriction that holds headless: the model can leave plan mode by itself.
const geminiPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = ["%s"]
decision = "allow"
priority = 950
`

func (*gemini) prepare(c *call) error {
	dir := c.scratch("gemini", ".gemini")
	user, err := userSettings(filepath.Join(geminiHome(), "settings.json"), decodeCommented, "security", "model")
	if err != nil {
		return err
	}
	config := settings{}
	auth := user.table("security").table("auth")
	if auth["selectedType"] == nil && os.Getenv("GEMINI_API_KEY") != "" {
		auth["selectedType"] = "gemini-api-key"
	}
	config.table("security")["auth"] = auth
	if name, ok := user.table("model")["name"].(string); ok {
		c.Model = cmp.Or(c.Model, name)
	}
	config.table("model")["maxSessionTurns"] = c.left.turns
	config.table("general")["maxAttempts"] = vendorRetries + 1
	config.table("skills")["enabled"] = false
	config.table("privacy")["usageStatisticsEnabled"] = false
	// A .env in the workspace could send the model's requests elsewhere.
	config.table("advanced")["ignoreLocalEnv"] = true

	tools := []string{"read_file", "glob", "grep_search", "list_directory"}
	if c.mayAct() {
		tools = append(tools, "run_shell_command", "write_file", "replace")
		c.argv = append(c.argv, "--approval-mode", "yolo")
	}
	c.argv = append(c.argv, "--policy", c.scratch("policy.toml"), "--output-format", "stream-json", "--skip-trust")
	if c.Model != "" {
		c.argv = append(c.argv, "--model", c.Model)
	}
	c.confinement = append(c.confinement, "gemini --policy "+strings.Join(tools, ","))
	// Trusting the workspace would run its hooks and servers.
	c.env = proc.Without(c.env, "GEMINI_CLI_TRUST_WORKSPACE")
	c.setenv("GEMINI_CLI_HOME", filepath.Dir(dir))
	c.instruct(lastMessage)
	if strings.Contains(c.prompt, "@") {
		// Gemini reads @word as a file to inline, and respaces the text around it.
		c.prompt = strings.ReplaceAll(c.prompt, "@", `\@`) + "\nA backslash was put before each at sign above. The files do not have it.\n"
	}
	return errors.Join(config.write(filepath.Join(dir, "settings.json"), json.Marshal),
		writeFile(c.scratch("policy.toml"), fmt.Appendf(nil, geminiPolicy, strings.Join(tools, `", "`))),
		c.lendLogins(geminiHome(), dir, "oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env"),
		c.lendLogins(filepath.Dir(geminiHome()), filepath.Dir(dir), ".env"))
}

// decodeCommented reads JSON that may hold comments, as Gemini's settings do.
func decodeCommented(data []byte, into any) error {
	stringOrComment := regexp.MustCompile(`("(?:[^"\\]|\\.)*")|//[^\n]*|(?s:/\*.*?\*/)`)
	return json.Unmarshal(stringOrComment.ReplaceAll(data, []byte("$1")), into)
}

func (a *gemini) observe(c *call, line []byte) {
	var e struct {
		Type, Role, Content, Model, Status, Message string
		Error                                       struct{ Message string }
		Stats                                       struct {
			Input  *int64 `json:"input_tokens"`
			Output *int64 `json:"output_tokens"`
		}
	}
	if json.Unmarshal(line, &e) != nil {
		return
	}
	switch {
	case e.Type == "init":
		c.Model, c.Turns = cmp.Or(e.Model, c.Model), new(int64(0))
	case e.Type == "tool_use", e.Type == "message" && e.Role == "assistant":
		if !a.responding && c.Turns != nil {
			*c.Turns++
		}
		if a.responding = true; len(a.message) <= roles.MaxAnswer {
			a.message = append(a.message, e.Content...)
		}
	case e.Type == "tool_result":
		a.message, a.responding = nil, false
	case e.Type == "error":
		c.detail = e.Message
	case e.Type == "result":
		c.InputTokens, c.OutputTokens = e.Stats.Input, e.Stats.Output
		a.failed, c.detail = e.Status != "success", cmp.Or(e.Error.Message, c.detail)
	}
}

func (a *gemini) conclude(c *call, exit proc.Exit) {
	c.answer = answerIn(string(a.message))
	statuses := []int{
		http.StatusUnauthorized, http.StatusForbidden, http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	}
	status := slices.IndexFunc(statuses, func(s int) bool { return exit.Code == s || exit.Code == s%256 })
	switch {
	case exit.Code == geminiTurnLimit:
		c.Ending = record.TurnLimit
	case exit.Code == geminiNoLogin:
		c.Ending = record.Unauthorized
	case !a.failed:
	case status >= 0:
		c.Ending = endingOf(statuses[status])
	case containsAny(c.detail, "API key not valid", "API_KEY_INVALID"):
		c.Ending = record.Unauthorized
	case containsAny(c.detail, "fetch failed", "terminated"):
		c.Ending = record.Unavailable
	default:
		c.Ending = record.Crashed
	}
}
