package runner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// claude drives Claude Code, which holds the turn and dollar budgets itself.
type claude struct {
	result *claudeEvent
	// message is the id of the last model response, and problem the kind of its error.
	message, problem string
}

type claudeEvent struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Model   string `json:"model"`
	Error   string `json:"error"`
	Message struct {
		ID string `json:"id"`
	} `json:"message"`

	IsError        bool            `json:"is_error"`
	TerminalReason string          `json:"terminal_reason"`
	StopReason     string          `json:"stop_reason"`
	Status         int             `json:"api_error_status"`
	Text           string          `json:"result"`
	Errors         []string        `json:"errors"`
	Answer         json.RawMessage `json:"structured_output"`
	Cost           *float64        `json:"total_cost_usd"`
	Usage          *struct {
		Input        int64 `json:"input_tokens"`
		CacheWritten int64 `json:"cache_creation_input_tokens"`
		CacheRead    int64 `json:"cache_read_input_tokens"`
		Output       int64 `json:"output_tokens"`
	} `json:"usage"`
}

func (*claude) prepare(c *call) error {
	schema, err := c.Role.StrictSchema()
	if err != nil {
		return err
	}
	// --restricted reads no settings file but the one that it is handed.
	kept, err := userSettings(filepath.Join(claudeHome(), "settings.json"), json.Unmarshal,
		"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "env", "model")
	if err != nil {
		return err
	}
	if err := errors.Join(kept.write(c.scratch("settings.json"), json.Marshal), claudeLogin(c)); err != nil {
		return err
	}
	tools := "Read,Grep,Glob"
	if c.mayAct() {
		tools += ",Bash,Edit,Write"
		c.argv = append(c.argv, "--allowedTools", "Bash,Edit,Write", "--disallowedTools", "Bash(git push *)")
	}
	c.argv = append(c.argv, "--tools", tools, "-p", "--output-format", "stream-json", "--verbose", "--json-schema", string(schema),
		"--max-turns", fmt.Sprint(c.left.turns), "--max-budget-usd", c.left.dollarText(), "--settings", c.scratch("settings.json"),
		"--no-session-persistence", "--safe-mode", "--restricted", "--strict-mcp-config", "--permission-mode", "dontAsk")
	if c.Binding.Model != "" {
		c.argv = append(c.argv, "--model", c.Binding.Model)
	}
	c.confinement = append(c.confinement, "claude --restricted --safe-mode --tools "+tools)
	c.setenv("CLAUDE_CODE_TMPDIR", c.scratch("tmp"))
	c.setenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
	c.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	c.setenv("CLAUDE_CODE_MAX_RETRIES", cmp.Or(os.Getenv("CLAUDE_CODE_MAX_RETRIES"), fmt.Sprint(vendorRetries)))
	c.setenv("MAX_STRUCTURED_OUTPUT_RETRIES", "2")
	c.instruct("End by calling the StructuredOutput tool with an answer that fits this schema.")
	return nil
}

func claudeLogin(c *call) error {
	if runtime.GOOS == "darwin" {
		return nil // The keychain holds the login under the name of the user's own directory.
	}
	dir := c.scratch("claude")
	account, err := userSettings(filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), home()), ".claude.json"), json.Unmarshal,
		"oauthAccount", "primaryApiKey", "customApiKeyResponses")
	if err != nil {
		return err
	}
	c.setenv("CLAUDE_CONFIG_DIR", dir)
	return errors.Join(account.write(filepath.Join(dir, ".claude.json"), json.Marshal), c.lendLogins(claudeHome(), dir, ".credentials.json"))
}

func (a *claude) observe(c *call, line []byte) {
	var e claudeEvent
	// Events that we do not read give these keys other types, and fill in nothing.
	_ = json.Unmarshal(line, &e)
	switch {
	case e.Type == "system" && e.Subtype == "init":
		c.Model, c.Turns = cmp.Or(e.Model, c.Model), new(int64(0))
	case e.Type == "assistant":
		if a.problem = e.Error; e.Error == "" && e.Message.ID != a.message && c.Turns != nil {
			a.message = e.Message.ID
			*c.Turns++
		}
	case e.Type == "result":
		a.result = &e
	}
}

func (a *claude) conclude(c *call, _ proc.Exit) {
	r := a.result
	if r == nil {
		return
	}
	c.answer, c.CostUSD, c.detail = r.Answer, r.Cost, cmp.Or(strings.Join(r.Errors, "; "), r.Text)
	if u := r.Usage; u != nil {
		c.InputTokens, c.OutputTokens = new(u.Input+u.CacheWritten+u.CacheRead), &u.Output
	}
	// A failed request still has the subtype "success".
	switch {
	case !r.IsError:
		if len(c.answer) == 0 {
			c.answer = answerIn(r.Text)
		}
	case r.Subtype == "error_max_turns":
		c.Ending = record.TurnLimit
	case r.Subtype == "error_max_budget_usd":
		c.Ending = record.CostLimit
	case r.Subtype == "error_max_structured_output_retries":
		c.Ending = record.InvalidAnswer
	case a.problem == "billing_error", a.problem == "authentication_failed":
		c.Ending = record.Unauthorized
	case r.TerminalReason == "api_error" && r.Status == 0 && r.StopReason != "refusal":
		c.Ending = record.Unavailable
	default:
		c.Ending = endingOf(r.Status)
	}
}
