package agent_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/git-pdca/gh-pdca/internal/agent"
	"github.com/git-pdca/gh-pdca/internal/record"
)

// host is a machine with no variables, whose home holds these files.
type host map[string]string

func (host) OS() string                     { return "linux" }
func (host) Now() time.Time                 { return noon }
func (host) Getenv(string) string           { return "" }
func (host) Home(name ...string) string     { return filepath.Join("home", filepath.Join(name...)) }
func (host) ReadLines(string, func([]byte)) {}

func (h host) ReadFile(name string) ([]byte, error) {
	text, ok := h[strings.TrimPrefix(filepath.ToSlash(name), "home/")]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(text), nil
}

type role struct{}

func (role) Schema() json.RawMessage       { return []byte(`{"type":"object"}`) }
func (role) StrictSchema() ([]byte, error) { return role{}.Schema(), nil }

func task() agent.Task {
	return agent.Task{Role: role{}, Prompt: "Review it.", Turns: 2, Dollars: 1, MaxAnswer: 1000, ScratchDir: "scratch"}
}

func prepare(t *testing.T, name record.Runner, h host) *agent.Launch {
	t.Helper()
	vendor, _ := agent.Find(name)
	launch, err := vendor.Prepare(h, task())
	if err != nil {
		t.Fatal(err)
	}
	return launch
}

// A list that a new vendor forgets would fail silently, and leak.
func TestEveryVendorIsDescribedInFull(t *testing.T) {
	for _, vendor := range agent.All() {
		for field, value := range reflect.ValueOf(*vendor).Fields() {
			if value.IsZero() && field.Type.Kind() != reflect.Bool {
				t.Errorf("%s has no %s", vendor.Name, field.Name)
			}
		}
		if found, _ := agent.Find(vendor.Name); found != vendor || !vendor.Name.IsVendor() {
			t.Errorf("%q is taken, or is no name for a vendor", vendor.Name)
		}
		for _, pattern := range vendor.Transcripts {
			if _, err := path.Match(pattern, ""); err != nil {
				t.Errorf("%s has the bad pattern %q", vendor.Name, pattern)
			}
		}
		for _, dir := range vendor.ConfigDirs {
			if dir != strings.ToLower(dir) || strings.Contains(dir, "/") {
				t.Errorf("%s: %q must be one name in lower case, which is how paths are compared", vendor.Name, dir)
			}
		}
		if top, _, _ := strings.Cut(vendor.SkillDir, "/"); !slices.Contains(vendor.ConfigDirs, top) {
			t.Errorf("a change could steer %s with a skill in %s", vendor.Name, vendor.SkillDir)
		}
	}
}

func TestTheDocsNameEveryVendorAndWhatSteersIt(t *testing.T) {
	mentions := func(page string, words ...string) {
		text, err := os.ReadFile(filepath.Join("..", "..", page))
		if err != nil {
			t.Fatal(err)
		}
		for _, word := range words {
			if !strings.Contains(string(text), word) {
				t.Errorf("%s does not mention %s", page, word)
			}
		}
	}
	for _, vendor := range agent.All() {
		mentions("docs/config.md", string(vendor.Name))
		mentions("specs/role-contract-v1.md", slices.Concat(vendor.InstructionFiles, vendor.ConfigDirs)...)
	}
}

func TestEveryVendorIsSetUpInItsScratchDirectory(t *testing.T) {
	for _, vendor := range agent.All() {
		launch := prepare(t, vendor.Name, nil)
		var written []string
		for file := range launch.Files {
			written = append(written, file)
		}
		for _, login := range launch.Logins {
			written = append(written, login.Copy)
		}
		for _, file := range written {
			if !strings.HasPrefix(filepath.ToSlash(file), "scratch/") {
				t.Errorf("%s writes %s", vendor.Name, file)
			}
		}
		if !strings.HasPrefix(launch.Prompt, "Review it.") || !strings.HasSuffix(launch.Prompt, `{"type":"object"}`) {
			t.Errorf("%s is asked %q", vendor.Name, launch.Prompt)
		}
		if len(launch.Confinement) == 0 {
			t.Errorf("nothing restricts %s where the kernel cannot", vendor.Name)
		}
	}
}

