package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// claude is Claude Code, which holds the turn and dollar budgets itself.
var claude = Vendor{
	Name:             "claude",
	Title:            "Claude Code",
	Package:          "@anthropic-ai/claude-code",
	ReportsCost:      true,
	Home:             claudeHome,
	Transcripts:      []string{"projects", "history.jsonl", "file-history", "plans", "todos", "debug"},
	InstructionFiles: []string{"CLAUDE.md", "CLAUDE.local.md", ".mcp.json"},
	ConfigDirs:       []string{".claude"},
	SessionVariable:  "CLAUDECODE",
	SkillDir:         ".claude/skills",
	Prepare:          prepareClaude,
}

func claudeHome(host Host) string {
	return cmp.Or(host.Getenv("CLAUDE_CONFIG_DIR"), host.Home(".claude"))
}

func prepareClaude(host Host, task Task) (*Launch, error) {
	schema, err := task.Role.StrictSchema()
	if err != nil {
		return nil, err
	}
	parser := &claudeParser{}
	launch := &Launch{
		Prompt: task.PromptWith("End by calling the StructuredOutput tool with an answer that fits this schema."),
		Env: map[string]string{
			"CLAUDE_CODE_TMPDIR":                       task.TempDir,
			"CLAUDE_CODE_DISABLE_AUTO_MEMORY":          "1",
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
			"MAX_STRUCTURED_OUTPUT_RETRIES":            "2",
		},
		Files:  map[string][]byte{},
		Parser: parser,
		Served: func() bool { return parser.lastResponse != "" },
	}
	launch.Env["CLAUDE_CODE_MAX_RETRIES"] = cmp.Or(host.Getenv("CLAUDE_CODE_MAX_RETRIES"), fmt.Sprint(task.Retries))

	// Under --restricted it reads no settings file but the one that it is handed.
	config, err := userSettings(host, filepath.Join(claudeHome(host), "settings.json"), json.Unmarshal,
		"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "env", "model")
	if err != nil {
		return nil, err
	}
	configFile := task.Scratch("settings.json")
	if err := launch.addSettings(configFile, config, json.Marshal); err != nil {
		return nil, err
	}
	if err := lendClaudeLogin(host, task, launch); err != nil {
		return nil, err
	}

	tools := "Read,Grep,Glob"
	if task.Access.AllowsShell() {
		tools += ",Bash,Edit,Write"
		launch.Args = []string{"--allowedTools", "Bash,Edit,Write", "--disallowedTools", "Bash(git push *)"}
	}
	launch.Args = append(launch.Args,
		"--tools", tools,
		"-p", "--output-format", "stream-json", "--verbose",
		"--json-schema", string(schema),
		"--max-turns", fmt.Sprint(task.Turns),
		"--max-budget-usd", task.DollarText(),
		"--settings", configFile,
		"--no-session-persistence", "--safe-mode", "--restricted", "--strict-mcp-config",
		"--permission-mode", "dontAsk",
	)
	if task.Model != "" {
		launch.Args = append(launch.Args, "--model", task.Model)
	}
	launch.Confinement = []string{"claude --restricted --safe-mode --tools " + tools}
	return launch, nil
}

// claudeEvent is a line of Claude Code's stream-json.
type claudeEvent struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	Model   string `json:"model"`
	Error   string `json:"error"`
	Message struct {
		ID string `json:"id"`
	} `json:"message"`
	// Limit is in an event of type "rate_limit_event", which also comes when a request is allowed.
	Limit claudeLimit `json:"rate_limit_info"`

	// The rest is in the event of type "result".
	IsError        bool            `json:"is_error"`
	TerminalReason string          `json:"terminal_reason"`
	StopReason     string          `json:"stop_reason"`
	Status         int             `json:"api_error_status"`
	APIError       string          `json:"api_error"`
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

// claudeLimit is where a subscription stands against its allowance.
type claudeLimit struct {
	Status   string `json:"status"`
	ResetsAt int64  `json:"resetsAt"`
	// Overage says that paid extra usage serves the requests that the subscription rejects.
	Overage bool `json:"isUsingOverage"`
}

// reached reports whether the allowance is spent. Any 429 is "rejected", but a passing one has no time.
func (l claudeLimit) reached() bool { return l.Status == "rejected" && l.ResetsAt > 0 && !l.Overage }

// claudeLimitText is how releases that give no code word a usage limit.
const claudeLimitText = `(?i)hit your [^.·]*limit|usage limit reached|limit reached.*resets|out of extra usage`

type claudeParser struct {
	limit claudeLimit
	model string
	// turns is nil until the session has begun.
	turns *int64
	// lastResponse is the id of the last model response, and lastError the kind of its error.
	lastResponse, lastError string
	// final is the event of type "result".
	final *claudeEvent
}

func (p *claudeParser) Line(line []byte) record.Ending {
	var event claudeEvent
	// The error is ignored: some events give these keys other types, and their other keys are still read.
	_ = json.Unmarshal(line, &event)
	switch {
	case event.Type == "system" && event.Subtype == "init":
		p.model = cmp.Or(event.Model, p.model)
		p.turns = new(int64(0))
	case event.Type == "assistant":
		p.lastError = event.Error
		// One response comes as several events with the same id.
		if event.Error == "" && event.Message.ID != p.lastResponse && p.turns != nil {
			p.lastResponse = event.Message.ID
			*p.turns++
		}
	case event.Type == "rate_limit_event":
		p.limit = event.Limit
	case event.Type == "result":
		p.final = &event
	}
	return ""
}

func (p *claudeParser) Result(int) Result {
	result := Result{Model: p.model, Turns: p.turns}
	final := p.final
	if final == nil {
		return result
	}
	result.Answer = final.Answer
	result.CostUSD = final.Cost
	result.Detail = cmp.Or(strings.Join(final.Errors, "; "), final.Text)
	if usage := final.Usage; usage != nil {
		result.InputTokens = new(usage.Input + usage.CacheWritten + usage.CacheRead)
		result.OutputTokens = &usage.Output
	}
	// A failed request still has the subtype "success", so only is_error tells.
	if final.IsError {
		result.Ending = p.failure()
	} else if len(result.Answer) == 0 {
		result.Answer = answerIn(final.Text)
	}
	if result.Ending == record.UsageLimit && p.limit.reached() {
		result.Resets = time.Unix(p.limit.ResetsAt, 0)
	}
	return result
}

// failure classifies a final event that is an error.
func (p *claudeParser) failure() record.Ending {
	final := p.final
	switch {
	case final.Subtype == "error_max_turns":
		return record.TurnLimit
	case final.Subtype == "error_max_budget_usd":
		return record.CostLimit
	case final.Subtype == "error_max_structured_output_retries":
		return record.InvalidAnswer
	case final.APIError == "usage_limit_reached",
		final.Status == http.StatusTooManyRequests && p.limit.reached(),
		regexp.MustCompile(claudeLimitText).MatchString(final.Text):
		return record.UsageLimit
	case p.lastError == "billing_error", p.lastError == "authentication_failed":
		return record.Unauthorized
	case final.TerminalReason == "api_error" && final.Status == 0 && final.StopReason != "refusal":
		// A request with no status never reached the service.
		return record.Unavailable
	default:
		return endingOfStatus(final.Status)
	}
}
