package agent

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"github.com/git-pdca/gh-pdca/internal/record"
)

// Host is the machine that an agent runs on.
type Host interface {
	// OS is its runtime.GOOS.
	OS() string
	// Now is its time, in its own zone.
	Now() time.Time
	Getenv(name string) string
	// Home names a path in the user's home directory, or is empty if there is none.
	Home(name ...string) string
	ReadFile(name string) ([]byte, error)
	// ReadLines hands over each line of each file below dir. It stops quietly at what it cannot read.
	ReadLines(dir string, each func(line []byte))
}

// Role gives the JSON Schema that an answer must fit.
type Role interface {
	Schema() json.RawMessage
	// StrictSchema is Schema in the dialect of the vendors' structured output.
	StrictSchema() ([]byte, error)
}

// Task is one call of an agent.
type Task struct {
	Role   Role
	Prompt string
	// Model is empty to leave the choice to the user's settings or the vendor.
	Model string

	// Turns and Dollars are what is left of the budget.
	Turns   int64
	Dollars float64
	// Retries is how often the agent may repeat one failed request.
	Retries int
	// MaxAnswer is the size in bytes beyond which an answer is refused.
	MaxAnswer int

	// ScratchDir is the call's own directory, which no other call sees. TempDir is inside it.
	ScratchDir, TempDir string
	Access              Access
}

// Access says what an agent may do. Its paths all exist.
type Access struct {
	// Fenced says that the kernel enforces the paths below. If it does not, the
	// agent's own restrictions are all that there is.
	Fenced bool
	// Builds says that the agent's edits are kept. Otherwise it works in a throwaway copy.
	Builds bool
	// Hidden must not be read, but for what is Readable.
	Hidden, Readable []string
	Writable         []string
}

// AllowsShell reports whether the agent gets a shell and can edit. A reviewer
// does only when the kernel keeps that shell from what is hidden.
func (a Access) AllowsShell() bool { return a.Fenced || a.Builds }

// Scratch names a path in the call's own directory.
func (t Task) Scratch(name ...string) string {
	return filepath.Join(t.ScratchDir, filepath.Join(name...))
}

// DollarText is Dollars as an argument. It never rounds to zero.
func (t Task) DollarText() string { return fmt.Sprintf("%.4f", max(t.Dollars, 0.0001)) }

// PromptWith ends the prompt with how to answer, and the answer's schema.
func (t Task) PromptWith(howToAnswer string) string {
	return fmt.Sprintf("%s\n# Answer\n\n%s\n\n%s", t.Prompt, howToAnswer, t.Role.Schema())
}

// answerInLastMessage is how to answer for an agent that has no tool to hand in an answer with.
const answerInLastMessage = "Your last message must be one JSON object that fits this schema, and nothing else."

// Launch says how to start an agent on one task.
type Launch struct {
	// Args follow the program.
	Args []string
	// Prompt is its standard input.
	Prompt string
	// Env is set in its environment, and Unset is taken out of it.
	Env   map[string]string
	Unset []string
	// Files are written first, by their paths in the scratch directory.
	Files map[string][]byte
	// Logins are lent to it, if the user has them.
	Logins []Login
	// Served reports whether the lines that Parser has read show an answer from the model. It may be nil.
	Served func() bool

	// Model is the one that it will use, if that is known beforehand.
	Model string
	// Confinement describes, for the record, the restrictions that the agent enforces itself.
	Confinement []string
	Parser      Parser
}

// Parser follows the output of one call.
type Parser interface {
	// Line reads a line of standard output. To stop the agent, it returns the reason.
	Line(line []byte) (stop record.Ending)
	// Result sums up the call once the agent has exited.
	Result(exitCode int) Result
}

// Result is what an agent's output says of its call. What it does not say is left zero.
type Result struct {
	// Ending is empty if the agent ran to its end. The answer then decides how the call ended.
	Ending record.Ending
	Answer []byte
	// Detail is the agent's own account of a failure. It is shown, but never recorded or judged.
	Detail string
	// Resets is when a usage limit ends.
	Resets time.Time

	Model                            string
	Turns, InputTokens, OutputTokens *int64
	CostUSD                          *float64
}
