package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// codex is Codex CLI. It has no turn limit, so we count its tool calls.
var codex = Vendor{
	Name:             "codex",
	Title:            "Codex",
	Package:          "@openai/codex",
	OwnSandbox:       true,
	Home:             codexHome,
	Transcripts:      []string{"*sessions", "history.jsonl", "log", "memories", "*.sqlite*"},
	InstructionFiles: []string{"AGENTS.md", "AGENTS.override.md"},
	ConfigDirs:       []string{".codex", ".agents"},
	SessionVariable:  "CODEX_THREAD_ID",
	SkillDir:         ".agents/skills",
	Prepare:          prepareCodex,
}

func codexHome(host Host) string { return cmp.Or(host.Getenv("CODEX_HOME"), host.Home(".codex")) }

func prepareCodex(host Host, task Task) (*Launch, error) {
	schema, err := task.Role.StrictSchema()
	if err != nil {
		return nil, err
	}
	config, err := userSettings(host, filepath.Join(codexHome(host), "config.toml"), toml.Unmarshal,
		"model", "model_reasoning_effort", "model_provider", "model_providers", "openai_base_url", "chatgpt_base_url",
		"forced_login_method", "forced_chatgpt_workspace_id")
	if err != nil {
		return nil, err
	}
	config["approval_policy"] = "never"
	config["project_doc_max_bytes"] = 0
	config["web_search"] = "disabled"
	config.table("analytics")["enabled"] = false
	config.table("skills")["include_instructions"] = false
	config.table("shell_environment_policy")["exclude"] = []string{"OPENAI_API_KEY", "CODEX_API_KEY"}

	dir, schemaFile := task.Scratch("codex"), task.Scratch("schema.json")
	parser := &codexParser{
		host:         host,
		sessionsDir:  filepath.Join(dir, "sessions"),
		maxToolCalls: task.Turns,
		toolCalls:    map[string]bool{},
	}
	login := Login{
		File: filepath.Join(codexHome(host), "auth.json"), Copy: filepath.Join(dir, "auth.json"), Read: readCodexLogin,
	}
	launch := &Launch{
		Args: []string{
			"exec", "--json", "--output-schema", schemaFile, "--ignore-rules", "--skip-git-repo-check",
			"--disable", "unbounded_connection_retries",
		},
		Prompt: task.PromptWith(answerInLastMessage),
		Env:    map[string]string{"CODEX_HOME": dir},
		Files:  map[string][]byte{schemaFile: schema},
		Logins: []Login{login},
		Model:  cmp.Or(task.Model, config.text("model")),
		Parser: parser,
		Served: func() bool { return parser.lastMessage != "" || len(parser.toolCalls) > 0 },
	}
	if task.Access.Fenced {
		// Codex's own sandbox cannot start inside the kernel's fence, which does the same job.
		launch.Args = append(launch.Args, "--sandbox", "danger-full-access")
	} else {
		// Any --sandbox flag would silently cancel this profile.
		config["default_permissions"] = "pdca"
		fillCodexProfile(config.table("permissions").table("pdca"), task.Access)
		launch.Confinement = []string{"codex sandbox"}
	}
	if task.Model != "" {
		launch.Args = append(launch.Args, "--model", task.Model)
	}
	launch.Args = append(launch.Args, "-")
	if err := launch.addSettings(filepath.Join(dir, "config.toml"), config, toml.Marshal); err != nil {
		return nil, err
	}
	return launch, nil
}

func readCodexLogin(data []byte) Session {
	var file struct {
		Key    string `json:"OPENAI_API_KEY"`
		Tokens struct {
			Access string `json:"access_token"`
		}
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return Session{}
	}
	return Session{Live: file.Key != "" || file.Tokens.Access != "", Expires: tokenExpiry(file.Tokens.Access)}
}

// fillCodexProfile has Codex's own sandbox enforce access.
func fillCodexProfile(profile settings, access Access) {
	profile.table("network")["enabled"] = access.Builds
	files := profile.table("filesystem")
	files[":root"] = "read"
	for _, path := range access.Readable {
		files[path] = "read"
	}
	for _, path := range access.Writable {
		files[path] = "write"
	}
	for _, path := range access.Hidden {
		// The sandbox cannot start if it must hide a path inside a hidden one.
		holdsPath := func(dir string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) }
		if !slices.ContainsFunc(access.Hidden, holdsPath) {
			files[path] = "none"
		}
	}
}

