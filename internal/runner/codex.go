package runner

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-pdca/gh-pdca/internal/proc"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// codex drives Codex CLI, which has no turn limit, so we count its tool calls.
type codex struct {
	message string
	failure *string
	// tools holds the tool calls that have been counted.
	tools map[string]bool
}

type codexUsage struct {
	Input  *int64 `json:"input_tokens"`
	Output *int64 `json:"output_tokens"`
}

func (a *codex) prepare(c *call) error {
	a.tools = map[string]bool{}
	dir := c.scratch("codex")
	config, err := userSettings(filepath.Join(codexHome(), "config.toml"), toml.Unmarshal,
		"model", "model_reasoning_effort", "model_provider", "model_providers", "openai_base_url", "chatgpt_base_url",
		"forced_login_method", "forced_chatgpt_workspace_id")
	if err != nil {
		return err
	}
	if model, ok := config["model"].(string); ok {
		c.Model = cmp.Or(c.Model, model)
	}
	config["approval_policy"], config["project_doc_max_bytes"], config["web_search"] = "never", 0, "disabled"
	config.table("analytics")["enabled"] = false
	config.table("skills")["include_instructions"] = false
	config.table("shell_environment_policy")["exclude"] = []string{"OPENAI_API_KEY", "CODEX_API_KEY"}
	c.argv = append(c.argv, "exec", "--json", "--output-schema", c.scratch("schema.json"), "--ignore-rules",
		"--skip-git-repo-check", "--disable", "unbounded_connection_retries")
	codexSandbox(c, config)
	if c.Binding.Model != "" {
		c.argv = append(c.argv, "--model", c.Binding.Model)
	}
	c.argv = append(c.argv, "-")
	c.setenv("CODEX_HOME", dir)
	c.instruct(lastMessage)
	schema, err := c.Role.StrictSchema()
	return errors.Join(err, writeFile(c.scratch("schema.json"), schema),
		config.write(filepath.Join(dir, "config.toml"), toml.Marshal), c.lendLogins(codexHome(), dir, "auth.json"))
}

const lastMessage = "Your last message must be one JSON object that fits this schema, and nothing else."

// codexSandbox gives Codex's own sandbox the fence, unless the kernel has it:
// the one cannot start inside the other.
func codexSandbox(c *call, config settings) {
	if c.fenced {
		c.argv = append(c.argv, "--sandbox", "danger-full-access")
		return
	}
	// Any --sandbox flag would silently cancel this profile.
	config["default_permissions"] = "pdca"
	profile, hidden := config.table("permissions").table("pdca"), c.fence().Read.Deny
	profile.table("network")["enabled"] = !c.Workspace.throwaway
	files := profile.table("filesystem")
	grant := func(access string, paths []string) {
		for _, path := range paths {
			if _, err := os.Stat(path); err == nil {
				files[path] = access
			}
		}
	}
	files[":root"] = "read"
	grant("read", c.Workspace.readable)
	grant("write", slices.Concat([]string{c.Workspace.Dir, c.scratch("tmp")}, c.writable()))
	// The sandbox cannot start if it must hide a path inside a hidden one.
	grant("none", slices.DeleteFunc(slices.Clone(hidden), func(path string) bool {
		return slices.ContainsFunc(hidden, func(dir string) bool { return strings.HasPrefix(path, dir+string(filepath.Separator)) })
	}))
	c.confinement = append(c.confinement, "codex sandbox")
}

func (a *codex) observe(c *call, line []byte) {
	var e struct {
		Type  string
		Item  struct{ ID, Type, Text string }
		Usage codexUsage
		Error struct{ Message string }
	}
	if json.Unmarshal(line, &e) != nil {
		return
	}
	// An "error" event is only a warning. The "turn" of these names is the whole run.
	switch e.Type {
	case "turn.completed":
		c.InputTokens, c.OutputTokens = e.Usage.Input, e.Usage.Output
	case "turn.failed":
		a.failure = &e.Error.Message
	case "item.started", "item.completed":
		switch e.Item.Type {
		case "agent_message":
			a.message = e.Item.Text
		case "reasoning", "error":
		default:
			if a.tools[e.Item.ID] = true; int64(len(a.tools)) > c.left.turns {
				c.Ending = record.TurnLimit
			}
		}
	}
}

func (a *codex) conclude(c *call, _ proc.Exit) {
	c.answer, c.Turns = answerIn(a.message), new(int64(len(a.tools)))
	if c.InputTokens == nil {
		usage := codexRollout(c.scratch("codex", "sessions"))
		c.InputTokens, c.OutputTokens = usage.Input, usage.Output
	}
	if a.failure != nil {
		c.Ending, c.detail = codexEnding(*a.failure), *a.failure
	}
}

// codexEnding sorts a failure by Codex's message, since it gives no code.
func codexEnding(message string) record.Ending {
	message = strings.ToLower(message)
	for _, lead := range []string{"unexpected status ", "last status: "} {
		if _, rest, ok := strings.Cut(message, lead); ok {
			if status, err := strconv.Atoi(rest[:min(len(rest), 3)]); err == nil {
				return endingOf(status)
			}
		}
	}
	switch {
	case containsAny(message, "quota exceeded", "usage limit", "missing environment variable", "sign in again"):
		return record.Unauthorized
	case containsAny(message, "high demand", "at capacity", "connection failed", "stream disconnected", "timed out"):
		return record.Unavailable
	}
	return record.Crashed
}

// codexRollout reads the tokens of a run that did not complete from its
// transcript. What cannot be read stays unknown.
func codexRollout(dir string) (usage codexUsage) {
	events := &lines{each: func(line []byte) {
		var e struct {
			Payload struct {
				Info struct {
					Total *codexUsage `json:"total_token_usage"`
				}
			}
		}
		if json.Unmarshal(line, &e) == nil && e.Payload.Info.Total != nil {
			usage = *e.Payload.Info.Total
		}
	}}
	_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		f, err := os.Open(name)
		if err != nil {
			return err
		}
		_, err = io.Copy(events, f)
		return errors.Join(err, f.Close())
	})
	return usage
}
