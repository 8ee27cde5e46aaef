package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// gemini is Gemini CLI. It takes no schema, and holds the turn budget itself.
var gemini = Vendor{
	Name:             "gemini",
	Title:            "Gemini",
	Package:          "@google/gemini-cli",
	Home:             geminiHome,
	Transcripts:      []string{"tmp", "history"},
	InstructionFiles: []string{"GEMINI.md", ".geminiignore"},
	ConfigDirs:       []string{".gemini", ".agents"},
	SessionVariable:  "GEMINI_CLI",
	SkillDir:         ".agents/skills",
	Prepare:          prepareGemini,
}

// Gemini CLI's own exit codes.
const (
	geminiNoLogin   = 41
	geminiTurnLimit = 53
)

// geminiPolicy denies every tool but those listed. It is the only restriction
// that holds without a terminal: the model can leave plan mode by itself.
const geminiPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = ["%s"]
decision = "allow"
priority = 950
`

func geminiHome(host Host) string {
	return filepath.Join(cmp.Or(host.Getenv("GEMINI_CLI_HOME"), host.Home()), ".gemini")
}

func prepareGemini(host Host, task Task) (*Launch, error) {
	userDir, dir := geminiHome(host), task.Scratch("gemini", ".gemini")
	user, err := userSettings(host, filepath.Join(userDir, "settings.json"), decodeCommentedJSON, "security", "model")
	if err != nil {
		return nil, err
	}
	launch := &Launch{
		Prompt: escapeAtSigns(task.PromptWith(answerInLastMessage)),
		Env:    map[string]string{"GEMINI_CLI_HOME": filepath.Dir(dir)},
		// Trusting the workspace would run its hooks and servers.
		Unset:  []string{"GEMINI_CLI_TRUST_WORKSPACE"},
		Files:  map[string][]byte{},
		Logins: geminiLogins(userDir, dir),
		Model:  cmp.Or(task.Model, user.table("model").text("name")),
		Parser: &geminiParser{host: host, maxAnswer: task.MaxAnswer},
	}
	config := geminiSettings(host, task, user)
	if err := launch.addSettings(filepath.Join(dir, "settings.json"), config, json.Marshal); err != nil {
		return nil, err
	}

	tools := []string{"read_file", "glob", "grep_search", "list_directory"}
	if task.Access.AllowsShell() {
		tools = append(tools, "run_shell_command", "write_file", "replace")
		launch.Args = []string{"--approval-mode", "yolo"}
	}
	policyFile := task.Scratch("policy.toml")
	launch.Files[policyFile] = fmt.Appendf(nil, geminiPolicy, strings.Join(tools, `", "`))
	launch.Args = append(launch.Args, "--policy", policyFile, "--output-format", "stream-json", "--skip-trust")
	if launch.Model != "" {
		launch.Args = append(launch.Args, "--model", launch.Model)
	}
	launch.Confinement = []string{"gemini --policy " + strings.Join(tools, ",")}
	return launch, nil
}

// geminiLogins lists the files that can hold a login. None is taken back, since
// Google's refresh token can be used again and so the user's own stays good.
func geminiLogins(userDir, dir string) []Login {
	var all []Login
	names := []string{"oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env", "../.env"}
	for _, name := range names {
		all = append(all, Login{File: filepath.Join(userDir, name), Copy: filepath.Join(dir, name)})
	}
	return all
}

// geminiSettings returns the call's settings, which take only the way to log in from the user's.
func geminiSettings(host Host, task Task, user settings) settings {
	auth := user.table("security").table("auth")
	if auth["selectedType"] == nil && host.Getenv("GEMINI_API_KEY") != "" {
		auth["selectedType"] = "gemini-api-key"
	}
	return settings{
		"security": settings{"auth": auth},
		"model":    settings{"maxSessionTurns": task.Turns},
		"general":  settings{"maxAttempts": task.Retries + 1},
		"skills":   settings{"enabled": false},
		"privacy":  settings{"usageStatisticsEnabled": false},
		// A .env in the workspace could send the model's requests elsewhere.
		"advanced": settings{"ignoreLocalEnv": true},
	}
}

// escapeAtSigns keeps Gemini from reading @word as a file to inline, and from respacing the text around it.
func escapeAtSigns(prompt string) string {
	if !strings.Contains(prompt, "@") {
		return prompt
	}
	const note = "\nA backslash was put before each at sign above. The files do not have it.\n"
	return strings.ReplaceAll(prompt, "@", `\@`) + note
}

// decodeCommentedJSON reads JSON that may hold comments, as Gemini's settings do.
func decodeCommentedJSON(data []byte, into any) error {
	// hujson wants a line comment to end in a newline, even the file's last.
	plain, err := hujson.Standardize(slices.Concat(data, []byte("\n")))
	if err != nil {
		return err
	}
	return json.Unmarshal(plain, into)
}

// geminiEvent is a line of Gemini CLI's stream-json.
type geminiEvent struct {
	Type, Role, Content, Model, Status, Message string

	Error struct{ Type, Message string }
	Stats tokenUsage
}

type geminiParser struct {
	host      Host
	maxAnswer int

	model string
	// turns is nil until the session has begun.
	turns *int64
	// counted says that the current model response is among the turns.
	counted bool
	// message is what the model has said since its last tool call.
	message []byte
	usage   tokenUsage
	failed  bool
	detail  string
	// errorType is the class of the error that it failed with.
	errorType string
}

func (p *geminiParser) Line(line []byte) record.Ending {
	var event geminiEvent
	if err := json.Unmarshal(line, &event); err != nil {
		return ""
	}
	switch {
	case event.Type == "init":
		p.model = cmp.Or(event.Model, p.model)
		p.turns = new(int64(0))
	case event.Type == "tool_use", event.Type == "message" && event.Role == "assistant":
		if !p.counted && p.turns != nil {
			*p.turns++
		}
		p.counted = true
		if len(p.message) <= p.maxAnswer {
			p.message = append(p.message, event.Content...)
		}
	case event.Type == "tool_result":
		p.message, p.counted = nil, false
	case event.Type == "error":
		p.detail = event.Message
	case event.Type == "result":
		p.usage, p.errorType = event.Stats, event.Error.Type
		p.failed = event.Status != "success"
		p.detail = cmp.Or(event.Error.Message, p.detail)
	}
	return ""
}

func (p *geminiParser) Result(exitCode int) Result {
	result := Result{
		Ending:       p.ending(exitCode),
		Answer:       answerIn(string(p.message)),
		Detail:       p.detail,
		Model:        p.model,
		Turns:        p.turns,
		InputTokens:  p.usage.Input,
		OutputTokens: p.usage.Output,
	}
	if wait := geminiWait(p.detail); result.Ending == record.UsageLimit && wait > 0 {
		result.Resets = p.host.Now().Add(wait)
	}
	return result
}

// geminiLongestRetry is the wait beyond which Gemini CLI takes a quota for spent.
const geminiLongestRetry = 5 * time.Minute

// geminiWait reads how long it is until a quota comes back, as in "will reset after 2h54m12s", or returns 0.
func geminiWait(message string) time.Duration {
	found := regexp.MustCompile(`(?:reset after|retry in) ([\d.hms]+[hms])`).FindStringSubmatch(message)
	if found == nil {
		return 0
	}
	wait, _ := time.ParseDuration(found[1]) // What is no duration reads as 0.
	return wait
}

func (p *geminiParser) ending(exitCode int) record.Ending {
	switch {
	case exitCode == geminiTurnLimit:
		return record.TurnLimit
	case exitCode == geminiNoLogin:
		return record.Unauthorized
	case !p.failed:
		return ""
	case containsAny(p.detail, "No capacity available"):
		// This is a TerminalQuotaError too, though it is the service that has run out.
		return record.Unavailable
	case p.errorType == "TerminalQuotaError", containsAny(p.detail, "daily quota", "quota will reset"),
		geminiWait(p.detail) > geminiLongestRetry:
		return record.UsageLimit
	}
	// After a failed request it exits with the HTTP status, which Unix cuts to one byte.
	for _, status := range []int{
		http.StatusUnauthorized, http.StatusForbidden, http.StatusRequestTimeout, http.StatusTooManyRequests,
		http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout,
	} {
		if exitCode == status || exitCode == status%256 {
			return endingOfStatus(status)
		}
	}
	switch {
	case containsAny(p.detail, "API key not valid", "API_KEY_INVALID"):
		return record.Unauthorized
	case containsAny(p.detail, "fetch failed", "terminated"):
		return record.Unavailable
	default:
		return record.Crashed
	}
}