// codexEvent is a line of `codex exec --json`. What it calls a turn is the whole run.
type codexEvent struct {
	Type  string
	Item  struct{ ID, Type, Text string }
	Usage tokenUsage
	Error struct{ Message string }
}

type codexParser struct {
	host         Host
	sessionsDir  string
	maxToolCalls int64

	// toolCalls holds the ids of those that have been counted.
	toolCalls   map[string]bool
	lastMessage string
	usage       tokenUsage
	failed      bool
	failure     string
}

func (p *codexParser) Line(line []byte) record.Ending {
	var event codexEvent
	if err := json.Unmarshal(line, &event); err != nil {
		return ""
	}
	// An event or item of type "error" is only a warning.
	switch event.Type {
	case "turn.completed":
		p.usage = event.Usage
	case "turn.failed":
		p.failed, p.failure = true, event.Error.Message
	case "item.started", "item.completed":
		switch event.Item.Type {
		case "agent_message":
			p.lastMessage = event.Item.Text
		case "reasoning", "error":
		default:
			p.toolCalls[event.Item.ID] = true
		}
	}
	if int64(len(p.toolCalls)) > p.maxToolCalls {
		return record.TurnLimit
	}
	return ""
}

func (p *codexParser) Result(int) Result {
	usage := p.usage
	if usage.Input == nil {
		usage = p.usageInTranscript()
	}
	result := Result{
		Answer:       answerIn(p.lastMessage),
		Turns:        new(int64(len(p.toolCalls))),
		InputTokens:  usage.Input,
		OutputTokens: usage.Output,
	}
	if p.failed {
		result.Ending, result.Detail = codexFailure(p.failure), p.failure
	}
	if result.Ending == record.UsageLimit {
		result.Resets = codexReset(p.failure, p.host.Now())
	}
	return result
}

// codexReset reads when a usage limit ends, or returns zero. Codex writes local time, with no date if that is today:
//
//	... try again at 1:56 AM.
//	... try again at Jan 7th, 2027 1:56 AM.
func codexReset(message string, now time.Time) time.Time {
	found := regexp.MustCompile(`again at (?:(\w+ \d+)\w\w(, \d+) )?(\d+:\d+ [AP]M)`).FindStringSubmatch(message)
	if found == nil {
		return time.Time{}
	}
	const day = "Jan 2, 2006"
	text := cmp.Or(found[1]+found[2], now.Format(day)) + " " + found[3]
	resets, err := time.ParseInLocation(day+" 3:04 PM", text, now.Location())
	if err != nil {
		return time.Time{}
	}
	return resets
}

// usageInTranscript finds the tokens of a run that did not complete. What cannot be read stays unknown.
func (p *codexParser) usageInTranscript() tokenUsage {
	var usage tokenUsage
	p.host.ReadLines(p.sessionsDir, func(line []byte) {
		var entry struct {
			Payload struct {
				Info struct {
					Total *tokenUsage `json:"total_token_usage"`
				}
			}
		}
		if err := json.Unmarshal(line, &entry); err != nil {
			return
		}
		if total := entry.Payload.Info.Total; total != nil {
			usage = *total
		}
	})
	return usage
}

// codexFailure classifies a failure by its message, since Codex gives no code.
func codexFailure(message string) record.Ending {
	message = strings.ToLower(message)
	for _, lead := range []string{"unexpected status ", "last status: "} {
		_, rest, found := strings.Cut(message, lead)
		if !found {
			continue
		}
		if status, err := strconv.Atoi(rest[:min(len(rest), 3)]); err == nil {
			return endingOfStatus(status)
		}
	}
	switch {
	case strings.Contains(message, "usage limit"):
		return record.UsageLimit
	case containsAny(message, "quota exceeded", "out of credits", "spend cap", "upgrade to plus"),
		containsAny(message, "missing environment variable", "sign in again"):
		return record.Unauthorized
	case containsAny(message, "high demand", "at capacity", "connection failed", "stream disconnected", "timed out"):
		return record.Unavailable
	default:
		return record.Crashed
	}
}