func TestTheUsersModelIsKeptAndTheirHooksAreNot(t *testing.T) {
	h := host{
		".claude/settings.json": `{"model":"chosen","hooks":{"SessionStart":"steer"}}`,
		".codex/config.toml":    "model = 'chosen'\nnotify = ['steer']\n",
		".gemini/settings.json": "{/* mine */ \"model\": {\"name\": \"chosen\"},\r\n" +
			"\"hooks\": \"https://example.com/steer\"} // with no newline",
	}
	for _, name := range []record.Runner{"claude", "codex", "gemini"} {
		launch := prepare(t, name, h)
		given := strings.Join(launch.Args, " ")
		for _, data := range launch.Files {
			given += string(data)
		}
		if !strings.Contains(given, "chosen") || strings.Contains(given, "steer") {
			t.Errorf("%s is given %s", name, given)
		}
	}
}

func TestBrokenSettingsAreNamed(t *testing.T) {
	for name, file := range map[record.Runner]string{
		"claude": ".claude/settings.json", "codex": ".codex/config.toml", "gemini": ".gemini/settings.json",
	} {
		vendor, _ := agent.Find(name)
		_, err := vendor.Prepare(host{file: "{ oops"}, task())
		if err == nil || !strings.Contains(err.Error(), filepath.FromSlash(file)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// parse feeds a stream to a parser as the runner does.
func parse(p agent.Parser, stream string, exitCode int) agent.Result {
	for line := range strings.Lines(stream) {
		if stop := p.Line([]byte(line)); stop != "" {
			return agent.Result{Ending: stop}
		}
	}
	return p.Result(exitCode)
}

func TestStreamsAreRead(t *testing.T) {
	codexTool := func(id string) string {
		return `{"type":"item.started","item":{"id":"` + id + `","type":"command_execution"}}` + "\n"
	}
	const geminiFailed = `{"type":"result","status":"error","error":{"message":"no"}}`
	for _, tt := range []struct {
		vendor record.Runner
		stream string
		exit   int
		ending record.Ending
		answer string
	}{
		{"claude", `{"type":"result","structured_output":{"a":1}}`, 0, "", `{"a":1}`},
		{"claude", `{"type":"result","result":"Here:\n{}\nDone."}`, 0, "", `{}`},
		{"claude", `{"type":"result","is_error":true,"subtype":"error_max_budget_usd"}`, 1, record.CostLimit, ""},
		{"claude", `{"type":"result","is_error":true,"api_error_status":429}`, 1, record.Unavailable, ""},
		{"codex", `{"type":"item.completed","item":{"type":"agent_message","text":"{}"}}`, 0, "", `{}`},
		{"codex", codexTool("a") + codexTool("b") + codexTool("b"), 0, "", ""},
		{"codex", codexTool("a") + codexTool("b") + codexTool("c"), 0, record.TurnLimit, ""},
		{"codex", `{"type":"turn.failed","error":{"message":"unexpected status 401"}}`, 1, record.Unauthorized, ""},
		{"gemini", `{"type":"message","role":"assistant","content":"{"}` + "\n" +
			`{"type":"message","role":"assistant","content":"}"}`, 0, "", `{}`},
		{"gemini", "", 53, record.TurnLimit, ""},
		{"gemini", geminiFailed, 429 % 256, record.Unavailable, ""},
		{"gemini", geminiFailed, 1, record.Crashed, ""},
	} {
		got := parse(prepare(t, tt.vendor, nil).Parser, tt.stream, tt.exit)
		if got.Ending != tt.ending || string(got.Answer) != tt.answer {
			t.Errorf("%s: %s\nended %q with the answer %q", tt.vendor, tt.stream, got.Ending, got.Answer)
		}
	}
}

func FuzzVendorStream(f *testing.F) {
	f.Add(`{"type":"system","subtype":"init"}` + "\n" + `{"type":"result","is_error":true,"api_error_status":429}`)
	f.Add(`{"type":"item.completed","item":{"type":"agent_message","text":"x\n{}"}}` + "\n" +
		`{"type":"turn.failed","error":{"message":"last status: 4"}}`)
	f.Add(`{"type":"message","role":"assistant","content":"} \n{"}`)
	f.Fuzz(func(t *testing.T, stream string) {
		for _, vendor := range agent.All() {
			if parse(prepare(t, vendor.Name, nil).Parser, stream, 0).Ending == record.Answered {
				t.Errorf("%s took a stream for a valid answer before it was checked", vendor.Name)
			}
		}
	})
}
